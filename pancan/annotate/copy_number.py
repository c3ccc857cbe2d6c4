"""Reads gains and losses of chromosome segments from the pooled expression of similar cells.

A pool's log expression is regressed on what normal cells look like: the main axes of the atlas, and
the dataset's own trusted cells. Cell type and platform go into that fit. What remains should be
independent of a gene's position, unless the pool's cells carry extra or missing segments.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from pancan.annotate import thresholds
from pancan.annotate.genome import genome
from pancan.cohort.result import Cohort
from pancan.cohort.shards import Shard
from pancan.cohort.units import SPOTS
from pancan.core.grouping import mean_by, membership, sum_cells
from pancan.core.normalising import normalise
from pancan.core.workers import Workers

_POOLS_AT_ONCE = 1000  # one file may hold hundreds of patients, whose pools together would fill the memory


@dataclass(frozen=True)
class CopyNumber:
    """Pools x segments. A segment with too few measured genes has no shift and an infinite error."""

    shift: np.ndarray  # mean log2 residual
    error: np.ndarray  # its standard error, were genes placed at random
    activity: np.ndarray  # cells x segments: saturated expression, summed over the segment's genes

    def reaches(self, bar: thresholds.Bar) -> np.ndarray:
        return (self.amplitude >= bar.amplitude) & (self.excess >= bar.excess)

    @property
    def readable(self) -> np.ndarray:
        return np.isfinite(self.error).sum(axis=1) > 0

    @property
    def excess(self) -> np.ndarray:
        """Variance between segments as a multiple of what chance gives: near 1 for a diploid pool."""
        return ((self.shift / self.error) ** 2).sum(axis=1) / self._segments

    @property
    def amplitude(self) -> np.ndarray:
        """The spread of true segment shifts, in log2, after taking out chance."""
        precision = (self.error**-2.0).sum(axis=1) / self._segments
        return np.sqrt(np.maximum(self.excess - 1, 0) / np.maximum(precision, 1e-9))

    @property
    def _segments(self) -> np.ndarray:
        return np.maximum(np.isfinite(self.error).sum(axis=1), 1)


def read_copy_number(
    cohort: Cohort, pool_of_cell: np.ndarray, pools: pd.DataFrame, workers: Workers
) -> CopyNumber:
    """`pools` has `dataset unit lineage trusted cells`, one row for each pool number."""
    columns = pd.Index(cohort.genes).get_indexer(genome().segment_of.index)
    levels, activity = _sum_pools(cohort, columns, pool_of_cell, workers)
    levels /= pools["cells"].to_numpy(np.float32)[:, None]

    # The gene panels of one file share their reference cells, and so are read on the genes that all have.
    entries = cohort.datasets["entry"]
    sources = pools.groupby(
        [pools["dataset"].astype(object).map(entries), pools["unit"]], observed=True
    ).indices

    def read_source(source: tuple[str, str]) -> np.ndarray:
        (entry, unit), rows = source, sources[source]
        measured = cohort.measured[entries == entry][:, columns].all(axis=0)
        return _shifts_and_errors(levels[rows], pools.iloc[rows], measured, unit)

    found = np.empty((2, len(pools), len(genome().segments)))
    for rows, own in zip(sources.values(), workers.in_threads(read_source, sources), strict=True):
        found[:, rows] = own
    return CopyNumber(found[0], found[1], activity)


def _shifts_and_errors(
    levels: np.ndarray, pools: pd.DataFrame, measured: np.ndarray, unit: str
) -> np.ndarray:
    """`CopyNumber.shift` and `error` for the pools of one file."""
    shape = len(pools), len(genome().segments)
    shift, error = np.zeros(shape), np.full(shape, np.inf)
    genes = best_expressed(levels, measured)
    segments, sizes = readable_segments(genes)
    if len(segments):
        own = levels[:, genes]
        normal = [genome().normal_axes[genes], _log2(_reference_levels(own, pools)).T]
        design = np.column_stack(normal + ([genome().crowding[genes]] if unit == SPOTS else []))
        for rows in _batches(len(pools)):
            residuals = tamed(unexplained(_log2(own[rows]).T, design))
            shift[rows, segments] = segment_means(residuals, genes)[segments].T
            spread = np.maximum(residuals.std(axis=0), 1e-3)
            error[rows, segments] = spread[:, None] / np.sqrt(sizes)
    return np.array([shift, error])


def best_expressed(levels: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """The genes to read, as positions in `genome()`. `levels` is pools x those genes, per 10,000."""
    logs = np.sum([_log2(levels[rows]).sum(axis=0) for rows in _batches(len(levels))], axis=0)
    order = np.argsort(-logs / len(levels), kind="stable")
    is_seen = measured & levels.any(axis=0)
    return order[is_seen[order]][: thresholds.GENES]


def readable_segments(genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The segments that hold enough of `genes`, and how many each holds; none where too few do."""
    sizes = np.bincount(genome().segment_of.iloc[genes])
    segments = np.flatnonzero(sizes >= thresholds.MIN_SEGMENT_GENES)
    if len(segments) < thresholds.MIN_SEGMENTS:
        segments = segments[:0]
    return segments, sizes[segments]


