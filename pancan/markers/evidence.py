"""The evidence for every gene in every scope. It depends on no filter list, nor on the size of the top."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from pancan.annotate.result import Annotation
from pancan.cohort.result import MALIGNANT, PAN_CANCER, Cohort
from pancan.contrast.comparison import COHORT
from pancan.contrast.testing import TESTED_LEVEL
from pancan.core.workers import Workers
from pancan.markers.atlas import CELL_TYPES, atlas_sources
from pancan.markers.breadth import cluster_breadth, paper_rule
from pancan.markers.cancers import Cancer, default_comparisons, gather_cancers, with_roles
from pancan.markers.expression import ExpressionRanks
from pancan.markers.gains import gain_notes
from pancan.markers.limits import limits
from pancan.markers.profiles import in_tumours
from pancan.markers.recurrence import cancers_needed, over_cancers, pan_cancer_claims, sharing
from pancan.markers.result import AGAINST_NORMAL, Evidence, Profiles
from pancan.markers.settings import MarkerSettings
from pancan.markers.sources import gene_sources
from pancan.markers.stability import trials_table
from pancan.markers.tables import SAVED_FIGURES, claims_table, contrasts_table, joined
from pancan.markers.trials import CancerTrials, cancer_trials, list_omissions, pan_cancer_trials
from pancan.markers.weighing import Weighed, Weigher, for_each_scope


def weigh_evidence(
    cohort: Cohort,
    annotation: Annotation,
    profiles: Profiles,
    settings: MarkerSettings,
    *,
    seed: int,
    workers: Workers,
) -> Evidence:
    groups = profiles.by_population.groups
    cancers = gather_cancers(cohort, groups, settings.min_cells)
    sources = {COHORT: with_roles(profiles.by_population, cancers), **atlas_sources(profiles.genes)}
    find_sources = partial(
        gene_sources,
        by_cell_type=profiles.by_cell_type,
        atlas=sources[CELL_TYPES],
        min_cells=settings.min_cells,
    )
    weigher = Weigher(sources, find_sources, settings, seed)
    omissions, tried = list_omissions(groups), _well_expressed(profiles)

    def weigh(cancer: Cancer) -> tuple[Weighed, CancerTrials]:
        each = weigher.weigh(cancer, default_comparisons(cancer, cancers))
        claims = each.claims.iloc[tried]
        own = cancer_trials(
            each.contrasts, each.cases, claims, omissions, resamples=settings.resamples, seed=seed
        )
        # All that twenty cancers were weighed with would fill the memory.
        tables = {name: table[SAVED_FIGURES] for name, table in each.tables.items()}
        return replace(each, contrasts={}, tables=tables), own

    weighed, trials = {}, {}
    for cancer, outcome in zip(cancers, for_each_scope(weigh, cancers, workers), strict=True):
        weighed[cancer.name], trials[cancer.name] = outcome
    if len(cancers) > 1:
        trials[PAN_CANCER] = pan_cancer_trials(list(trials.values()), omissions)
    trials = {
        scope: own for scope, own in trials.items() if scope == PAN_CANCER or len(weighed[scope].cases) > 1
    }

    ranks = ExpressionRanks.of(profiles.by_patient)
    ranking = workers.aside(partial(trials_table, trials, ranks, omissions, tried, profiles.genes))
    expression = {scope: ranks.table(scope, profiles.genes) for scope in (PAN_CANCER, *weighed)}
    detected = {scope: table.index[table["expression"] > 0] for scope, table in expression.items()}
    claims = _claims_by_scope(weighed, annotation, profiles, settings)
    return Evidence(
        expression=joined(expression),
        claims=claims_table(
            claims, {scope: expression[scope].loc[genes] for scope, genes in detected.items()}
        ),
        contrasts=contrasts_table(_contrasts_by_scope(weighed), detected, profiles.genes),
        trials=ranking.result(),
        scopes=_describe_scopes(weighed, profiles),
        comparisons=pd.DataFrame([design for each in weighed.values() for design in each.designs]),
        limits=limits([(each.cancer, len(each.cases), each.designs) for each in weighed.values()]),
    )


def _well_expressed(profiles: Profiles) -> np.ndarray:
    malignant = profiles.by_cell_type.mean[profiles.by_cell_type.groups["cell_type"] == MALIGNANT]
    return np.flatnonzero((np.vstack([profiles.by_cancer.mean, malignant]) >= TESTED_LEVEL).any(axis=0))


def _claims_by_scope(
    weighed: Mapping[str, Weighed], annotation: Annotation, profiles: Profiles, settings: MarkerSettings
) -> dict[str, pd.DataFrame]:
    claims = {}
    for name, each in weighed.items():
        notes = gain_notes(annotation.copy_number, name, profiles.genes)
        claims[name] = each.claims.assign(copy_number_note=np.where(each.claims["log2fc"] > 0, notes, ""))
    shared, breadth = sharing(claims), cluster_breadth(profiles)
    claims[PAN_CANCER] = pan_cancer_claims(claims, settings.fdr)
    by_paper = settings.rule == "paper"
    return {
        scope: table.assign(
            breadth=breadth, **shared[scope], **(paper_rule(profiles, scope) if by_paper else {})
        )
        for scope, table in claims.items()
    }


def _contrasts_by_scope(weighed: Mapping[str, Weighed]) -> dict[str, dict[str, pd.DataFrame]]:
    pooled = {}
    for comparison in AGAINST_NORMAL:
        if tables := {
            name: each.tables[comparison] for name, each in weighed.items() if comparison in each.tables
        }:
            pooled[comparison] = over_cancers(tables, ["log2fc"], ["patients", "agreeing"]).assign(grade=-1)
    return {PAN_CANCER: pooled} | {name: each.tables for name, each in weighed.items()}


def _describe_scopes(weighed: Mapping[str, Weighed], profiles: Profiles) -> pd.DataFrame:
    groups = in_tumours(profiles.by_patient).groups
    needed = cancers_needed({name: each.claims for name, each in weighed.items()})
    rows = {}
    for scope in (PAN_CANCER, *weighed):
        inside = groups if scope == PAN_CANCER else groups[groups["cancer"] == scope]
        members = [each for name, each in weighed.items() if scope in (name, PAN_CANCER)]
        rows[scope] = {
            "organ": "" if scope == PAN_CANCER else members[0].cancer.organ or "",
            "patients": inside["patient"].nunique(),
            "patients_compared": sum(len(each.cases) for each in members),
            "studies": inside["study"].nunique(),
            "cells": inside["cells"].sum(),
            "malignant_cells": inside["cells"][inside["malignant"] == MALIGNANT].sum(),
            "replicated": any(len(each.cases) > 1 for each in members),
            "malignant_called": all(each.cancer.sorted for each in members),
            "cancers_needed": needed if scope == PAN_CANCER else 1,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("scope")
