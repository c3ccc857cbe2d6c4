"""Gives every detected gene of a scope its fate, with the reason."""

from functools import cache

import numpy as np
import pandas as pd

from pancan.contrast.testing import TWOFOLD
from pancan.markers.lists import GeneLists
from pancan.markers.result import BELOW_TOP, CANDIDATE, EXCLUDED, KNOWN, NOT_SELECTED
from pancan.markers.settings import MarkerSettings
from pancan.reference.context import gene_context


def assign_fates(table: pd.DataFrame, lists: GeneLists, settings: MarkerSettings) -> pd.DataFrame:
    """`fate reason rank overall_rank`, for genes in order of expression with a `score` and a `shortfall`."""
    top = table.head(settings.top_genes)
    known, excluded = top.index.isin(lists.known.index), top.index.isin(lists.excluded.index)
    contender = ~known & ~excluded & (top["shortfall"] == "").to_numpy()
    place = _rank(top, contender)
    candidate = place <= settings.candidates

    exclusion = lists.excluded["reason"].reindex(top.index)
    roles = "known cancer gene: " + lists.known["role"] + " (" + lists.known["source"] + ")"
    role = roles.reindex(top.index)
    outcomes = [
        (known & excluded, KNOWN, role + "; also excluded: " + exclusion),
        (known, KNOWN, role),
        (excluded, EXCLUDED, exclusion),
        (candidate, CANDIDATE, f"among the {settings.candidates} best scores of the eligible genes"),
        (contender, NOT_SELECTED, f"qualifies, but {settings.candidates} genes score higher"),
    ]
    conditions, fates, reasons = zip(*outcomes, strict=True)
    columns = {
        "fate": np.select(conditions, fates, NOT_SELECTED),
        "reason": np.select(
            conditions, [np.asarray(r, object) for r in reasons], np.asarray(top["shortfall"])
        ),
        "rank": place.where(candidate, _rank(top, known)).astype("Int64"),
        "overall_rank": _rank(top, contender | known).astype("Int64"),
    }
    below = {"fate": BELOW_TOP, "reason": f"not among the {settings.top_genes} most expressed genes"}
    return pd.DataFrame(columns, top.index).reindex(table.index).fillna(below)


def find_near_misses(
    table: pd.DataFrame, fates: pd.DataFrame, lists: GeneLists, settings: MarkerSettings
) -> pd.DataFrame:
    """Ranks the genes that would be among the best if there were no top and no exclusion list.

    A twofold rise in the target of an existing therapy is not left hidden either, whatever its place.
    """
    unknown = ~table.index.isin(lists.known.index)
    among_best = _rank(table, unknown & (table["shortfall"] == "").to_numpy()) <= settings.candidates
    rises = (
        (table["score"] > 0)
        & (table["log2fc"] >= TWOFOLD)
        & (table["patients_agreeing"] >= table["patients_tested"].clip(upper=2))
    )
    targeted = unknown & rises.fillna(False).astype(bool) & table.index.isin(_targets_of_therapies())
    missed = (among_best | targeted) & fates["fate"].isin([BELOW_TOP, EXCLUDED])
    ranks = _rank(table, missed.to_numpy()).astype("Int64")
    return pd.DataFrame({"near_miss": ranks, "for_its_therapies": missed & ~among_best})


def funnel(ledger: pd.DataFrame) -> pd.DataFrame:
    """By scope, how many genes are left after each step."""
    fate = ledger["fate"].astype("category")
    steps = {
        "measured": True,
        "detected": ledger["expression"] > 0,
        "top": fate != BELOW_TOP,
        "after_exclusions": ~fate.isin([BELOW_TOP, EXCLUDED]),
        "after_known": fate.isin([CANDIDATE, NOT_SELECTED]),
        "candidates": fate == CANDIDATE,
    }
    return pd.DataFrame(steps).groupby(ledger["scope"]).sum()


@cache
def _targets_of_therapies() -> pd.Index:
    return gene_context().query("therapies != ''").index


def _rank(table: pd.DataFrame, among: np.ndarray) -> pd.Series:
    """By score; the table's order breaks ties."""
    ranks = table["score"][among].rank(method="first", ascending=False, na_option="bottom")
    return ranks.reindex(table.index)
