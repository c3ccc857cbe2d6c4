"""Looks genes up by the symbols that a run saved, some of which HGNC may since have changed or withdrawn."""

from collections.abc import Iterable

import pandas as pd
from pandas.api.extensions import take

from pancan.reference.genes import gene_table
from pancan.reference.identity import UNMAPPED, find_gene, resolve_genes


def rows_for(table: pd.DataFrame, saved: Iterable[str]) -> pd.DataFrame:
    """The rows of a reference table under the `saved` symbols. A withdrawn gene has empty values."""
    saved = pd.Index(list(saved), dtype=object)
    today = _renamed(saved)
    blanks = {
        name: {"O": "", "b": False}[column.dtype.kind]
        for name, column in table.items()
        if column.dtype.kind in "Ob"
    }
    rows = table.index.get_indexer(pd.Index([today.get(symbol, symbol) for symbol in saved], dtype=object))
    columns = {
        name: take(column.values, rows, allow_fill=True, fill_value=blanks.get(name))
        for name, column in table.items()
    }
    return pd.DataFrame(columns, saved)


def find_saved_gene(query: str, saved: Iterable[str]) -> str:
    """The run's symbol for a typed symbol, alias or id; today's, if the run did not measure the gene."""
    today = _renamed(pd.Index(list(saved), dtype=object))
    if (typed := query.strip().upper()) in (by_upper := {symbol.upper(): symbol for symbol in today}):
        return by_upper[typed]
    current = find_gene(query.strip())
    return next((symbol for symbol, now in today.items() if now == current), current)


def _renamed(saved: pd.Index) -> dict[str, str]:
    """Today's symbol for each saved one that is no longer approved; "" where it has none."""
    gone = saved[~saved.isin(gene_table().index)]
    rows = resolve_genes(gone).tolist() if len(gone) else []
    return {
        symbol: "" if row == UNMAPPED else gene_table().index[row]
        for symbol, row in zip(gone, rows, strict=True)
    }
