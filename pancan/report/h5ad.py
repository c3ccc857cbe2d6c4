"""Writes values in anndata's on-disk format. Importing anndata takes longer than writing 100,000 cells."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

_TEXT, _INDEX, _CHUNK = h5py.string_dtype(), "_index", 2**18


@contextmanager
def new_h5ad(path: Path) -> Iterator[h5py.File]:
    try:
        # Without a chunk cache a failed write raises at once; with one, HDF5 crashes later.
        with h5py.File(path, "w", rdcc_nbytes=0) as file:
            yield _marked(file, "anndata", "0.1.0")
    except RuntimeError as error:  # how h5py reports a full disk when it closes the file
        raise OSError(f"{path.name} could not be written: {error}") from error


def write_element(parent: h5py.Group, name: str, value: object) -> None:
    """A mapping, table, categorical, array, text or number."""
    if isinstance(value, Mapping):
        _write_group(parent, name, value, "dict", "0.1.0")
    elif isinstance(value, pd.DataFrame):
        columns = {_INDEX: value.index, **{title: column.array for title, column in value.items()}}
        group = _write_group(parent, name, columns, "dataframe")
        group.attrs.update({"_index": _INDEX, "column-order": np.array(value.columns, _TEXT)})
    elif isinstance(value, pd.Categorical):
        parts = {"codes": value.codes, "categories": value.categories}
        _write_group(parent, name, parts, "categorical").attrs["ordered"] = bool(value.ordered)
    elif (array := np.asarray(value)).dtype.kind in "OU":
        texts = parent.create_dataset(name, data=array.astype(object, copy=False), dtype=_TEXT)
        _marked(texts, "string-array" if array.ndim else "string")
    else:
        _marked(parent.create_dataset(name, data=array), "array" if array.ndim else "numeric-scalar")


def write_rows(
    parent: h5py.Group,
    name: str,
    blocks: Iterable[sparse.csr_array],
    shape: tuple[int, int],
    index_type: type[np.integer],
) -> None:
    """A sparse matrix, from one block of rows after another."""
    group = _marked(parent.create_group(name), "csr_matrix", "0.1.0")
    group.attrs["shape"] = shape
    data, indices = (
        group.create_dataset(part, (0,), dtype, maxshape=(None,), chunks=(_CHUNK,))
        for part, dtype in (("data", np.float32), ("indices", index_type))
    )
    row_lengths = [[0]]
    for block in blocks:
        start = len(data)
        for stored, values in ((data, block.data), (indices, block.indices)):
            stored.resize((start + len(values),))
            stored[start:] = values
        row_lengths.append(np.diff(block.indptr))
    group["indptr"] = np.concatenate(row_lengths).cumsum(dtype=index_type)


def _write_group(
    parent: h5py.Group, name: str, members: Mapping[str, object], kind: str, version: str = "0.2.0"
) -> h5py.Group:
    group = _marked(parent.create_group(name), kind, version)
    for member, value in members.items():
        write_element(group, member, value)
    return group


def _marked(node: h5py.HLObject, kind: str, version: str = "0.2.0") -> h5py.HLObject:
    node.attrs.update({"encoding-type": kind, "encoding-version": version})
    return node
