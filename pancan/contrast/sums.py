"""The pass over the cells: each gene's mean level and detection rate in groups of cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from pancan.cohort.result import Cohort
from pancan.cohort.shards import Shard
from pancan.contrast.profile import Profile
from pancan.core.grouping import group_codes, membership
from pancan.core.normalising import normalise
from pancan.core.workers import Workers


@dataclass(frozen=True)
class Grouping:
    groups: pd.DataFrame
    codes: np.ndarray  # each cell's group, or -1

    @classmethod
    def of(cls, cells: pd.DataFrame, wanted: pd.Series, keys: Sequence[str]) -> Self:
        codes = np.full(len(cells), -1)
        codes[wanted], groups = group_codes(cells.loc[wanted, list(keys)], keys)
        return cls(groups.assign(cells=np.bincount(codes[wanted], minlength=len(groups))), codes)


def measured_genes(cohort: Cohort) -> np.ndarray:
    """The shards' columns that any dataset measured. They are the columns of every profile."""
    return np.flatnonzero(cohort.measured.any(axis=0))


def profile_cells(cohort: Cohort, groupings: Sequence[Grouping], workers: Workers) -> list[Profile]:
    """One profile for each grouping, from a single reading of the shards."""
    columns = measured_genes(cohort)
    totals = [np.zeros((2, len(grouping.groups), len(columns)), np.float32) for grouping in groupings]
    codes = np.column_stack([grouping.codes for grouping in groupings])
    parts = [(shard, codes[shard.rows]) for shard in cohort.shards if (codes[shard.rows] >= 0).any()]
    for shard_sums in workers.map(partial(_sum_shard, columns), parts, "Summing expression"):
        for (levels, detections), (places, sums) in zip(totals, shard_sums, strict=True):
            np.add.at(levels.ravel(), places, sums.real)
            np.add.at(detections.ravel(), places, sums.imag)
    datasets = cohort.datasets.index.get_indexer(cohort.cells["dataset"])
    # Hundreds of datasets may have a few panels of genes between them.
    panel_of = pd.factorize(np.array([genes.tobytes() for genes in cohort.measured], object))[0]
    panels = cohort.measured[np.unique(panel_of, return_index=True)[1]][:, columns].astype(np.float32)
    return [_average(*each, panel_of[datasets], panels) for each in zip(groupings, totals, strict=True)]


def _sum_shard(columns: np.ndarray, part: tuple[Shard, np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each grouping, places in its groups x genes and their sums: levels real, detections imaginary."""
    shard, codes = part
    wanted = np.flatnonzero((codes >= 0).any(axis=1))
    values = normalise(shard.values(wanted))
    both = values.data + np.complex64(1j)  # so that one pass adds up both
    both.imag[values.data <= 0] = 0
    # Cells that agree in every grouping are added up first, which leaves few rows for the rest.
    kinds, alike = np.unique(codes[wanted], axis=0, return_inverse=True)
    column_of = np.zeros(shard.gene_count, np.int32)  # a gene that no dataset measured has no entry
    column_of[columns] = np.arange(len(columns))
    sums = membership(alike) @ sparse.csr_array((both, values.indices, values.indptr), values.shape)
    sums = sparse.csr_array(
        (sums.data, column_of.take(sums.indices), sums.indptr), (len(kinds), len(columns))
    )
    grouped = ((membership(own + 1)[1:] @ sums).tocoo() for own in kinds.T)
    return [(each.row.astype(np.int64) * len(columns) + each.col, each.data) for each in grouped]


def _average(grouping: Grouping, totals: np.ndarray, panels: np.ndarray, measured: np.ndarray) -> Profile:
    """Divides, in place, by the number of cells in which each gene was measured.

    panels: each cell's row of `measured`.
    """
    member = grouping.codes >= 0
    shape = len(grouping.groups), len(measured)
    sizes = sparse.csr_array(
        (np.ones(member.sum(), np.float32), (grouping.codes[member], panels[member])), shape
    )
    for group, (start, stop) in enumerate(zip(sizes.indptr[:-1], sizes.indptr[1:], strict=True)):
        cells = sizes.data[start:stop] @ measured[sizes.indices[start:stop]]
        totals[:, group] /= np.where(cells > 0, cells, np.float32(np.nan))
    return Profile(grouping.groups, *totals)
