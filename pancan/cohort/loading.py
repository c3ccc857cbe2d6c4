"""Opens a matrix of any supported format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from uuid import uuid4

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from pancan.cohort.finding import Format, Found, find_matrix
from pancan.cohort.values import choose_matrix
from pancan.core.files import blaming, is_compressed, open_bytes
from pancan.errors import InputError
from pancan.readers.archives import unpack
from pancan.readers.blocks import Slab, plan_blocks, row_sizes
from pancan.readers.hdf5 import check_sizes
from pancan.readers.limits import MAX_ARCHIVE_EXPANSION, check_expansion
from pancan.readers.loom import read_loom
from pancan.readers.market import read_market
from pancan.readers.names import market_lists
from pancan.readers.source import MAIN, Matrix, Source, usable_features
from pancan.readers.spatial.annotated import stored_sections
from pancan.readers.spatial.folders import with_section
from pancan.readers.spatial.images import POSITION_COLUMNS
from pancan.readers.tenx import matrix_groups, read_tenx
from pancan.readers.text.matrix import read_text_matrix
from pancan.reference.identity import are_genes

if TYPE_CHECKING:
    from anndata import AnnData


def open_source(path: Path, scratch: Path, *, member: str | None = None, genome: str | None = None) -> Source:
    """The source's matrices may lie in `scratch`, which must outlive them."""
    with blaming(path):
        found = locate(path, scratch, member)
        source = _open(found, scratch, member, genome)
    return replace(source, notes=[*found.notes(path, member), *source.notes])


def locate(path: Path, scratch: Path, member: str | None = None) -> Found:
    """The matrix itself, unpacked if it lies in an archive, or in one within another as GEO serves them."""
    found = find_matrix(path, member)
    for inner_member in (member if path.is_file() else None, None):  # in a folder, it has chosen the archive
        if found.format is Format.ARCHIVE:
            found = find_matrix(unpack(found.path, scratch), inner_member)
    if found.format is Format.ARCHIVE:
        raise InputError("holds archives more than two deep.")
    return found


def read_anndata(path: Path, *, member: str | None = None, genome: str | None = None) -> "AnnData":
    """Any species, with no QC or gene mapping. AnnData files come back as stored; others hold genes only."""
    with scratch_folder() as scratch, blaming(path):
        found = locate(path, scratch, member)
        source = _open(found, scratch, member, genome)
        if source.format in ("h5ad", "zarr") and (stored := _as_stored(found, source, scratch)) is not None:
            return stored
        return _as_anndata(source, scratch)


def read_slabs(matrix: Matrix, scratch: Path) -> list[Slab]:
    return [slab for part in matrix.parts for slab in part(scratch / uuid4().hex)]


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    with TemporaryDirectory(prefix="pancan-", dir=parent, ignore_cleanup_errors=True) as name:
        yield Path(name)


def _as_stored(found: Found, source: Source, scratch: Path) -> "AnnData | None":
    """None where anndata cannot open what another program wrote. Factors that it misses get their labels."""
    import anndata

    try:
        if found.format is Format.ZARR:
            adata = anndata.read_zarr(found.path)
        else:
            adata = anndata.read_h5ad(_uncompressed(found.path, scratch))
    except MemoryError:
        raise
    except Exception:
        return None
    if adata.X is None and MAIN in source.matrices:  # the sum of its splicing states
        return None
    for name in adata.obs.columns.intersection(source.cells.select_dtypes("category").columns):
        if not isinstance(adata.obs[name].dtype, pd.CategoricalDtype):
            adata.obs[name] = source.cells[name].array
    return adata


def _as_anndata(source: Source, scratch: Path) -> "AnnData":
    """X is the matrix that a run would use. Those with the same features become layers."""
    import anndata

    main = MAIN if MAIN in source.matrices else choose_matrix(source.matrices, None)
    features = source.matrices[main].features
    layers = {
        name: _whole(matrix, len(source.cells), scratch)
        for name, matrix in source.matrices.items()
        if "/" not in name and matrix.features.equals(features)
    }
    names = anndata.utils.make_index_unique(pd.Index(features["name"].to_numpy(object)), join="_")
    var = pd.DataFrame({"gene_ids": features["id"].to_numpy(object)}, index=names)
    obs = source.cells.astype(dict.fromkeys(source.cells.select_dtypes("string"), object))
    obs.index = pd.Index(np.asarray(obs.index.astype(str), object))
    adata = anndata.AnnData(layers[main], obs, var if features["id"].any() else var[[]])
    adata.layers.update({name: layer for name, layer in layers.items() if name != MAIN})
    if set(POSITION_COLUMNS) <= set(obs):
        adata.obsm["spatial"] = obs[POSITION_COLUMNS].to_numpy(float)
    if source.images:
        adata.uns["spatial"] = stored_sections(source.images)
    usable = usable_features(features)
    return adata if usable.all() else adata[:, usable].copy()


def _whole(matrix: Matrix, cells: int, scratch: Path) -> sparse.csr_matrix:
    slabs = read_slabs(matrix, scratch)
    blocks = plan_blocks(slabs, row_sizes(slabs, cells), len(matrix.features))
    return sparse.csr_matrix(sparse.vstack([block.read() for block in blocks]))


def _open(found: Found, scratch: Path, member: str | None, genome: str | None) -> Source:
    if found.format is Format.R:
        from pancan.readers.r.files import read_r_file

        return read_r_file(found.path, scratch, member, are_genes)
    if found.format is Format.MARKET:
        return with_section(read_market(found.path, *market_lists(found.path), are_genes), found.path)
    if found.format is Format.TEXT:
        return read_text_matrix(found.path, scratch / uuid4().hex, are_genes)
    if found.format is Format.ZARR:
        from pancan.readers.annotated import read_zarr

        return read_zarr(found.path)
    with h5py.File(_uncompressed(found.path, scratch)) as file:
        check_sizes(file)
        if "mod" in file:
            from pancan.readers.annotated import read_h5mu

            return read_h5mu(file, member)
        if "obs" in file:
            from pancan.readers.annotated import read_h5ad

            return read_h5ad(file)
        if "row_attrs" in file:
            return read_loom(file)
        if matrix_groups(file):
            return with_section(read_tenx(file, genome), found.path)
        raise InputError(
            f"is an HDF5 file, but not h5ad, h5mu, loom or a 10x matrix. It holds: {', '.join(file)}."
        )


def _uncompressed(path: Path, scratch: Path) -> Path:
    """GEO gzips even HDF5 files, which cannot be read that way."""
    if not is_compressed(path):
        return path
    target = scratch / uuid4().hex
    with open_bytes(path) as packed, target.open("wb") as file:
        while chunk := packed.read(2**22):
            file.write(chunk)
            check_expansion(file.tell(), path.stat().st_size, MAX_ARCHIVE_EXPANSION)
    return target
