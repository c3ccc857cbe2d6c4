"""Tables as text files, and the digits that they keep."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip
from pyarrow import csv


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    """Through Arrow, which is ten times as fast as pandas. Text is quoted only if some of it has to be."""
    columns = pa.Table.from_pandas(_rounded(table), preserve_index=False)
    texts = (column.unique() for column in columns.columns if not pa.types.is_primitive(column.type))
    quoted = any(
        pc.any(pc.match_substring_regex(text.cast(pa.string()), '["\t\r\n]')).as_py() for text in texts
    )
    options = csv.WriteOptions(
        include_header=False, delimiter="\t", quoting_style="needed" if quoted else "none"
    )
    with igzip.IGzipFile(path, "wb", 1, mtime=0) if path.suffix == ".gz" else path.open("wb") as file:
        file.write("\t".join(table.columns).encode() + b"\n")
        csv.write_csv(columns, file, options)


def as_saved(table: pd.DataFrame) -> pd.DataFrame:
    """With the digits that `write_tsv` gives it, so that a figure rounds the same way everywhere."""
    shortest = {
        name: table[name].to_numpy().astype(str).astype(float) for name in table.select_dtypes("float32")
    }
    return _rounded(table).assign(**shortest)


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        **{name: [float(f"{x:.6g}") for x in table[name]] for name in table.select_dtypes("float64")}
    )
