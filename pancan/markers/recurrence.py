"""Combines the cancers' claims: which genes recur, and which belong to one cancer."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.contrast.testing import TWOFOLD
from pancan.core.fdr import benjamini_hochberg
from pancan.core.grouping import mean_rows
from pancan.markers.score import pan_cancer_scores, required_cancers
from pancan.markers.tiers import MODERATE, STRONG, TIERS, grade

SHARED_SHARE = 2 / 3  # of the cancers
Tables = Mapping[str, pd.DataFrame]  # by cancer, with a row for each gene


def cancers_needed(claims: Tables) -> int:
    """A cancer with nothing to compare can raise no gene, so it does not raise the bar either."""
    return required_cancers(len(_compared(claims)))


def sharing(claims: Tables) -> dict[str, pd.DataFrame]:
    """By scope and gene: `sharing raised_in cancers_raised`. Specific is twofold above every other."""
    raised, levels, names = _stack(claims, "raised"), _stack(claims, "level"), np.array(list(claims), object)
    count = raised.sum(axis=0)
    raised_in = np.full(len(count), "", object)
    raised_in[count > 0] = ["|".join(names[column]) for column in raised.T[count > 0]]
    labels = np.select(
        [count >= max(2, SHARED_SHARE * len(claims)), count >= 2], ["shared", "partly shared"], ""
    )
    table = pd.DataFrame({"sharing": labels, "raised_in": raised_in, "cancers_raised": count})
    tables = {PAN_CANCER: table}
    for name, own, level in zip(names, raised, levels, strict=True):
        lead = level - np.fmax.reduce(levels[names != name], initial=np.nan)
        specific = own & (count == 1) & (lead >= TWOFOLD)
        tables[name] = table.assign(sharing=table["sharing"].mask(specific, "cancer-specific"))
    return tables


def over_cancers(tables: Tables, means: list[str], sums: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {column: mean_rows(_stack(tables, column)) for column in means}
        | {column: np.nansum(_stack(tables, column), axis=0) for column in sums}
    )


def pan_cancer_claims(claims: Tables, fdr: float) -> pd.DataFrame:
    """Effects are means over cancers and counts are sums. The tier is one that enough cancers reach."""
    needed, raised = cancers_needed(claims), _stack(claims, "raised")
    counts = [f"patients_{kind}" for kind in ("tested", "agreeing", "scored", "rising")]
    table = over_cancers(
        claims,
        ["log2fc", "malignant_percent", "other_percent"],
        [*counts, "studies_tested", "studies_agreeing"],
    )
    recurs = raised.sum(axis=0) >= needed
    table["p"] = recurrence_p(_stack(claims, "p_twofold"), needed)
    table["fdr"] = benjamini_hochberg(table["p"].to_numpy())

    def enough_are(tier: str) -> np.ndarray:
        return (raised & (_stack(claims, "grade") >= TIERS.index(tier))).sum(axis=0) >= needed

    moderate, strong, significant = enough_are(MODERATE), enough_are(STRONG), (table["fdr"] <= fdr).to_numpy()
    reasons = {
        f"Not moderate: it is moderate in fewer than {needed} cancers.": ~moderate,
        f"Not strong: it is strong in fewer than {needed} cancers.": ~strong,
        "Not strong: a twofold rise in that many cancers is not significant.": ~significant,
    }
    return table.assign(
        score=pan_cancer_scores(_stack(claims, "score")[_compared(claims)], needed),
        grade=grade(moderate=moderate, strong=strong & significant, lowered=False),
        tier_reason=np.select(
            list(reasons.values()),
            np.array(list(reasons), object),
            f"It is strong in at least {needed} cancers.",
        ),
        shortfall=np.where(recurs, "", f"raised in fewer than {needed} cancers"),
        **{
            name: _cautions(claims, name, raised & recurs, needed)
            for name in ("flags", "design_note", "copy_number_note")
        },
    )


def _cautions(claims: Tables, column: str, raised: np.ndarray, needed: int) -> np.ndarray:
    """The cancers' own cautions, for genes that would not recur without those cancers."""
    texts, names = _stack(claims, column), np.array(list(claims), object)
    cautioned = raised & (texts != "")
    joined = np.full(raised.shape[1], "", object)
    for gene in np.flatnonzero(cautioned.any(axis=0) & ((raised & ~cautioned).sum(axis=0) < needed)):
        joined[gene] = "; ".join(("in " + names + ": " + texts[:, gene])[cautioned[:, gene]])
    return joined


def recurrence_p(p_twofold: np.ndarray, needed: int) -> np.ndarray:
    """Tests "over twofold in at least `needed` cancers" by Bonferroni's partial conjunction."""
    if len(p_twofold) < needed:
        return np.full(p_twofold.shape[1], np.nan)
    tested = (~np.isnan(p_twofold)).sum(axis=0)
    return np.minimum((tested - needed + 1) * np.sort(p_twofold, axis=0)[needed - 1], 1)


def _compared(claims: Tables) -> np.ndarray:
    return np.flatnonzero([table["score"].notna().any() for table in claims.values()])


def _stack(tables: Tables, column: str) -> np.ndarray:
    return np.stack([table[column].to_numpy() for table in tables.values()])
