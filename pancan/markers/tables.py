"""Lays the evidence out: long for the figures of every comparison, and wide for people to read."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pancan.markers.tiers import TIERS, tier_names

FIGURES = ["log2fc", "low", "high", "p", "fdr", "patients", "agreeing", "tier"]
SAVED_FIGURES = [*FIGURES[:-1], "grade"]  # a grade becomes a tier
HEADLINE = [
    *("score", "tier", "expression_rank", "comparison", "log2fc", "log2fc_low", "log2fc_high", "p", "fdr"),
    *("patients_tested", "patients_agreeing", "studies_tested", "studies_agreeing"),
    *("malignant_percent", "other_percent", "main_cell_type", "breadth", "sharing", "raised_in"),
    *("cancers_raised", "flags", "design_note"),
]
DETAILS = ["tier_reason", "test_comparison", "patients_scored", "patients_rising", "copy_number_note"]
_COUNTS = [name for name in HEADLINE + DETAILS if name.startswith(("patients_", "studies_"))]
_COUNTS += ["patients", "agreeing"]
_TEXTS = ["comparison", "main_cell_type", "sharing", "raised_in", "flags", "design_note", "shortfall"]
_TEXTS += ["tier_reason", "test_comparison", "copy_number_note"]


def joined(by_scope: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat((table.assign(scope=scope) for scope, table in by_scope.items()), ignore_index=True)


def claims_table(claims: Mapping[str, pd.DataFrame], detected: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """`detected` has each scope's genes in order, indexed by their position among all genes."""
    rows = joined(detected)
    parts = [(claims[scope], genes.index.to_numpy()) for scope, genes in detected.items()]
    names = ["scope", "gene", *HEADLINE, *DETAILS, "shortfall"]
    return pd.DataFrame(
        {name: rows[name] if name in rows else _stacked(name, parts) for name in names}, copy=False
    )


def contrasts_table(
    tables: Mapping[str, Mapping[str, pd.DataFrame]], detected: Mapping[str, pd.Index], genes: list[str]
) -> pd.DataFrame:
    """A row for each scope, comparison and detected gene, indexed like the rows of `claims_table`."""
    labels, parts, rows, start = [], [], [np.empty(0, int)], 0
    for scope, positions in detected.items():
        for comparison, table in tables[scope].items():
            labels.append((scope, comparison))
            parts.append((table, positions.to_numpy()))
            rows.append(np.arange(start, start + len(positions)))
        start += len(positions)
    named = pd.DataFrame(labels, columns=["scope", "comparison"]).astype("category")
    sizes = [len(positions) for _, positions in parts]
    columns = {name: named[name].array.repeat(sizes) for name in named}
    columns["gene"] = pd.Categorical.from_codes(
        np.concatenate([rows[0], *(each for _, each in parts)]), genes
    )
    columns |= {name: _stacked(name, parts) for name in FIGURES}
    return pd.DataFrame(columns, np.concatenate(rows), copy=False)


def _stacked(name: str, parts: list[tuple[pd.DataFrame, np.ndarray]]) -> Any:
    """One column from those rows of each table, missing where a table lacks it.

    With thirty cancers there are millions of rows, and each step on a whole table would copy them all.
    """
    source = "grade" if name == "tier" else name
    blank = np.array([""], object) if name in _TEXTS else np.array([np.nan], np.float32)
    pieces = [
        table[source].to_numpy()[rows] if source in table else blank.repeat(len(rows))
        for table, rows in parts
    ]
    values = np.concatenate(pieces) if pieces else np.empty(0, int)
    if name == "tier":
        return tier_names(values)
    if name in _TEXTS:
        return pd.Categorical(values)
    return pd.array(values, "Int32") if name in _COUNTS else values


def side_by_side(contrasts: pd.DataFrame, comparisons: Iterable[str], rows: pd.Index) -> dict[str, Any]:
    """The long table with a column such as `other_cells_fdr` for each comparison and figure."""
    columns = {}
    for name in comparisons:
        own = np.flatnonzero(contrasts["comparison"] == name)
        places = np.full(len(rows), -1)
        places[rows.get_indexer(contrasts.index[own])] = own
        for figure in FIGURES:
            columns[f"{name}_{figure}"] = pd.api.extensions.take(
                contrasts[figure].values, places, allow_fill=True
            )
        columns[f"{name}_tier"] = pd.Categorical(columns[f"{name}_tier"], ["", *TIERS]).fillna("")
    return columns
