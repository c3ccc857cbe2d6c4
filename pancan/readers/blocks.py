"""Matrices read a bounded block of cells at a time, whatever order the file keeps them in.

Reading has two steps, each a picklable task. A `Part` makes some of the matrix readable by cell, and
gives `Slab`s. A `Block` then gathers its cells from all the slabs.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from pancan.core.atomic import atomic_path
from pancan.errors import InputError

BLOCK_ENTRIES = 8_000_000
BLOCK_CELLS = 5_000
PART_ENTRIES = 16_000_000
NEARLY_EMPTY = 40  # entries; a barcode with fewer counts as only part of a cell toward BLOCK_CELLS


class Array(Protocol):
    """An array in memory or on disk, which can be sliced along its first axis."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> Any: ...


@dataclass(frozen=True)
class RawArray:
    """A file of bare numbers. Unlike a memory map, it is small when pickled and holds no pages."""

    path: Path
    dtype: np.dtype
    shape: tuple[int]

    @classmethod
    def write(cls, array: np.ndarray, path: Path) -> "RawArray":
        with atomic_path(path) as partial_path:
            partial_path.write_bytes(np.ascontiguousarray(array).data)
        return cls(path, array.dtype, (len(array),))

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(self.shape[0])
        return np.fromfile(self.path, self.dtype, stop - start, offset=start * self.dtype.itemsize)


@dataclass(frozen=True)
class Slab:
    """Compressed sparse rows, the first of which is row `first` of the whole matrix."""

    indptr: Array
    indices: Array
    data: Array
    width: int
    first: int = 0

    @property
    def end(self) -> int:
        return self.first + self.indptr.shape[0] - 1

    def sizes(self) -> np.ndarray:
        """Entries in each row."""
        indptr = self.indptr[:].astype(np.int64)
        sizes = np.diff(indptr)
        fits = indptr[0] == 0 and indptr[-1] <= min(self.indices.shape[0], self.data.shape[0])
        if not fits or sizes.min(initial=0) < 0 or sizes.max(initial=0) > max(self.width, BLOCK_ENTRIES):
            raise InputError("is damaged: the offsets of its sparse matrix are impossible.")
        return sizes

    def rows(self, start: int, stop: int) -> sparse.csr_array:
        indptr = self.indptr[start - self.first : stop - self.first + 1].astype(np.int64)
        entries = slice(int(indptr[0]), int(indptr[-1]))
        indices, data = self.indices[entries], self.data[entries]
        if len(indices) and not 0 <= indices.min() <= indices.max() < self.width:
            raise InputError("is damaged: its sparse matrix has entries outside its own shape.")
        offsets = (indptr - indptr[0]).astype(np.int32)
        arrays = data.astype(np.float32, copy=False), indices.astype(np.int32, copy=False), offsets
        return sparse.csr_array(arrays, (stop - start, self.width))


Part = Callable[[Path], list[Slab]]  # takes a path to which it may add endings for its temporary files


@dataclass(frozen=True)
class Block:
    slabs: list[Slab]
    start: int
    stop: int
    width: int

    def read(self) -> sparse.csr_array:
        """Cells by features, as float32. The arrays may be the caller's own: do not change them."""
        spans = [(slab, max(self.start, slab.first), min(self.stop, slab.end)) for slab in self.slabs]
        shape = (self.stop - self.start, self.width)
        pieces = [(slab.rows(start, stop), start - self.start) for slab, start, stop in spans if start < stop]
        if not pieces:
            return sparse.csr_array(shape, dtype=np.float32)
        if len(pieces) == 1 and pieces[0][0].shape == shape:
            return pieces[0][0]
        rows = np.concatenate([piece.tocoo(copy=False).row + np.int32(offset) for piece, offset in pieces])
        columns = np.concatenate([piece.indices for piece, _ in pieces])
        return sparse.csr_array((np.concatenate([piece.data for piece, _ in pieces]), (rows, columns)), shape)


def row_sizes(slabs: Sequence[Slab], cells: int) -> np.ndarray:
    sizes = np.zeros(cells, np.int64)
    for slab in slabs:
        sizes[slab.first : slab.end] += slab.sizes()
    return sizes


