"""AnnData: in memory, as h5ad and as zarr, and as one modality of a MuData file."""

import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from pancan.errors import InputError
from pancan.readers.annotated_tables import attribute, frame_length, read_frame
from pancan.readers.blocks import Array, Slab
from pancan.readers.hdf5 import H5Array
from pancan.readers.limits import check_shape
from pancan.readers.source import MAIN, Matrix, Source, dense_matrix, describe_features, sparse_matrix
from pancan.readers.spatial.annotated import with_stored_sections

if TYPE_CHECKING:
    from anndata import AnnData

RAW = "raw"
_RNA = re.compile(r"(sc|m)?rna|gex|gene[ _]?expression", re.IGNORECASE)
_SPLICING_STATES = ("spliced", "unspliced", "ambiguous")


def ignore_layout_warnings() -> None:
    """Layouts of every age are read correctly, which is all that users need to know of them.

    Readers run in threads, where filters cannot be set for one block. The API's functions put them back.
    """
    for category in (PendingDeprecationWarning, FutureWarning, UserWarning):
        warnings.filterwarnings(
            "ignore", "Element .* without encoding|Moving element|.* names are not unique", category
        )


def read_h5ad(file: h5py.File) -> Source:
    ignore_layout_warnings()
    if isinstance(file["obs"], h5py.Dataset):  # before anndata 0.7, when files were small
        import anndata

        return replace(from_anndata(anndata.read_h5ad(file.filename)), format="h5ad")
    return _from_group(file, "h5ad", H5Array.of)


def read_h5mu(file: h5py.File, member: str | None) -> Source:
    """Annotations of all modalities together are added to those of the one that holds RNA."""
    ignore_layout_warnings()
    names = list(file["mod"])
    fitting = [name for name in names if name == member] or list(filter(_RNA.fullmatch, names)) or names
    if len(fitting) != 1:
        raise InputError(f"has no single modality of RNA. Choose one with `member`: {', '.join(names)}.")
    source = _from_group(file["mod"][fitting[0]], "h5mu", H5Array.of)
    shared = read_frame(file["obs"]) if "obs" in file else pd.DataFrame()
    if not shared.index.is_unique:
        return source
    extra = [name for name in shared if name not in source.cells and name.partition(":")[0] not in names]
    return replace(source, cells=source.cells.join(shared[extra]))


def read_zarr(folder: Path) -> Source:
    import zarr

    ignore_layout_warnings()
    group = zarr.open_group(folder.absolute(), mode="r")
    if not isinstance(group["obs"], zarr.Group):
        import anndata

        return replace(from_anndata(anndata.read_zarr(folder)), format="zarr")
    return _from_group(group, "zarr", lambda array: array)


def from_anndata(adata: "AnnData") -> Source:
    matrices = {name: _in_memory(values, var) for name, (values, var) in stored_matrices(adata).items()}
    return replace(cells_of(adata), matrices=matrices)


def cells_of(adata: "AnnData") -> Source:
    """All but its matrices."""
    return with_stored_sections(Source("AnnData", adata.obs, {}), adata.obsm, adata.uns, lambda held: held)


def stored_matrices(adata: "AnnData") -> dict[str, tuple[Any, pd.DataFrame]]:
    """Each matrix with the `var` that describes its columns."""
    ignore_layout_warnings()
    adata = adata.to_memory() if adata.isbacked else adata
    found = {MAIN: (adata.X, adata.var)} if adata.X is not None else {}
    found |= {RAW: (adata.raw.X, adata.raw.var)} if adata.raw is not None else {}
    layers = {name: (layer, adata.var) for name, layer in adata.layers.items() if name is not None}
    return found | {_layer_name(name): layer for name, layer in layers.items()}


def _layer_name(name: str) -> str:
    return f"layers/{name}" if name in (MAIN, RAW) else name


def _features(var: pd.DataFrame) -> pd.DataFrame:
    return describe_features(var.reset_index(names="", allow_duplicates=True))


def _in_memory(values: Any, var: pd.DataFrame) -> Matrix:
    if not sparse.issparse(values):
        return dense_matrix(np.asarray(values), _features(var), values.shape[0], rows_are_cells=True)
    by_cell = values.format != "csc"
    rows = values.tocsr() if by_cell else values.T
    slab = Slab(rows.indptr, rows.indices, rows.data, rows.shape[1])
    return sparse_matrix(slab, _features(var), values.shape[0], rows_are_cells=by_cell)


def _from_group(group: Any, format_name: str, lazy: Callable[[Any], Array]) -> Source:
    if missing := [name for name in ("obs", "var") if name not in group]:
        raise InputError(f"is not a whole AnnData file: it lacks '{missing[0]}'.")
    check_shape(frame_length(group["obs"]), frame_length(group["var"]))
    cells, features = read_frame(group["obs"]), _features(read_frame(group["var"]))
    nodes = {MAIN: (group["X"], features)} if "X" in group else {}
    if hasattr(group.get("raw"), "keys") and "X" in group["raw"]:
        nodes[RAW] = (
            group["raw/X"],
            _features(read_frame(group["raw/var"])) if "var" in group["raw"] else features,
        )
    if "layers" in group:
        nodes |= {_layer_name(name): (group["layers"][name], features) for name in sorted(group["layers"])}
    matrices = {
        name: _on_disk(node, columns, len(cells), lazy)
        for name, (node, columns) in nodes.items()
        if attribute(node, "encoding-type") != "null"
    }
    states = [matrices[name] for name in _SPLICING_STATES if name in matrices]
    if states and len(states) == len(matrices):  # a block sums whatever its slabs hold
        matrices[MAIN] = replace(states[0], parts=[part for state in states for part in state.parts])
    source = Source(format_name, cells, matrices)
    return with_stored_sections(source, group.get("obsm", {}), group.get("uns", {}), _read_element)


def _read_element(node: Any) -> Any:
    from anndata.io import read_elem  # takes as long to import as 15,000 cells take to read

    return read_elem(node)


def _on_disk(node: Any, features: pd.DataFrame, cells: int, lazy: Callable[[Any], Array]) -> Matrix:
    if hasattr(node, "shape"):
        return dense_matrix(lazy(node), features, cells, rows_are_cells=True)
    encoding = attribute(node, "encoding-type") or attribute(node, "h5sparse_format")
    by_cell = encoding.startswith("csr") if encoding else node["indptr"].shape[0] == cells + 1
    width = int(node.attrs.get("shape", (cells, len(features)))[1 if by_cell else 0])
    slab = Slab(lazy(node["indptr"]), lazy(node["indices"]), lazy(node["data"]), width)
    return sparse_matrix(slab, features, cells, rows_are_cells=by_cell)
