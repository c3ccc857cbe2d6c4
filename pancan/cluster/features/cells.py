"""Cells as the clustering reads them: bounded blocks, from a cohort's shards or from a matrix in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse

BLOCK_CELLS = 5000


class Readable(Protocol):
    def values(self, cells: np.ndarray | None = None) -> sparse.csr_array: ...


@dataclass(frozen=True)
class InMemory:
    matrix: sparse.csr_array

    def values(self, cells: np.ndarray | None = None) -> sparse.csr_array:
        return self.matrix if cells is None else self.matrix[cells]


@dataclass(frozen=True)
class RowsOf:
    """Part of a matrix, copied only while it is used."""

    matrix: sparse.csr_array
    rows: np.ndarray

    def values(self, cells: np.ndarray | None = None) -> sparse.csr_array:
        return self.matrix[self.rows if cells is None else self.rows[cells]].astype(np.float32, copy=False)


@dataclass(frozen=True)
class CellBlock:
    """Cells that share one gene panel. Values are on the linear scale."""

    store: Readable
    batches: np.ndarray  # each cell's position in `CellSource.batches`
    measured: np.ndarray  # by gene

    def __len__(self) -> int:
        return len(self.batches)

    def take(self, cells: np.ndarray | None = None) -> "CellBlock":
        """These cells, or all, read into memory."""
        batches = self.batches if cells is None else self.batches[cells]
        return CellBlock(InMemory(self.store.values(cells)), batches, self.measured)


@dataclass(frozen=True)
class CellSource:
    blocks: list[CellBlock]
    genes: list[str]
    batch_names: list[str]

    @property
    def batches(self) -> np.ndarray:
        return batches_of(self.blocks)

    @property
    def mitochondrial(self) -> np.ndarray:
        """By gene. Their share tells how damaged a cell is, and would join damaged cells of any type."""
        return np.array([gene.upper().startswith("MT-") for gene in self.genes], bool)

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def split(self, by_cell: np.ndarray) -> list[np.ndarray]:
        return split_by_block(by_cell, self.blocks)


def batches_of(blocks: list[CellBlock]) -> np.ndarray:
    return np.concatenate([block.batches for block in blocks])


def split_by_block(by_cell: np.ndarray, blocks: list[CellBlock]) -> list[np.ndarray]:
    return np.split(by_cell, np.cumsum([len(block) for block in blocks[:-1]], dtype=int))


def matrix_source(
    matrix: sparse.csr_array, genes: Sequence[str], batches: np.ndarray, measured: np.ndarray | None = None
) -> CellSource:
    names, codes = np.unique(batches.astype(str), return_inverse=True)
    panel = np.ones(len(genes), bool) if measured is None else measured
    parts = np.split(np.arange(len(codes)), range(BLOCK_CELLS, len(codes), BLOCK_CELLS))
    blocks = [CellBlock(RowsOf(matrix, rows), codes[rows], panel) for rows in parts]
    return CellSource(blocks, list(genes), names.tolist())