def plan_blocks(slabs: Sequence[Slab], sizes: np.ndarray, width: int) -> list[Block]:
    """Blocks of about equal work. Their bounds depend on the matrix alone, not on its format."""
    costs = np.maximum(
        sizes + 1, np.minimum(sizes, NEARLY_EMPTY) * BLOCK_ENTRIES // (NEARLY_EMPTY * BLOCK_CELLS)
    )
    return [
        Block([slab for slab in slabs if slab.first < stop and start < slab.end], start, stop, width)
        for start, stop in even_spans(costs, BLOCK_ENTRIES)
    ]


def even_spans(costs: np.ndarray, limit: int) -> list[tuple[int, int]]:
    """Consecutive spans of about equal cost, none more than one item over `limit`."""
    reached = np.cumsum(costs)
    count = max(-(-int(reached[-1]) // limit), 1)
    cuts = np.searchsorted(reached, reached[-1] * np.arange(1, count) / count, side="right")
    return list(pairwise(np.unique([0, *cuts, len(costs)]).tolist()))


def row_pieces(matrix: sparse.csr_array, entries: int) -> Iterator[sparse.csr_array]:
    """Its rows, about `entries` at a time. SciPy's own slicing would look at every entry twice."""
    for start, stop in even_spans(np.diff(matrix.indptr) + 1, entries):
        indptr = matrix.indptr[start : stop + 1]
        own = slice(indptr[0], indptr[-1])
        arrays = matrix.data[own], matrix.indices[own], indptr - indptr[0]
        yield sparse.csr_array(arrays, (stop - start, matrix.shape[1]))


def spill(matrix: sparse.csr_array, first: int, stem: Path) -> Slab:
    """Move rows from memory to disk."""
    indices = matrix.indices.astype(np.min_scalar_type(matrix.shape[1]))
    arrays = {"indptr": matrix.indptr, "indices": indices, "data": matrix.data.astype(np.float32, copy=False)}
    indptr, columns, data = (RawArray.write(array, Path(f"{stem}.{name}")) for name, array in arrays.items())
    return Slab(indptr, columns, data, matrix.shape[1], first)


def spill_entries(cells: np.ndarray, features: np.ndarray, values: np.ndarray, stem: Path) -> Slab:
    first = int(cells.min())
    rows = sparse.csr_array((values.astype(np.float32), (cells - first, features)))
    rows.eliminate_zeros()
    return spill(rows, first, stem)


def sparse_parts(slab: Slab, *, rows_are_cells: bool) -> list[Part]:
    if rows_are_cells:
        return [partial(as_stored, [slab])]
    return [partial(_transpose, slab, *span) for span in even_spans(slab.sizes(), PART_ENTRIES)]


def dense_parts(array: Array, *, rows_are_cells: bool, chunk_rows: int = 1) -> list[Part]:
    """Spans follow the file's chunks where they can, so that none is decompressed twice."""
    rows, width = array.shape
    step = max(PART_ENTRIES // width, 1)
    step = -(-step // chunk_rows) * chunk_rows if chunk_rows <= 4 * step else 4 * step
    return [partial(_compress, array, start, start + step, rows_are_cells) for start in range(0, rows, step)]


def as_stored(slabs: list[Slab], _stem: Path) -> list[Slab]:
    return slabs


def _transpose(by_feature: Slab, start: int, stop: int, stem: Path) -> list[Slab]:
    return [_spill_features(by_feature.rows(start, stop), start, stem)]


def _compress(array: Array, start: int, stop: int, rows_are_cells: bool, stem: Path) -> list[Slab]:
    dense = np.ascontiguousarray(array[start:stop])
    filled = np.flatnonzero(dense != 0)
    indptr = np.searchsorted(filled, np.arange(len(dense) + 1) * dense.shape[1]).astype(np.int32)
    columns = (filled % dense.shape[1]).astype(np.int32)
    rows = sparse.csr_array((dense.ravel()[filled].astype(np.float32), columns, indptr), dense.shape)
    return [spill(rows, start, stem) if rows_are_cells else _spill_features(rows, start, stem)]


def _spill_features(features: sparse.csr_array, first_feature: int, stem: Path) -> Slab:
    cells = features.T.tocsr()
    shape = (cells.shape[0], first_feature + cells.shape[1])
    return spill(sparse.csr_array((cells.data, cells.indices + first_feature, cells.indptr), shape), 0, stem)
