"""Applies the size of the top and the gene lists to the evidence."""

import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.markers import wording
from pancan.markers.fates import assign_fates, find_near_misses, funnel
from pancan.markers.lists import GeneLists
from pancan.markers.result import BELOW_TOP, Evidence, Markers, comparison_titles
from pancan.markers.settings import MarkerSettings
from pancan.markers.stability import stability
from pancan.markers.tables import DETAILS, HEADLINE, side_by_side
from pancan.reference.context import gene_context
from pancan.reference.genes import gene_table
from pancan.reference.paper import CANDIDATES

_LEADING = ["scope", "rank", "gene", "score", "tier", "fate", "overall_rank", "stability"]
_LAST = [*DETAILS, "lost_without"]


def select_markers(evidence: Evidence, lists: GeneLists, settings: MarkerSettings) -> Markers:
    claims = evidence.claims
    tables = claims[["gene", "score", "log2fc", "patients_agreeing", "patients_tested", "shortfall"]].groupby(
        claims["scope"], sort=False
    )
    outcomes = pd.concat(
        _outcomes(table.set_index("gene"), scope, evidence, lists, settings).set_axis(table.index)
        for scope, table in tables
    )
    figures = side_by_side(evidence.contrasts, comparison_titles(evidence.comparisons), claims.index)
    columns = {**outcomes, **claims, **figures}
    details = pd.DataFrame(
        {name: columns[name] for name in (*_LEADING, *HEADLINE, *figures, *_LAST)}, copy=False
    )
    ledger = _ledger(evidence.expression, outcomes)
    missed = outcomes[outcomes["near_miss"].notna()]
    near_misses = details.loc[missed.index].assign(
        rank=missed["near_miss"], reason=_reasons(missed, claims.loc[missed.index], lists)
    )
    organs = {PAN_CANCER: PAN_CANCER} | evidence.scopes["organ"].drop(PAN_CANCER).to_dict()
    return Markers(
        genes=ledger,
        evidence=details,
        reported=_reported(details[details["rank"].notna()], ["fate", "rank"], evidence.scopes, lists),
        near_misses=_reported(near_misses, ["rank"], evidence.scopes, lists),
        scopes=evidence.scopes.join(funnel(ledger)),
        comparisons=evidence.comparisons,
        paper=_paper_candidates(ledger, organs if settings.rule == "paper" else {}),
        limits=evidence.limits,
        description=wording.description(settings, evidence.scopes.at[PAN_CANCER, "cancers_needed"]),
    )


def _outcomes(
    table: pd.DataFrame, scope: str, evidence: Evidence, lists: GeneLists, settings: MarkerSettings
) -> pd.DataFrame:
    fates = assign_fates(table, lists, settings)
    fates = fates.join(find_near_misses(table, fates, lists, settings))
    # The trials follow the score, so they say nothing of the paper's rule.
    in_running = (fates["overall_rank"].notna() | fates["near_miss"].notna()) & (settings.rule != "paper")
    barred = lists.known.index.union(lists.excluded.index)
    stable = stability(evidence.trials, scope, fates.index[in_running], barred, settings)
    never_in = ~(stable.index.isin(table.index[table["shortfall"] == ""]))
    return fates.join(stable.assign(lost_without=stable["lost_without"].mask(never_in, ""))).fillna(
        {"lost_without": ""}
    )


def _reasons(missed: pd.DataFrame, claims: pd.DataFrame, lists: GeneLists) -> list[str]:
    """Why each near miss is no candidate. One below the top may be on an exclusion list as well."""
    reasons = []
    for outcome, claim in zip(missed.itertuples(), claims.itertuples(), strict=True):
        parts = [f"{outcome.reason} (rank {claim.expression_rank})"] if outcome.fate == BELOW_TOP else []
        parts += lists.excluded["reason"].reindex([claim.gene]).dropna().tolist()
        if outcome.for_its_therapies:
            parts.append(
                f"listed as the target of a therapy, although {claim.shortfall or 'others score higher'}"
            )
        reasons.append("; ".join(parts))
    return reasons


def _ledger(expression: pd.DataFrame, details: pd.DataFrame) -> pd.DataFrame:
    """`details` has the rows of `expression` for detected genes, in the same order."""
    detected = expression.index[expression["expression"] > 0]
    ledger = expression.join(details[["fate", "reason"]].set_axis(detected))
    ledger = ledger.fillna({"fate": BELOW_TOP, "reason": "measured, but not detected in tumour tissue"})
    return ledger[["scope", "gene", "expression_rank", "fate", "reason", "expression"]]


def _reported(rows: pd.DataFrame, order: list[str], scopes: pd.DataFrame, lists: GeneLists) -> pd.DataFrame:
    rows = rows.sort_values(order).sort_values("scope", key=scopes.index.get_indexer, kind="stable")
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("category"), str))
    called = scopes["malignant_called"].to_dict()
    summaries = [wording.summary(row, is_sorted=called[row["scope"]]) for row in rows.to_dict("records")]
    genes = pd.Index(rows["gene"].unique())
    roles = lists.known.rename(columns={"source": "role_source"}).reindex(genes, fill_value="")
    context = pd.concat([gene_table()["name"].loc[genes], roles, gene_context().loc[genes]], axis=1)
    table = (
        rows.assign(summary=pd.Series(summaries, rows.index, str))
        .join(context, on="gene")
        .reset_index(drop=True)
    )
    table["band"] = gene_table()["band"].loc[table["gene"]].to_numpy()
    last = [name for name in (*_LAST, "band", "reason") if name in table]
    return table[[*table.columns.drop(last), *last]]


def _paper_candidates(ledger: pd.DataFrame, organs: dict[str, str]) -> pd.DataFrame:
    """How the paper's candidates fare in the scopes of the same organ."""
    wanted = [(scope, gene) for scope, organ in organs.items() for gene in CANDIDATES.get(organ, ())]
    table = pd.DataFrame(wanted, columns=["scope", "gene"], dtype=str)
    table = table.merge(ledger[ledger["gene"].isin(table["gene"])].drop(columns="expression"), how="left")
    return table.fillna({"fate": "", "reason": "not measured"}).astype({"expression_rank": "Int64"})
