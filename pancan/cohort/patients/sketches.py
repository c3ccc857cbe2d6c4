"""What is kept of each sample to compare it with the others."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import sparse

from pancan.cohort.draws import by_shard, draw_cells
from pancan.cohort.result import MALIGNANT, Cohort
from pancan.cohort.shards import Shard
from pancan.core.grouping import membership
from pancan.core.workers import Workers
from pancan.reference.genes import gene_table
from pancan.reference.lineages import PARENCHYMAL, lineage_table
from pancan.reference.normal import cell_type_expression

GENES = 2_500
CELLS = 500  # of a sample
CELLS_IN_ALL = 150_000  # bounds the time and memory of a cohort of very many samples
FEWEST_CELLS = 100
FEWEST_MARKERS = 2  # one marker alone is often ambient RNA
UNPLACED = "unplaced"


@dataclass(frozen=True)
class Moments:
    """Of one kind of cell: their number, and by gene the sums of its share of a cell and of the square."""

    cells: int
    sums: np.ndarray
    squares: np.ndarray

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.cells + other.cells, self.sums + other.sums, self.squares + other.squares)


@dataclass(frozen=True)
class Sketch:
    """cells: how many the sample has. All else is of those drawn from it.

    kinds: by lineage, with the organ's own cells as one; and again the cells supplied as malignant.
    detected: the drawn cells x the compared genes, as packed bits.
    measured: a flag for each compared gene.
    """

    cells: int
    kinds: dict[str, Moments]
    detected: np.ndarray
    measured: np.ndarray

    @property
    def flags(self) -> np.ndarray:
        return np.unpackbits(self.detected, axis=1, count=len(self.measured)).view(bool)


def resemblance(sketches: list[Sketch], kind: str | None = None) -> np.ndarray:
    """Samples x samples: how well the profiles of all their cells, or of one kind, correlate."""
    profiles = np.zeros((len(sketches), len(sketches[0].measured)), np.float32)
    for profile, sketch in zip(profiles, sketches, strict=True):
        chosen = [name for name in sketch.kinds if (name == kind if kind else name != MALIGNANT)]
        # The root evens out the noise of high and low genes.
        levels = np.sqrt(sum((sketch.kinds[name].sums for name in chosen), np.zeros_like(profile)))
        if sketch.measured.any():
            profile[sketch.measured] = levels[sketch.measured] - levels[sketch.measured].mean()
    # Only the genes that both samples measure count, on either side.
    sizes = profiles**2 @ np.array([sketch.measured for sketch in sketches], np.float32).T
    return profiles @ profiles.T / np.maximum(np.sqrt(sizes * sizes.T), np.finfo(np.float32).tiny)


def compared_genes(cohort: Cohort) -> np.ndarray:
    """Of the genes that most datasets measure, those that are highest in the typical normal cell type.

    The mitochondrial genes follow a sample's handling, not its patient.
    """
    levels = np.log1p(cell_type_expression()).mean(axis=1).reindex(cohort.genes).fillna(0)
    is_usable = (cohort.measured.mean(axis=0) >= 0.5) & ~levels.index.str.startswith("MT-")
    usable = np.flatnonzero(is_usable)
    return np.sort(usable[np.argsort(-levels.to_numpy()[usable], kind="stable")[:GENES]])


def sketch_samples(cohort: Cohort, samples: np.ndarray, workers: Workers) -> dict[int, Sketch]:
    """A sketch for each number in `samples`, which has one for each cell."""
    genes, numbers = compared_genes(cohort), np.unique(samples).tolist()
    rows = draw_cells(samples, int(np.clip(CELLS_IN_ALL // len(numbers), FEWEST_CELLS, CELLS)))
    is_malignant = (cohort.cells["supplied_call"] == MALIGNANT).to_numpy()
    jobs = [(shard, own, samples[own], is_malignant[own]) for shard, own in by_shard(cohort, rows)]
    kinds: dict[int, dict[str, Moments]] = {number: {} for number in numbers}
    bits = []
    for detected, moments in workers.map(partial(_sketch_shard, genes), jobs, "Comparing samples"):
        bits.append(detected)
        for (number, kind), part in moments.items():
            kinds[number][kind] = kinds[number][kind] + part if kind in kinds[number] else part
    detected, drawn = np.concatenate(bits), pd.Series(rows).groupby(samples[rows]).indices
    _, firsts, sizes = np.unique(samples, return_index=True, return_counts=True)
    datasets = cohort.datasets.index.get_indexer(cohort.cells["dataset"].iloc[firsts])
    panels = cohort.measured[:, genes][datasets]
    return {
        number: Sketch(size, kinds[number], detected[drawn[number]], panel)
        for number, size, panel in zip(numbers, sizes.tolist(), panels, strict=True)
    }


def _sketch_shard(
    genes: np.ndarray, job: tuple[Shard, np.ndarray, np.ndarray, np.ndarray]
) -> tuple[np.ndarray, dict[tuple[int, str], Moments]]:
    shard, rows, samples, is_malignant = job
    values = shard.values(rows - shard.rows.start)
    shares = values[:, genes].toarray()
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    names = [*_kind_names(), UNPLACED, MALIGNANT]
    # A malignant cell is counted twice: in its lineage, and as malignant.
    members = np.concatenate([np.arange(len(rows)), np.flatnonzero(is_malignant)])
    kinds = np.concatenate([_kinds_of(values), np.full(is_malignant.sum(), names.index(MALIGNANT))])
    groups, codes, sizes = np.unique(
        samples[members] * len(names) + kinds, return_inverse=True, return_counts=True
    )
    adding = membership(codes) @ membership(members, groups=len(rows)).T
    moments = map(Moments, sizes.tolist(), adding @ shares, adding @ shares**2)
    keys = [(group // len(names), names[group % len(names)]) for group in groups.tolist()]
    return np.packbits(shares > 0, axis=1), dict(zip(keys, moments, strict=True))


def _kinds_of(values: sparse.csr_array) -> np.ndarray:
    """The lineage whose markers are highest. A rough rule will do, as it is the same for all samples."""
    genes, is_marker, kinds = _markers()
    levels = np.log1p(1e4 * values[:, genes].toarray() / values.sum(axis=1)[:, None])
    best = (levels @ (is_marker / is_marker.sum(axis=0))).argmax(axis=1)
    markers_seen = ((levels > 0) & is_marker.T[best]).sum(axis=1)
    return np.where(markers_seen >= FEWEST_MARKERS, kinds[best], len(_kind_names()))


def _kind_of_lineage() -> list[str]:
    compartments = lineage_table()["compartment"]
    return [PARENCHYMAL if place == PARENCHYMAL else str(name) for name, place in compartments.items()]


@cache
def _kind_names() -> list[str]:
    return list(dict.fromkeys(_kind_of_lineage()))


@cache
def _markers() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The markers' places among all genes, flags for markers x lineages, and each lineage's kind."""
    symbols = gene_table().index
    is_marker = np.column_stack([symbols.isin(genes) for genes in lineage_table()["genes"]])
    genes = np.flatnonzero(is_marker.any(axis=1))
    return genes, is_marker[genes], np.array([_kind_names().index(kind) for kind in _kind_of_lineage()])
