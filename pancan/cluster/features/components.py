"""The default features: variable genes, mildly scaled and reduced to principal components."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from pancan.cluster.features.cells import CellBlock
from pancan.cluster.features.depth import GENE_SHARE, capped_depths, log_at_depth, typical_depth
from pancan.cluster.features.variable_genes import variable_genes
from pancan.core.grouping import membership
from pancan.core.workers import Workers

FEWEST_COMPONENTS, CELLS_PER_COMPONENT = 10, 15
CLIP = 20  # standard deviations; a rare type's markers reach far
SCALING = 0.75


@dataclass(frozen=True)
class Reduction:
    most_components: int = 50
    iterations: int = 6
    gene_share: float = GENE_SHARE


FULL = Reduction()
# For finding rare cells, in haste. A faint population of 0.1% often lies beyond the 50th component.
PILOT = Reduction(most_components=100, iterations=3, gene_share=1.0)


@dataclass(frozen=True)
class Components:
    genes: np.ndarray  # columns of the source
    total: float  # what each cell is scaled to
    centre: np.ndarray
    ceiling: np.ndarray
    loadings: np.ndarray  # genes x components, with the genes' scaling folded in
    gene_share: float  # the most that one gene adds to a cell's depth

    def transform(self, block: CellBlock) -> np.ndarray:
        """An unmeasured gene stands at its mean, so it moves no cell."""
        logged = log_at_depth(*_values_and_depths(self.genes, self.gene_share, block), self.total)
        np.minimum(logged.data, self.ceiling[logged.indices], out=logged.data)
        return logged @ self.loadings - (self.centre * block.measured[self.genes]) @ self.loadings


def fit_components(
    sample: list[CellBlock],
    gene_count: int,
    seed: int,
    workers: Workers,
    ignored: np.ndarray | bool = False,
    reduction: Reduction = FULL,
) -> tuple[Components, np.ndarray]:
    """The components, and the sample's cells x components."""
    genes = variable_genes(sample, gene_count, workers, ignored)
    parts, depths = zip(
        *workers.in_threads(partial(_values_and_depths, genes, reduction.gene_share), sample), strict=True
    )
    total = typical_depth(depths)
    logged = log_at_depth(sparse.vstack(parts, format="csr"), np.concatenate(depths), total)
    blocks = membership(np.repeat(np.arange(len(sample)), [len(block) for block in sample]))
    measured = np.array([block.measured[genes] for block in sample], np.float32)
    centre, spread = _centre_and_spread(logged, blocks.sum(axis=1) @ measured)
    ceiling = centre + CLIP * spread
    # Full z-scores would raise noisy genes to the markers' level; much less would hide rare types.
    weight = spread**-SCALING
    logged.data = np.minimum(logged.data, ceiling[logged.indices]) * weight[logged.indices]
    # The centres are taken off within each product, which keeps the matrix sparse.
    centring = aslinearoperator(blocks.T) @ aslinearoperator(-centre * weight * measured)
    centred = aslinearoperator(logged) + centring
    count = int(np.clip(logged.shape[0] // CELLS_PER_COMPONENT, FEWEST_COMPONENTS, reduction.most_components))
    axes = principal_axes(centred, count, seed, reduction.iterations)
    return Components(
        genes, total, centre, ceiling, weight[:, None] * axes, reduction.gene_share
    ), centred @ axes


def _values_and_depths(
    genes: np.ndarray, gene_share: float, block: CellBlock
) -> tuple[sparse.csr_array, np.ndarray]:
    values = block.store.values()
    return values[:, genes], capped_depths(values, gene_share)


def _centre_and_spread(logged: sparse.csr_array, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean and standard deviation over the `cells` that measured it."""
    logs = logged.data.astype(np.float64)
    mean, mean_square = (np.bincount(logged.indices, each, len(cells)) / cells for each in (logs, logs**2))
    return mean.astype(np.float32), np.sqrt((mean_square - mean**2).clip(0), dtype=np.float32) + 1e-6


def principal_axes(
    centred: np.ndarray | LinearOperator, count: int, seed: int, iterations: int = FULL.iterations
) -> np.ndarray:
    """Columns x count, by randomised subspace iteration."""
    basis = np.random.default_rng(seed).standard_normal((centred.shape[1], count + 20), np.float32)
    for _ in range(iterations):
        basis = linalg.qr(centred.T @ (centred @ basis), mode="economic")[0]
    scores = centred @ basis
    return basis @ np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :count]
