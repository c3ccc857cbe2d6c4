"""The positions and pictures that Space Ranger and Xenium write beside a matrix."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from pancan.core.files import blaming, open_bytes, read_text
from pancan.errors import InputError
from pancan.readers.source import Source
from pancan.readers.spatial.finding import section_files
from pancan.readers.spatial.images import POSITION_COLUMNS, TissueImage, image_from_file
from pancan.readers.spreadsheets import read_table

_SPOT_COLUMNS = ["barcode", "in_tissue", "array_row", "array_col", "pxl_row_in_fullres", "pxl_col_in_fullres"]


def with_section(source: Source, matrix: Path) -> Source:
    """The source with whatever positions and picture lie beside its matrix."""
    if not (files := section_files(matrix)):
        return source
    path = files.get("spots") or files["centroids"]
    with blaming(path):
        table = _spots(path) if "spots" in files else _centroids(path)
        table = table.set_axis(_bare(table.index)).reindex(_bare(source.cells.index))
    unplaced = int(table[POSITION_COLUMNS[0]].isna().sum())
    notes = [f"{unplaced:,} of {len(table):,} cells have no position in {path.name}."] if unplaced else []
    if unplaced == len(table):
        return replace(source, notes=[*source.notes, *notes])
    cells = source.cells.assign(**{name: column.to_numpy() for name, column in table.items()})
    return replace(source, cells=cells, images=_images(files), notes=[*source.notes, *notes])


def _bare(barcodes: pd.Index) -> pd.Index:
    return barcodes.astype(str).str.removesuffix("-1")


def _spots(path: Path) -> pd.DataFrame:
    """Space Ranger 1 writes no header, 2 writes one, and for Visium HD it writes Parquet."""
    if ".parquet" in path.suffixes:
        table = _read_parquet(path)
    else:
        lines = read_table(path, has_header=False)
        table = lines[lines.iloc[:, -1].str.fullmatch(r"[-+\d.e]+")]
    if table.shape[1] != len(_SPOT_COLUMNS):
        raise InputError(f"has {table.shape[1]} columns, not Space Ranger's: {', '.join(_SPOT_COLUMNS)}.")
    table = table.set_axis(_SPOT_COLUMNS, axis=1).set_index("barcode")
    positions = table[["pxl_col_in_fullres", "pxl_row_in_fullres"]].astype(float)
    return positions.set_axis(POSITION_COLUMNS, axis=1).assign(in_tissue=table["in_tissue"].astype(int))


def _centroids(path: Path) -> pd.DataFrame:
    """In micrometres."""
    columns = ["cell_id", "x_centroid", "y_centroid"]
    table = _read_parquet(path) if ".parquet" in path.suffixes else read_table(path, expect=columns)
    if missing := [name for name in columns if name not in table]:
        raise InputError(f"lacks Xenium's column '{missing[0]}'.")
    return table[columns].set_index("cell_id").astype(float).set_axis(POSITION_COLUMNS, axis=1)


def _read_parquet(path: Path) -> pd.DataFrame:
    with open_bytes(path) as file:
        return pd.read_parquet(file)


def _images(files: dict[str, Path]) -> list[TissueImage]:
    """The small picture if there is one: the large one would be shrunk to about its size."""
    size = next((size for size in ("lowres", "hires") if size in files), None)
    if size is None or "scales" not in files:
        return []
    with blaming(files["scales"]):
        scale = json.loads(read_text(files["scales"])).get(f"tissue_{size}_scalef")
        if not isinstance(scale, int | float):
            raise InputError(f"gives no tissue_{size}_scalef.")
    with blaming(files[size]), open_bytes(files[size]) as file:
        return [image_from_file(file.read(), scale)]
