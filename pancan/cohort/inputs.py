"""The files behind a manifest, and their checksums."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pancan.cohort.checksums import Checksums
from pancan.cohort.entry import Dataset
from pancan.cohort.finding import find_matrix
from pancan.core.files import blaming, require_file
from pancan.errors import InputError

if TYPE_CHECKING:
    from anndata import AnnData


def downloaded(entry: Dataset, checksums: Checksums | None = None) -> Dataset:
    """The entry with a local file for each address. One that has its files already is left as it is."""
    addresses = {"path": (entry.url, entry.sha256), "metadata": (entry.metadata_url, entry.metadata_sha256)}
    lacking = {
        name: address for name, address in addresses.items() if address[0] and not getattr(entry, name)
    }
    if not lacking:
        return entry
    from pancan.core.downloads import fetch

    checksum = (checksums or Checksums()).current
    return entry.model_copy(
        update={name: fetch(str(url), sha256, checksum) for name, (url, sha256) in lacking.items()}
    )


def input_files(entry: Dataset) -> tuple[list[Path], list[Path]]:
    """Those of its matrix, and those of its annotations, positions and pictures.

    A table within an archive is covered by the archive's checksum.
    """
    matrix, positions = [], []
    if entry.path:
        with blaming(entry.path):
            found = find_matrix(entry.path, entry.member)
            matrix, positions = found.files(), found.side_files()
    if entry.metadata:
        require_file(entry.metadata)
        return matrix, [entry.metadata, *positions]
    beside = [file.with_name(entry.metadata_member) for file in matrix[:1] if entry.metadata_member]
    return matrix, [*filter(Path.is_file, beside), *positions]


def checked_checksum(entry: Dataset, checksums: list[str]) -> str:
    """One checksum for all the files of a matrix. It must equal the manifest's, where that gives one."""
    joint = checksums[0] if len(checksums) == 1 else hashlib.sha256(" ".join(checksums).encode()).hexdigest()
    if entry.sha256 not in (None, joint):
        raise InputError(f"{entry.origin}: its SHA-256 is {joint}, not the manifest's {entry.sha256}.")
    return joint


def object_checksum(adata: "AnnData") -> str:
    """Covers all that is read of it: matrices, annotations, positions and pictures."""
    from scipy import sparse

    from pancan.readers.annotated import cells_of, stored_matrices

    source = cells_of(adata)
    digest = hashlib.sha256(_table_bytes(source.cells))
    for part in (*source.images, *source.notes):
        digest.update(repr(part).encode())
    for name, (matrix, var) in stored_matrices(adata).items():
        layout = matrix.format if sparse.issparse(matrix) else "dense"
        digest.update(f"{name} {layout} {matrix.dtype}".encode() + _table_bytes(var))
        for array in (matrix.indptr, matrix.indices, matrix.data) if sparse.issparse(matrix) else (matrix,):
            digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def _table_bytes(table: pd.DataFrame) -> bytes:
    hashable = table.astype(dict.fromkeys(table.columns[table.dtypes == np.dtype(object)], str))
    return str(list(table)).encode() + pd.util.hash_pandas_object(hashable).to_numpy().tobytes()
