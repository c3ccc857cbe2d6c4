"""A bounded block of one dataset's cells, on disk."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from pancan.store.atomic import atomic_path

CELL_TOTAL = 10_000


@dataclass(frozen=True)
class Shard:
    """Small enough to send to a worker. Columns are `Cohort.genes`."""

    path: Path
    dataset: str
    rows: slice  # its cells' place in `Cohort.cells`
    stored_rows: np.ndarray  # the rows of the file that passed QC
    gene_count: int

    def values(self, cells: np.ndarray | None = None) -> sparse.csr_array:
        """Linear-scale float32 values of the cells that passed QC, or of those positions among them."""
        with self.path.open("rb") as file:
            indptr, indices, data = (np.load(file) for _ in range(3))
        shape = (len(indptr) - 1, self.gene_count)
        matrix = sparse.csr_array(
            (data.astype(np.float32, copy=False), indices.astype(np.int32), indptr), shape
        )
        wanted = self.stored_rows if cells is None else self.stored_rows[cells]
        return matrix if np.array_equal(wanted, np.arange(shape[0])) else matrix[wanted]


def write_shard(matrix: sparse.csr_array, path: Path) -> None:
    """Gene positions, and counts where they fit, take two bytes each."""
    narrow = matrix.data.astype(np.uint16) if matrix.data.max(initial=0) < 2**16 else matrix.data
    data = narrow if np.array_equal(narrow, matrix.data) else matrix.data.astype(np.float32)
    with atomic_path(path) as partial, partial.open("wb") as file:
        for array in (matrix.indptr.astype(np.int32), matrix.indices.astype(np.uint16), data):
            np.save(file, array)


def normalise(values: sparse.csr_array) -> sparse.csr_array:
    """Each cell scaled to 10,000."""
    totals = values.sum(axis=1)
    factors = np.divide(CELL_TOTAL, totals, out=np.zeros(len(totals), np.float32), where=totals > 0)
    data = values.data * np.repeat(factors, np.diff(values.indptr))
    return sparse.csr_array((data, values.indices, values.indptr), values.shape)


def log_normalise(values: sparse.csr_array) -> sparse.csr_array:
    """ln(1 + value per 10,000)."""
    scaled = normalise(values)
    np.log1p(scaled.data, out=scaled.data)
    return scaled
