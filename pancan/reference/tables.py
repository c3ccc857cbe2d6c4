"""Opens the packaged tables. Their sources and licences are in data/NOTICE.md."""

from pathlib import Path

import pandas as pd

DATA = Path(__file__).with_name("data")


def read_parquet(name: str, columns: list[str] | None = None) -> pd.DataFrame:
    return pd.read_parquet(DATA / f"{name}.parquet", columns=columns)


def read_tsv(name: str) -> pd.DataFrame:
    """A text table, indexed by its first column."""
    return pd.read_table(DATA / f"{name}.tsv", index_col=0, dtype=str, keep_default_na=False, comment="#")


def split_field(field: str) -> list[str]:
    return field.split("|") if field else []
