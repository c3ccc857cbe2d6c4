"""From summed expression to every gene's fate."""

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER, Cohort
from pancan.markers import tables, wording
from pancan.markers.breadth import cluster_breadth, paper_rule
from pancan.markers.contrasts import AGREEING, tier_names
from pancan.markers.evidence import cancer_evidence
from pancan.markers.expression import rank_expression
from pancan.markers.fates import assign_fates
from pancan.markers.lists import GeneLists
from pancan.markers.recurrence import pan_cancer_evidence, required_cancers, sharing
from pancan.markers.result import CANDIDATE, NOT_SELECTED, Markers, Profiles
from pancan.markers.score import cancer_scores, pan_cancer_scores, stability
from pancan.markers.settings import MarkerSettings
from pancan.markers.sides import Cancer, gather_cancers


def find_markers(
    cohort: Cohort, profiles: Profiles, lists: GeneLists, settings: MarkerSettings, *, seed: int
) -> Markers:
    rng = np.random.default_rng(seed)
    genes = pd.Index(profiles.genes, name="gene")
    ranked = rank_expression(profiles)
    # One family for every test. A cancer's own top genes would favour those that are high there by chance.
    family = np.flatnonzero(
        genes.isin(np.concatenate([top.index[: settings.top_genes] for top in ranked.values()]))
    )
    cancers = gather_cancers(profiles, _organs(cohort), settings.min_cells)

    scores = {cancer.name: cancer_scores(cancer, settings.resamples, rng) for cancer in cancers}
    evidence = {
        cancer.name: cancer_evidence(cancer, scores[cancer.name][0], profiles.by_cell_type, family, settings)
        for cancer in cancers
    }
    common = sharing(evidence).assign(breadth=cluster_breadth(profiles))
    recurrence = required_cancers(len(cancers))
    evidence = {PAN_CANCER: pan_cancer_evidence(evidence, settings.fdr)} | evidence
    scores[PAN_CANCER] = pan_cancer_scores(list(scores.values()), recurrence)

    scopes = {}
    for scope, figures in evidence.items():
        by_paper = settings.rule == "paper"
        rule = (
            paper_rule(profiles, scope)
            if by_paper
            else _evidence_rule(scope, figures, scores[scope][0], recurrence)
        )
        table = (
            pd.concat([rule, figures, common], axis=1)
            .assign(tier=tier_names(figures["grade"]))
            .set_axis(genes)
        )
        table = assign_fates(ranked[scope].join(table), lists, settings)
        if not by_paper and _can_resample(scope, cancers):
            rivals = genes.isin(
                table.index[table["qualifies"] & table["fate"].isin([CANDIDATE, NOT_SELECTED])]
            )
            shares = pd.Series(stability(scores[scope], rivals, settings.candidates), genes)
            table["stability"] = shares.reindex(table.index).where(table["overall_rank"].notna())
        scopes[scope] = table

    ledger, details = tables.ledger(scopes), tables.evidence(scopes)
    return Markers(
        genes=ledger,
        evidence=details,
        reported=tables.reported(details, cancers, lists),
        scopes=tables.scopes(scopes, cancers, profiles.by_patient),
        comparisons=tables.comparisons(cancers, family, settings, rng),
        paper=tables.paper_candidates(ledger, cancers if settings.rule == "paper" else []),
        limits=wording.limits(cancers),
        description=wording.description(settings, recurrence),
    )


def _organs(cohort: Cohort) -> dict[str, str | None]:
    organs = cohort.cells.groupby("cancer", observed=True)["organ"].first()
    return {str(cancer): organ if pd.notna(organ) else None for cancer, organ in organs.items()}


def _evidence_rule(scope: str, figures: pd.DataFrame, score: np.ndarray, recurrence: int) -> pd.DataFrame:
    if scope == PAN_CANCER:
        shortfalls = {f"raised in fewer than {recurrence} cancers": ~figures["raised"]}
    else:
        shortfalls = {
            "no normal cells to compare with": np.isnan(score),
            "not clearly higher than in normal cells": ~((score > 0) & (figures["log2fc"] >= AGREEING)),
            "raised in one patient only": (figures["patients_agreeing"] < 2)
            & (figures["patients_tested"] > 2),
        }
    shortfall = np.select(list(shortfalls.values()), np.array(list(shortfalls), object), "")
    return pd.DataFrame({"score": score, "qualifies": shortfall == "", "shortfall": shortfall})


def _can_resample(scope: str, cancers: list[Cancer]) -> bool:
    return any(len(cancer.tumour.groups) > 1 for cancer in cancers if scope in (cancer.name, PAN_CANCER))
