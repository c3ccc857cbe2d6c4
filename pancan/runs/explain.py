"""The full story of one gene in a saved run. Reads only that gene's rows, so it answers at once."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.cohort.vocabulary import fold
from pancan.confirm.wording import verdict_lines
from pancan.core.calls import public
from pancan.core.wording import MADE_UP, in_words
from pancan.errors import InputError, suggest
from pancan.markers.result import comparison_titles
from pancan.reference.context import gene_context
from pancan.reference.genes import gene_table
from pancan.reference.renamed import find_saved_gene, rows_for
from pancan.reference.spelling import namesakes
from pancan.runs.folder import RunFolder
from pancan.runs.format import stage_format
from pancan.runs.migrations import reason_to_run_again
from pancan.runs.outside import load_outside
from pancan.runs.records import load_field


@public
def explain_gene(folder: str | Path, gene: str, scope: str | None = None) -> str:
    """A gene's fate, reason and evidence in every scope, and in the answer to every question.

    folder: a finished run.
    gene: a symbol, alias or id.
    scope: a cancer, `pan-cancer` or a question's name, to hear of that alone.
    """
    run, query = RunFolder(Path(folder)), gene
    saved, entries = run.stage("markers"), stage_format("markers")
    with run.reading():
        gene = find_saved_gene(query, load_field(stage_format("profiles")["genes"], run.stage("profiles")))
        fates, evidence, near_misses = (
            load_field(entries[name], saved, filters=[("gene", "==", gene)]).set_index("scope")
            for name in ("genes", "evidence", "near_misses")
        )
        scopes, comparisons = (load_field(entries[name], saved) for name in ("scopes", "comparisons"))
        asked, answers = run.stage("answers"), stage_format("answers")
        questions = load_field(answers["designs"], asked)
        answered = (
            load_field(answers["genes"], asked, filters=[("gene", "==", gene)]) if len(questions) else None
        )
    wanted = _wanted_scope(scope, [*scopes.index, *questions["question"].unique()])
    designs, titles = comparisons.set_index(["scope", "comparison"])["note"], comparison_titles(comparisons)
    alias = "" if query.strip().upper() == gene.upper() else f" (asked as {query})"
    identity = rows_for(gene_table(), [gene]).iloc[0]
    lines = [f"{gene}{alias}: {identity['name']}", *_context(gene, identity["band"])]
    if others := namesakes(query, gene):
        lines.insert(1, f"  caution: '{query}' is also a name of {in_words(others)}")
    outside = verdict_lines(load_outside(run), scopes["organ"].drop(PAN_CANCER).to_dict(), gene)
    for scope in filter(wanted, scopes.index):
        if scope not in fates.index:
            lines.append(f"\n{scope}: not measured")
            continue
        fate = fates.loc[scope]
        lines.append(
            f"\n{scope}: {fate['fate']}; {fate['reason']}" + "; a near miss" * (scope in near_misses.index)
        )
        lines.append(
            f"  expression rank {fate['expression_rank']} of {scopes.at[scope, 'measured']}, "
            f"{fate['expression']:.3g} per 10,000"
        )
        if scope in evidence.index:
            lines += [f"  {line}" for line in _evidence(evidence.loc[scope], designs.get(scope, {}), titles)]
        lines += [f"  {line}" for line in outside.get(scope, ())]
    for design in questions.itertuples():
        if answered is not None and (wanted(design.question) or wanted(design.scope)):
            lines += _answer(
                design,
                answered[(answered["question"] == design.question) & (answered["scope"] == design.scope)],
            )
    if run.provenance()["simulated"]:
        lines.append(f"\n{MADE_UP}")
    if outdated := reason_to_run_again(run.provenance(), comparisons):
        lines.append(f"\n{outdated}")
    return "\n".join(lines)


def _wanted_scope(typed: str | None, names: list[str]) -> Callable[[str], bool]:
    if typed is not None and fold(typed) not in map(fold, names):
        raise InputError(f"This run has no cancer or question called '{typed}'. {suggest(typed, names)}")
    return lambda name: typed is None or fold(name) == fold(typed)


def _answer(design: Any, rows: pd.DataFrame) -> Iterator[str]:
    outcome = f"{rows['fate'].iloc[0]}, rank {rows['rank'].iloc[0]}" if len(rows) else "not tested"
    yield f"\nquestion {design.question}, {design.scope}: {outcome}\n  {design.design}"
    for _, row in rows.iterrows():
        figures = {
            "tier": "{} evidence",
            "log2fc": "log2 fold change {:+.2f}",
            "log2fc_low": f"95% interval {{:+.2f}} to {row['log2fc_high']:+.2f}",
            "fdr": "FDR {:.2g}",
            "patients_agreeing": f"{{:.0f}} of {row['case_patients']:.0f} patients agree",
            "flags": "{}",
        }
        yield f"  {_phrases(row, figures)}"
    if design.caution:
        yield f"  caution: {design.caution}"


def _context(gene: str, band: str) -> Iterator[str]:
    context = rows_for(gene_context(), [gene]).iloc[0]
    if band:
        yield f"  on {band}"
    traits = {"surface": "surface protein", "secreted": "secreted", "cell_cycle": "follows the cell cycle"}
    yield from (f"  {text}" for column, text in traits.items() if context[column])
    if context["therapies"]:
        yield f"  therapies: {context['therapies']}"
    for place, title in {"highest_tissue": "tissue", "highest_cell_type": "cell type"}.items():
        if pd.notna(level := context[f"{place}_ntpm"]):
            yield f"  highest normal {title}: {level:,.1f} nTPM, {context[place]}"
    if pd.notna(context["vital_ntpm"]):
        yield f"  highest vital normal tissue: {context['vital_ntpm']:,.1f} nTPM, {context['vital_tissue']}"


def _evidence(row: pd.Series, designs: Any, titles: dict[str, str]) -> Iterator[str]:
    shown = {
        "rank": "rank {}",
        "score": "score {:.2f}",
        "tier": "{} evidence",
        "stability": "stability {:.2f}",
        "lost_without": "lost without {}",
    }
    yield f"{_phrases(row, shown)}. {row['tier_reason']}".rstrip()
    for key, name in titles.items():
        if pd.notna(row[f"{key}_log2fc"]):
            figures = {
                f"{key}_log2fc": "log2 fold change {:+.2f}",
                f"{key}_low": f"95% interval {{:+.2f}} to {row[f'{key}_high']:+.2f}",
                f"{key}_fdr": "FDR {:.2g}",
                f"{key}_agreeing": f"a rise in {{}} of {row[f'{key}_patients']} patients",
            }
            yield f"against {name}: {_phrases(row, figures)}. {designs.get(key, '')}".rstrip()
    where = {
        "malignant_percent": "detected in {:.0f}% of malignant cells",
        "other_percent": "in {:.0f}% of other cells",
        "main_cell_type": "mainly from {} cells",
        "breadth": "expressed in {:.0%} of clusters",
    }
    yield _phrases(row, where)
    if row["raised_in"]:
        yield f"raised in {in_words(row['raised_in'].split('|'))}" + f": {row['sharing']}" * bool(
            row["sharing"]
        )
    yield from (
        f"caution: {row[column]}" for column in ("flags", "design_note", "copy_number_note") if row[column]
    )


def _phrases(row: pd.Series, formats: dict[str, str]) -> str:
    return ", ".join(
        text.format(row[name]) for name, text in formats.items() if pd.notna(row[name]) and row[name] != ""
    )
