"""The files behind a manifest, and their checksums."""

import hashlib
import os
from dataclasses import dataclass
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


@dataclass(frozen=True)
class InputFiles:
    """All that is read of one dataset."""

    matrix: list[Path]
    metadata: list[Path]  # annotations, positions and pictures
    names_checksum: str  # names tell layers apart, decide how a file is read, and show in notes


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


def input_files(entry: Dataset) -> InputFiles:
    """A table within an archive is covered by the archive's checksum."""
    tables = [entry.metadata] if entry.metadata else []
    matrix, positions, names = [], [], [table.name for table in tables]
    if entry.path:
        with blaming(entry.path):
            found = find_matrix(entry.path, entry.member)
            matrix, positions = found.files(), found.side_files()
        if entry.metadata_member and (beside := found.path.with_name(entry.metadata_member)).is_file():
            tables.append(beside)
        names += [Path(os.path.relpath(file, entry.path)).as_posix() for file in (*matrix, *positions)]
        names += found.notes(entry.path, entry.member)
    if entry.metadata:
        require_file(entry.metadata)
    return InputFiles(matrix, [*tables, *positions], hashlib.sha256(ascii(names).encode()).hexdigest())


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
    """The types count, since pandas hashes True like 1."""
    hashable = table.astype(dict.fromkeys(table.columns[table.dtypes == np.dtype(object)], str))
    header = ascii([table.index.name, *table.dtypes.items()]).encode()
    return header + pd.util.hash_pandas_object(hashable).to_numpy().tobytes()
