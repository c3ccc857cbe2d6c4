"""What a run says in the terminal when it ends."""

import pandas as pd

from pancan.core.wording import MADE_UP, counted
from pancan.markers.result import CANDIDATE
from pancan.markers.tiers import TIERS
from pancan.report.methods import all_assumed
from pancan.report.wording import counted_rows
from pancan.runs.results import Results

GENES_NAMED = 3


def closing_lines(results: Results) -> list[str]:
    cells, markers, assumed = results.cohort.cells, results.markers, all_assumed(results.cohort)
    candidates = markers.reported[markers.reported["fate"] == CANDIDATE]
    lines = [MADE_UP] if results.provenance["simulated"] else []
    lines.append(f"{counted_rows(cells)} from {counted(cells['patient'].nunique(), 'patient')}.")
    lines += [
        f"  {scope}: {_found(candidates[candidates['scope'] == scope])}" for scope in markers.scopes.index
    ]
    if assumed:
        lines.append(
            f"The run rests on {counted(len(assumed), 'assumption')}, noted above and in the report."
        )
    if markers.limits:
        lines.append(f"Read {counted(len(markers.limits), 'limit')} on the report's first screen.")
    return lines


def _found(candidates: pd.DataFrame) -> str:
    by_tier = {tier: candidates["gene"][candidates["tier"] == tier] for tier in reversed(TIERS)}
    parts = [
        f"{len(genes)} {tier} ({', '.join(genes[:GENES_NAMED])}{', ...' * (len(genes) > GENES_NAMED)})"
        for tier, genes in by_tier.items()
        if len(genes)
    ]
    return ", ".join(parts) or "no candidates"