def unexplained(observed: np.ndarray, design: np.ndarray) -> np.ndarray:
    """What least squares on `design` leaves of each column of `observed`. Rows are genes."""
    design = design.astype(np.float64)
    coefficients = np.linalg.pinv(design.T @ design) @ (design.T @ observed)
    return observed - design @ coefficients


def tamed(residuals: np.ndarray) -> np.ndarray:
    """Each column with its outlying genes pulled in, and centred again."""
    limit = thresholds.CLIP * residuals.std(axis=0)
    clipped = residuals.clip(-limit, limit)
    return clipped - clipped.mean(axis=0)


def segment_means(residuals: np.ndarray, genes: np.ndarray) -> np.ndarray:
    return mean_by(genome().segment_of.to_numpy()[genes], residuals)


def _batches(pools: int) -> list[slice]:
    return [slice(start, start + _POOLS_AT_ONCE) for start in range(0, pools, _POOLS_AT_ONCE)]


def _log2(levels: np.ndarray) -> np.ndarray:
    return np.log2(levels + thresholds.PSEUDOCOUNT)


def _reference_levels(levels: np.ndarray, pools: pd.DataFrame) -> np.ndarray:
    """The mean of the trusted cells of each lineage that has enough of them."""
    trusted_cells = (pools["cells"] * pools["trusted"]).to_numpy()
    weights = membership(pools["lineage"].cat.codes.to_numpy(), trusted_cells)
    cells = weights.sum(axis=1)
    enough = cells >= thresholds.MIN_REFERENCE_CELLS
    return (weights @ levels)[enough] / cells[enough, None]


def _sum_pools(
    cohort: Cohort, columns: np.ndarray, pool_of_cell: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """Pools x genes, summed over cells, and `CopyNumber.activity`."""
    sums = np.zeros((pool_of_cell.max() + 1, len(columns)), np.float32)
    activity = np.empty((len(pool_of_cell), len(genome().segments)), np.float16)
    parts = [(shard, pool_of_cell[shard.rows]) for shard in cohort.shards]
    task = partial(_sum_shard, columns, genome().segment_of.to_numpy())
    for (present, block, by_segment), (shard, _) in zip(
        workers.map(task, parts, "Reading copy number"), parts, strict=True
    ):
        sums[present] += block
        activity[shard.rows] = by_segment
    return sums, activity


def _sum_shard(
    columns: np.ndarray, segments: np.ndarray, part: tuple[Shard, np.ndarray]
) -> tuple[np.ndarray, ...]:
    shard, pools = part
    values = normalise(shard.values())
    present, sums = sum_cells(values, pools)

    # Each gene's column becomes its segment's, and densifying adds up the entries that then share one.
    elsewhere = segments.max() + 1
    segment_of = np.full(shard.gene_count, elsewhere, np.int32)
    segment_of[columns] = segments
    values.data /= values.data + thresholds.DOSAGE_SATURATION
    entries = values.data, segment_of.take(values.indices), values.indptr
    by_segment = sparse.csr_array(entries, (len(pools), elsewhere + 1)).toarray()
    return present, sums.take(columns, axis=1), by_segment[:, :elsewhere]
