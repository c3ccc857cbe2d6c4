"""Applies the size of the top and the gene lists to the evidence."""

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.markers import wording
from pancan.markers.fates import assign_fates, funnel
from pancan.markers.lists import GeneLists
from pancan.markers.recurrence import required_cancers
from pancan.markers.result import BELOW_TOP, KNOWN, Evidence, Markers
from pancan.markers.score import stability
from pancan.markers.settings import MarkerSettings
from pancan.reference.context import gene_context
from pancan.reference.genes import gene_table
from pancan.reference.paper import CANDIDATES

_LEADING = ["scope", "rank", "gene", "score", "tier", "fate", "overall_rank", "stability"]


def select_markers(evidence: Evidence, lists: GeneLists, settings: MarkerSettings) -> Markers:
    by_paper, figures = settings.rule == "paper", evidence.figures
    tables = figures[["gene", "score", "shortfall"]].groupby(figures["scope"], sort=False)
    outcomes = []
    for scope, table in tables:
        outcome = assign_fates(table.set_index("gene"), lists, settings)
        resampled = evidence.resampled[evidence.scopes.index.get_loc(scope)]
        shares = _stability(outcome, resampled, evidence.tested, settings.candidates)
        applies = evidence.scopes.at[scope, "replicated"] and not by_paper
        outcomes.append(outcome.assign(stability=shares if applies else np.nan).set_axis(table.index))
    details = pd.concat([pd.concat(outcomes), figures.drop(columns="shortfall")], axis=1)
    ledger = _ledger(evidence.expression, details)
    details = details[[*_LEADING, *details.columns.drop([*_LEADING, "reason"])]]
    organs = {PAN_CANCER: PAN_CANCER} | evidence.scopes["organ"].drop(PAN_CANCER).to_dict()
    return Markers(
        genes=ledger,
        evidence=details,
        reported=_reported(details, evidence.scopes, lists),
        scopes=evidence.scopes.join(funnel(ledger)),
        comparisons=evidence.comparisons,
        paper=_paper_candidates(ledger, organs if by_paper else {}),
        limits=evidence.limits,
        description=wording.description(settings, required_cancers(len(evidence.scopes) - 1)),
    )


def _stability(outcome: pd.DataFrame, resampled: np.ndarray, tested: list[str], places: int) -> pd.Series:
    """For the genes in the running. Known genes are held to the same bar, but take no one's place."""
    ranked = outcome["overall_rank"].notna()
    rivals = pd.Index(tested).isin(outcome.index[ranked & (outcome["fate"] != KNOWN)])
    return pd.Series(stability(resampled, rivals, places), tested).reindex(outcome.index).where(ranked)


def _ledger(expression: pd.DataFrame, details: pd.DataFrame) -> pd.DataFrame:
    """`details` has the rows of `expression` for detected genes, in the same order."""
    detected = expression.index[expression["expression"] > 0]
    ledger = expression.join(details[["fate", "reason"]].set_axis(detected))
    ledger = ledger.fillna({"fate": BELOW_TOP, "reason": "measured, but not detected in tumour tissue"})
    return ledger[["scope", "gene", "expression_rank", "fate", "reason", "expression"]]


def _reported(details: pd.DataFrame, scopes: pd.DataFrame, lists: GeneLists) -> pd.DataFrame:
    rows = details[details["rank"].notna()]
    rows = rows.iloc[np.lexsort((rows["rank"].to_numpy(int), rows["fate"], pd.factorize(rows["scope"])[0]))]
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("category"), str))
    called = scopes["malignant_called"].to_dict()
    summaries = [wording.summary(row, is_sorted=called[row["scope"]]) for row in rows.to_dict("records")]
    genes = pd.Index(rows["gene"].unique())
    roles = lists.known.rename(columns={"source": "role_source"}).reindex(genes, fill_value="")
    context = pd.concat([gene_table()["name"].loc[genes], roles, gene_context().loc[genes]], axis=1)
    return rows.assign(summary=summaries).join(context, on="gene").reset_index(drop=True)


def _paper_candidates(ledger: pd.DataFrame, organs: dict[str, str]) -> pd.DataFrame:
    """How the paper's candidates fare in the scopes of the same organ."""
    wanted = [(scope, gene) for scope, organ in organs.items() for gene in CANDIDATES.get(organ, ())]
    table = pd.DataFrame(wanted, columns=["scope", "gene"], dtype=str)
    table = table.merge(ledger[ledger["gene"].isin(table["gene"])].drop(columns="expression"), how="left")
    return table.fillna({"fate": "", "reason": "not measured"}).astype({"expression_rank": "Int64"})
