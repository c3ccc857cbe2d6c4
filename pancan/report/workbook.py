"""What the Excel workbook holds."""

import pandas as pd

from pancan.core.wording import MADE_UP
from pancan.markers.result import CANDIDATE, KNOWN
from pancan.markers.tiers import TIER_MEANINGS
from pancan.report.content import Content
from pancan.report.methods import method_paragraphs
from pancan.report.outside_tables import outside_sheets
from pancan.report.quality import quality_table
from pancan.report.questions import question_sheets
from pancan.report.wording import FUNNEL, RESEARCH_USE

_LEADING = ["scope", "rank", "gene", "name", "tier", "score"]
_TERMS_EACH = 10


def workbook_sheets(content: Content) -> dict[str, pd.DataFrame]:
    markers, gsea = content.results.markers, content.results.enrichment.gsea
    reported = markers.reported[[*_LEADING, *markers.reported.columns.drop(_LEADING)]]
    terms = content.terms.groupby(["scope", "gene_list", "namespace", "direction"], observed=True)
    tables = {
        "Candidates": reported[reported["fate"] == CANDIDATE],
        "Known genes": reported[reported["fate"] == KNOWN],
        "Near misses": markers.near_misses[
            [*_LEADING, "reason", *markers.near_misses.columns.drop([*_LEADING, "reason"])]
        ],
        **question_sheets(content),
        "Your genes": markers.genes[markers.genes["gene"].isin(content.requested)],
        **outside_sheets(content),
        "Paper's candidates": markers.paper,
        "GO": terms.head(_TERMS_EACH),
        "Distinctive GO": _best_distinctive(content.results.enrichment.distinctive),
        "Ranked enrichment": gsea.groupby(["scope", "collection"], observed=True).head(_TERMS_EACH),
        "Cluster markers": content.results.profiles.clusters.markers.query(f"rank <= {_TERMS_EACH}"),
        "Comparisons": markers.comparisons,
        "Funnel": markers.scopes.rename(columns=FUNNEL).rename_axis("scope").reset_index(),
        "Datasets": quality_table(content.results.cohort).reset_index(),
    }
    # A sheet is copied and passed on without the workbook's last page.
    mark = {"data": "simulated"} if content.results.provenance["simulated"] else {}
    return {
        name: table.assign(**mark) for name, table in tables.items() if len(table) or name == "Candidates"
    }


def _best_distinctive(terms: pd.DataFrame) -> pd.DataFrame:
    standing = terms[terms["go_id"].astype(str) == terms["group"].astype(str)].drop(columns="group")
    return standing.groupby(["scope", "namespace"], observed=True).head(_TERMS_EACH)


def workbook_notes(content: Content) -> list[str]:
    results = content.results
    return [
        results.cohort.title,
        *([MADE_UP] if results.provenance["simulated"] else []),
        *([results.outdated] if results.outdated else []),
        RESEARCH_USE,
        *(f"Assumed: {assumption}" for assumption in results.cohort.assumptions),
        *(f"Limit: {limit}" for limit in results.markers.limits),
        *(f"Tier '{tier}': {meaning}" for tier, meaning in TIER_MEANINGS.items()),
        *method_paragraphs(results),
        f"The GO sheets hold the best {_TERMS_EACH} terms of each kind, with their genes; tables/ holds all.",
    ]
