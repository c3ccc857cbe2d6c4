"""Gives every measured gene of a scope its fate, with the reason."""

import numpy as np
import pandas as pd

from pancan.markers.lists import GeneLists
from pancan.markers.result import BELOW_TOP, CANDIDATE, EXCLUDED, KNOWN, NOT_SELECTED
from pancan.markers.settings import MarkerSettings


def assign_fates(table: pd.DataFrame, lists: GeneLists, settings: MarkerSettings) -> pd.DataFrame:
    """Add `fate reason rank overall_rank` to a table of `expression expression_rank score qualifies shortfall`."""
    detected = table["expression"] > 0
    top = detected & (table["expression_rank"] <= settings.top_genes)
    known = top & table.index.isin(lists.known.index)
    excluded = top & table.index.isin(lists.excluded.index)
    contender = top & ~known & ~excluded & table["qualifies"]
    place = _rank(table, contender)
    candidate = contender & (place <= settings.candidates)

    exclusion = lists.excluded["reason"].reindex(table.index)
    role = ("known cancer gene: " + lists.known["role"] + " (" + lists.known["source"] + ")").reindex(
        table.index
    )
    outcomes = [
        (~detected, BELOW_TOP, "measured, but not detected in tumour tissue"),
        (~top, BELOW_TOP, f"not among the {settings.top_genes} most expressed genes"),
        (known & excluded, KNOWN, role + "; also excluded: " + exclusion),
        (known, KNOWN, role),
        (excluded, EXCLUDED, exclusion),
        (candidate, CANDIDATE, f"among the {settings.candidates} best scores of the eligible genes"),
        (contender, NOT_SELECTED, f"qualifies, but {settings.candidates} genes score higher"),
        (top, NOT_SELECTED, table["shortfall"]),
    ]
    conditions, fates, reasons = zip(*outcomes, strict=True)
    return table.assign(
        fate=np.select(conditions, fates, ""),
        reason=np.select(conditions, [np.asarray(reason, object) for reason in reasons], ""),
        rank=place.where(candidate, _rank(table, known)).astype("Int64"),
        overall_rank=_rank(table, contender | known).astype("Int64"),
    )


def funnel(table: pd.DataFrame) -> dict[str, int]:
    """How many genes are left after each step."""
    fate = table["fate"]
    return {
        "measured": len(table),
        "detected": (table["expression"] > 0).sum(),
        "top": (fate != BELOW_TOP).sum(),
        "after_exclusions": (~fate.isin([BELOW_TOP, EXCLUDED])).sum(),
        "after_known": fate.isin([CANDIDATE, NOT_SELECTED]).sum(),
        "candidates": (fate == CANDIDATE).sum(),
    }


def _rank(table: pd.DataFrame, among: pd.Series) -> pd.Series:
    """By score; the table is in order of expression, which breaks ties."""
    return (
        table["score"][among].rank(method="first", ascending=False, na_option="bottom").reindex(table.index)
    )
