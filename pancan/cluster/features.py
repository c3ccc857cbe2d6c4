"""The default features: variable genes, mildly scaled and reduced to principal components."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from pancan.cluster.source import Block
from pancan.cohort.shards import CELL_TOTAL
from pancan.errors import InputError

FEWEST_COMPONENTS, MOST_COMPONENTS, CELLS_PER_COMPONENT = 10, 50, 15
CLIP = 10
MIN_CELLS = 3
TREND_BINS = 25


@dataclass(frozen=True)
class Components:
    genes: np.ndarray  # columns of the source
    total: float  # what each cell is scaled to
    centre: np.ndarray
    ceiling: np.ndarray
    loadings: np.ndarray  # genes x components, with the genes' scaling folded in

    def transform(self, block: Block) -> np.ndarray:
        """An unmeasured gene stands at its mean, so it moves no cell."""
        logged = scaled_columns(block.store.values(), self.genes, self.total).log1p()
        np.minimum(logged.data, self.ceiling[logged.indices], out=logged.data)
        return logged @ self.loadings - (self.centre * block.measured[self.genes]) @ self.loadings


def scaled_columns(values: sparse.csr_array, genes: np.ndarray | None, total: float) -> sparse.csr_array:
    """Some genes of cells scaled to one total over all genes."""
    sums = values.sum(axis=1)
    factors = np.divide(total, sums, out=np.zeros_like(sums), where=sums > 0)
    chosen = values if genes is None else values[:, genes]
    data = chosen.data * np.repeat(factors, np.diff(chosen.indptr))
    return sparse.csr_array((data, chosen.indices, chosen.indptr), chosen.shape)


def fit_components(sample: list[Block], gene_count: int, seed: int) -> Components:
    depths = np.concatenate([block.store.values().sum(axis=1) for block in sample])
    # Scaling shallow cells up to 10,000 would magnify the step from no count to one.
    total = float(min(np.median(depths[depths > 0]), CELL_TOTAL))
    genes = variable_genes(sample, total, gene_count)
    logged = sparse.vstack([scaled_columns(b.store.values(), genes, total) for b in sample]).log1p().toarray()
    measured = np.repeat([b.measured[genes] for b in sample], [len(b) for b in sample], axis=0)
    cells = measured.sum(axis=0, dtype=np.float32)
    centre = logged.sum(axis=0) / cells
    logged -= centre
    logged *= measured
    spread = np.sqrt(np.einsum("ij,ij->j", logged, logged) / cells) + np.float32(1e-6)
    # Dividing by the root of the spread lifts weak markers without raising noise to their level.
    weight = spread**-0.5
    np.minimum(logged, CLIP * spread, out=logged)
    logged *= weight
    count = int(np.clip(len(logged) // CELLS_PER_COMPONENT, FEWEST_COMPONENTS, MOST_COMPONENTS))
    axes = principal_axes(logged, count, seed)
    return Components(genes, total, centre, centre + CLIP * spread, weight[:, None] * axes)


def variable_genes(sample: list[Block], total: float, count: int) -> np.ndarray:
    """The genes whose dispersion most exceeds that of genes with a like mean, averaged over the batches."""
    moments: dict[int, np.ndarray] = {}
    for block in sample:
        scaled = scaled_columns(block.store.values(), None, total)
        for batch in np.unique(block.batches):
            part = scaled[block.batches == batch]
            sums = [np.bincount(part.indices, w, part.shape[1]) for w in (None, part.data, part.data**2)]
            moments[batch] = moments.get(batch, 0) + np.array([part.shape[0] * block.measured, *sums])
    # By the root of their cells, so that a small batch's own markers have a say.
    score = sum(np.sqrt(of_batch[0]) * _excess_dispersion(*of_batch) for of_batch in moments.values())
    detected = detected_genes(np.sum([of_batch[1] for of_batch in moments.values()], axis=0))
    return np.sort(detected[np.argsort(-np.asarray(score)[detected], kind="stable")[:count]])


def detected_genes(cells_by_gene: np.ndarray) -> np.ndarray:
    genes = np.flatnonzero(cells_by_gene >= MIN_CELLS)
    if len(genes) < 2:
        raise InputError(
            f"fewer than 2 genes are detected in {MIN_CELLS} cells, so there is nothing to cluster."
        )
    return genes


def _excess_dispersion(
    cells: np.ndarray, detected: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> np.ndarray:
    excess = np.zeros(len(cells))
    usable = np.flatnonzero(detected >= MIN_CELLS)
    if len(usable):
        mean = sums[usable] / cells[usable]
        dispersion = np.log(np.maximum(squares[usable] / sums[usable] - mean, 1e-9))
        bins = np.array_split(np.argsort(mean, kind="stable"), np.clip(len(usable) // 50, 1, TREND_BINS))
        knots = np.array([(np.median(mean[genes]), np.median(dispersion[genes])) for genes in bins])
        excess[usable] = dispersion - np.interp(np.log(mean), np.log(knots[:, 0]), knots[:, 1])
    return np.maximum(excess, 0)


def principal_axes(centred: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Columns x count, by randomised subspace iteration."""
    basis = np.random.default_rng(seed).standard_normal((centred.shape[1], count + 20), np.float32)
    for _ in range(6):
        basis = linalg.qr(centred.T @ (centred @ basis), mode="economic")[0]
    scores = centred @ basis
    return basis @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :count]
