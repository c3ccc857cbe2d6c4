"""The gene lists and rankings of a run that are tested for enrichment."""

import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.enrich.result import GeneList
from pancan.markers.result import AGAINST_NORMAL, CANDIDATE, NOT_SELECTED, Evidence, Markers

DISTINCTIVE = "distinctive"


def top_lists(expression: pd.DataFrame, top_genes: int) -> list[GeneList]:
    """Each scope's most expressed genes against all that it detects, and then the distinctive lists.

    expression: `scope gene expression` for the measured genes, each scope's in rank order.
    """
    detected = expression["expression"] > 0
    in_top = detected & (detected.groupby(expression["scope"]).cumsum() <= top_genes)
    lists = [
        GeneList(str(scope), "top_expressed", genes.head(top_genes).tolist(), genes.tolist())
        for scope, genes in expression[detected].groupby("scope", sort=False)["gene"]
    ]
    return lists + _distinctive_lists(expression.assign(in_top=in_top)[expression["scope"] != PAN_CANCER])


def candidate_lists(markers: Markers) -> list[GeneList]:
    """Against the genes that were eligible to be candidates."""
    return [
        GeneList(
            scope,
            "candidates",
            table["gene"][table["fate"] == CANDIDATE].tolist(),
            table["gene"][table["fate"].isin([CANDIDATE, NOT_SELECTED])].tolist(),
        )
        for scope, table in _by_scope(markers)
    ]


def _distinctive_lists(measured: pd.DataFrame) -> list[GeneList]:
    """The genes in one cancer's top that most other cancers leave out of theirs.

    They are set against the genes in any cancer's top. Only genes that both sides measured count, or a
    wider panel would pass for biology.
    """
    in_any = measured[measured["gene"].isin(measured["gene"][measured["in_top"]])]
    in_top = in_any.astype({"in_top": float}).pivot(index="gene", columns="scope", values="in_top")
    lists = []
    for cancer in in_any["scope"].unique() if in_top.shape[1] > 1 else ():
        elsewhere = in_top.drop(columns=cancer).mean(axis=1)
        compared = in_top[cancer].notna() & elsewhere.notna()
        own = (in_top[cancer] == 1) & (elsewhere < 0.5)
        lists.append(
            GeneList(cancer, DISTINCTIVE, in_top.index[own].tolist(), in_top.index[compared].tolist())
        )
    return lists


def _by_scope(markers: Markers) -> list[tuple[str, pd.DataFrame]]:
    scopes = markers.evidence[["scope", "gene", "fate"]].groupby("scope", sort=False, observed=True)
    return [(str(scope), table) for scope, table in scopes]


def effect_rankings(evidence: Evidence) -> dict[str, pd.Series]:
    """Each scope's log2 fold changes over all detected genes, against the closest normal cells there are."""
    effects = {}
    for scope, rows in evidence.contrasts.groupby("scope", observed=True):
        made = [name for name in AGAINST_NORMAL if (rows["comparison"] == name).any()]
        if made and scope != PAN_CANCER:
            closest = rows[rows["comparison"] == made[0]]
            effects[scope] = pd.Series(
                closest["log2fc"].to_numpy(), closest["gene"].to_numpy(object)
            ).sort_index()
    pooled = {PAN_CANCER: pd.DataFrame(effects).mean(axis=1)} if effects else {}
    return {
        scope: (pooled | effects)[scope].dropna()
        for scope in evidence.scopes.index
        if scope in pooled | effects
    }
