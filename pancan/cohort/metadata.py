"""Joins a table of cell annotations to a dataset's cells."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from pancan.cohort.vocabulary import fold
from pancan.errors import InputError
from pancan.files import blaming
from pancan.spreadsheets import read_table

_ID_HEADERS = ("cell", "cell_id", "cell_name", "barcode", "index")
_PROBED_IDS = 2_000

Respell = Callable[[pd.Index], pd.Index]


def read_metadata(path: Path, columns: Collection[str]) -> pd.DataFrame:
    return read_table(path, expect=[*_ID_HEADERS, *columns])


def join_metadata(
    path: Path, columns: Collection[str], ids: pd.Index, dataset: str
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each cell, empty where the table has none, and notes on what did not match."""
    table = read_metadata(path, columns)
    with blaming(path):
        if not ids.is_unique:
            raise InputError(
                f"cannot be joined: the matrix has several cells called '{ids[ids.duplicated()][0]}'."
            )
        table, listed, ids = _match_ids(table, ids, dataset)
        rows = listed.get_indexer(ids)
    notes = []
    if unmatched := np.count_nonzero(rows < 0):
        notes.append(f"{unmatched:,} of {len(ids):,} cells have no row in {path.name}.")
    if unused := len(listed) - np.count_nonzero(rows >= 0):
        notes.append(f"{unused:,} of {len(listed):,} rows of {path.name} match no cell.")
    return table.reset_index(drop=True).reindex(rows).reset_index(drop=True), notes


def _match_ids(table: pd.DataFrame, ids: pd.Index, dataset: str) -> tuple[pd.DataFrame, pd.Index, pd.Index]:
    """The table's rows for this dataset, their ids, and the cells' ids in the same spelling."""
    ids = ids.astype(object)
    columns = _columns_of_ids(table)
    for respell in _spellings(dataset):
        if not (cells := respell(ids)).is_unique:
            continue
        probes = {name: respell(pd.Index(_spread(table[name]))) for name in columns}
        hits = {
            name: np.count_nonzero(cells.get_indexer(probe.unique()) >= 0) for name, probe in probes.items()
        }
        if not any(hits.values()):
            continue
        column = max(hits, key=hits.__getitem__)
        own = _own_rows(table[table[column] != ""], column, dataset, respell, cells)
        return own, respell(pd.Index(own[column])), cells
    examples = ", ".join(f"'{table[name].iloc[0]}'" for name in columns[:3] if len(table))
    raise InputError(
        f"no column matches the cell ids, which look like '{ids[0]}'. Its first row has {examples}."
    )


def _columns_of_ids(table: pd.DataFrame) -> list[str]:
    """Columns of few values would match cells that are named by numbers."""
    variety = table.head(_PROBED_IDS).nunique()
    return list(variety.index[variety > variety.max() / 4])


def _spread(column: pd.Series) -> pd.Series:
    return column.iloc[:: max(len(column) // (10 * _PROBED_IDS), 1)]


def _spellings(dataset: str) -> Iterator[Respell]:
    """Exact ids come first. R turns dashes into dots, and merging adds the sample's name or drops the `-1`."""

    def loose(ids: pd.Index) -> pd.Index:
        return ids.str.casefold().str.replace(r"[-._:]", "-", regex=True)

    def bare(ids: pd.Index) -> pd.Index:
        own = loose(pd.Index([dataset]))[0]
        return loose(ids).str.removeprefix(f"{own}-").str.removesuffix(f"-{own}").str.removesuffix("-1")

    yield from (lambda ids: ids, loose, bare)


def _own_rows(
    table: pd.DataFrame, column: str, dataset: str, respell: Respell, cells: pd.Index
) -> pd.DataFrame:
    """Barcodes recur between samples, so a table of several samples must name this dataset in some column."""
    table = table.drop_duplicates() if table[column].duplicated().any() else table
    listed = respell(pd.Index(table[column]))
    if not (repeated := listed[listed.duplicated()]).isin(cells).any():
        return table[~listed.duplicated()]
    for name in table:
        is_own = table[name].isin([label for label in table[name].unique() if fold(label) == fold(dataset)])
        if is_own.any() and listed[is_own].is_unique:
            return table[is_own]
    raise InputError(
        f"has different rows for the cell '{repeated[repeated.isin(cells)][0]}'. If it covers several samples, "
        f"a column must hold the dataset's name, '{dataset}'."
    )
