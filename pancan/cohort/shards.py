"""A bounded block of one dataset's cells, on disk."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pancan.core.arrays import write_joined
from pancan.core.atomic import atomic_path

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True)
class Shard:
    """Small enough to send to a worker. Columns are `Cohort.genes`."""

    path: Path
    dataset: str
    rows: slice  # its cells' place in `Cohort.cells`
    stored_rows: np.ndarray  # the rows of the file that passed QC
    gene_count: int

    def values(self, cells: np.ndarray | None = None) -> "sparse.csr_array":
        """Linear-scale float32 values of the cells that passed QC, or of those positions among them."""
        from scipy import sparse  # a rerun that reads no cell starts sooner without it

        indptr, indices, data = _mapped_arrays(self.path)
        wanted = self.stored_rows if cells is None else self.stored_rows[cells]
        # Runs of neighbouring rows are copied and widened in one step, and no other row is touched.
        runs = np.split(wanted, np.flatnonzero(np.diff(wanted) != 1) + 1)
        spans = [slice(indptr[run[0]], indptr[run[-1] + 1]) if len(run) else slice(0) for run in runs]
        arrays = (
            np.concatenate([data[span] for span in spans], dtype=np.float32),
            np.concatenate([indices[span] for span in spans], dtype=np.int32),
            np.concatenate([[0], np.diff(indptr)[wanted].cumsum()], dtype=np.int32),
        )
        return sparse.csr_array(arrays, (len(wanted), self.gene_count))


def _mapped_arrays(path: Path) -> Iterator[np.ndarray]:
    """The three arrays that `write_shard` saved one after another."""
    content = np.asarray(np.memmap(path, mode="r"))
    with path.open("rb") as file:
        for _ in range(3):
            np.lib.format.read_magic(file)
            (length,), _, dtype = np.lib.format.read_array_header_1_0(file)
            yield np.frombuffer(content, dtype, length, file.tell())
            file.seek(length * dtype.itemsize, os.SEEK_CUR)


@dataclass(frozen=True)
class PackedCells:
    """Gene positions, and counts where they fit, take two bytes each."""

    sizes: np.ndarray
    genes: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: "sparse.csr_array") -> "PackedCells":
        narrow = matrix.data.astype(np.uint16) if matrix.data.max(initial=0) < 2**16 else matrix.data
        values = narrow if np.array_equal(narrow, matrix.data) else matrix.data.astype(np.float32)
        return cls(np.diff(matrix.indptr), matrix.indices.astype(np.uint16), values)


def write_shard(pieces: Sequence[PackedCells], path: Path) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        write_joined(file, [np.concatenate([[0], *(piece.sizes for piece in pieces)]).cumsum(dtype=np.int32)])
        write_joined(file, [piece.genes for piece in pieces])
        write_joined(file, [piece.values for piece in pieces])
