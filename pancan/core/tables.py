"""Tables as text files, and the digits that they keep."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip
from pyarrow import csv

from pancan.core.atomic import atomic_path


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Tab-separated, or comma-separated under a name that ends in .csv. It appears whole or not at all.

    Arrow writes ten times as fast as pandas. Text is quoted only if some of it has to be.
    """
    separator = "," if path.suffix.lower() == ".csv" else "\t"
    columns = pa.Table.from_pandas(_rounded(table), preserve_index=False)
    texts = (column.unique() for column in columns.columns if not pa.types.is_primitive(column.type))
    quoted = any(
        pc.any(pc.match_substring_regex(text.cast(pa.string()), f'["{separator}\r\n]')).as_py()
        for text in texts
    )
    options = csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="needed" if quoted else "none"
    )
    with (
        atomic_path(path) as partial,
        partial.open("wb") as plain,
        igzip.IGzipFile("", "wb", 1, plain, mtime=0) if path.suffix == ".gz" else plain as file,
    ):
        file.write(separator.join(table.columns).encode() + b"\n")
        csv.write_csv(columns, file, options)


def as_saved(table: pd.DataFrame) -> pd.DataFrame:
    """With the digits that `write_table` gives it, so that a figure rounds the same way everywhere."""
    return _rounded(table, widening=True)


def _rounded(table: pd.DataFrame, *, widening: bool = False) -> pd.DataFrame:
    """Doubles keep six digits. With `widening`, a single becomes the double that it is written as."""

    def rounded(column: pd.Series) -> pd.Series | np.ndarray:
        if column.dtype.name.lower() == "float64":
            return np.array([float(f"{number:.6g}") for number in column.to_numpy(float).tolist()])
        if widening and column.dtype.name.lower() == "float32":
            return column.to_numpy().astype(str).astype(float)
        return column

    return pd.DataFrame({name: rounded(column) for name, column in table.items()}, table.index, copy=False)
