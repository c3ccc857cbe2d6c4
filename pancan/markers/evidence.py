"""The evidence for every gene in every scope. It depends on no filter list, nor on the size of the top."""

import numpy as np
import pandas as pd

from pancan.cohort.result import MALIGNANT, PAN_CANCER
from pancan.markers import wording
from pancan.markers.breadth import cluster_breadth, paper_rule
from pancan.markers.claims import FIGURES, cancer_claims
from pancan.markers.contrasts import AGREEING, TWOFOLD, shuffled_null, tier_names
from pancan.markers.expression import rank_expression
from pancan.markers.profiles import in_tumours
from pancan.markers.recurrence import pan_cancer_claims, required_cancers, sharing
from pancan.markers.result import COMPARISONS, Evidence, Profiles
from pancan.markers.score import cancer_scores, pan_cancer_scores
from pancan.markers.settings import MarkerSettings
from pancan.markers.sides import Cancer

TESTED_LEVEL = 0.25  # per 10,000, in some cancer: about half the level of a 3000th gene
_COLUMNS = [
    *("score", "tier", "expression_rank", "comparison", "log2fc", "log2fc_low", "log2fc_high", "p", "fdr"),
    *("patients_tested", "patients_agreeing", "studies_tested", "studies_agreeing"),
    *("malignant_percent", "other_percent", "main_cell_type", "breadth", "sharing", "raised_in"),
    *("cancers_raised", "flags", "design_note", "shortfall"),
    *(f"{key}_{figure}" for key in COMPARISONS for figure in (*FIGURES, "tier")),
]
_COUNTS = [name for name in _COLUMNS if name.endswith(("_tested", "_agreeing", "_patients"))]
_TEXTS = ["comparison", "main_cell_type", "sharing", "raised_in", "flags", "design_note", "shortfall"]
_TEXTS += [name for name in _COLUMNS if name.endswith("tier")]


def weigh_evidence(
    cancers: list[Cancer], profiles: Profiles, settings: MarkerSettings, *, seed: int
) -> Evidence:
    rng = np.random.default_rng(seed)
    # One family for every test: a cancer's own top genes would favour those high there by chance.
    family = np.flatnonzero((profiles.by_cancer.mean >= TESTED_LEVEL).any(axis=0))
    needed = required_cancers(len(cancers))

    scores, resampled, claims = {}, {}, {}
    for cancer in cancers:
        scores[cancer.name], resampled[cancer.name] = cancer_scores(cancer, family, settings.resamples, rng)
        claims[cancer.name] = cancer_claims(
            cancer, scores[cancer.name], profiles.by_cell_type, family, settings
        )
    shared, breadth = (
        sharing(claims, {cancer.name: cancer.level for cancer in cancers}),
        cluster_breadth(profiles),
    )
    claims[PAN_CANCER] = pan_cancer_claims(claims, settings.fdr)
    scores[PAN_CANCER] = pan_cancer_scores(list(scores.values()), needed)
    recurring = (np.array(list(resampled.values())) >= TWOFOLD).sum(axis=0) >= needed
    resampled[PAN_CANCER] = pan_cancer_scores(list(resampled.values()), needed) * recurring

    ranked, tables = rank_expression(profiles), {}
    for scope, expression in ranked.items():
        own = claims[scope]
        rule = (
            paper_rule(profiles, scope)
            if settings.rule == "paper"
            else _rule(scope, own, scores[scope], needed)
        )
        table = pd.concat([rule, own, shared[scope]], axis=1).assign(
            breadth=breadth, tier=tier_names(own["grade"])
        )
        detected = expression[expression["expression"] > 0]
        table = (
            table.set_axis(profiles.genes)
            .loc[detected.index]
            .assign(expression_rank=detected["expression_rank"])
        )
        tables[scope] = table
    return Evidence(
        expression=_joined(ranked),
        figures=_compact(_joined(tables)),
        tested=[profiles.genes[position] for position in family],
        resampled=np.array([resampled[scope] for scope in ranked]),
        scopes=_describe_scopes(list(ranked), cancers, profiles),
        comparisons=_describe_comparisons(cancers, family, settings, rng),
        limits=wording.limits(cancers),
    )


def _rule(scope: str, claims: pd.DataFrame, score: np.ndarray, needed: int) -> pd.DataFrame:
    """By gene: its `score`, and the `shortfall` that keeps it from being a candidate, if any."""
    if scope == PAN_CANCER:
        shortfalls = {f"raised in fewer than {needed} cancers": ~claims["raised"]}
    else:
        shortfalls = {
            "no malignant and normal cells to compare": np.isnan(score),
            "not clearly higher than in normal cells": ~((score > 0) & (claims["log2fc"] >= AGREEING)),
            "under half as high as in the matching normal cells of the atlas": claims["atlas_log2fc"]
            <= -TWOFOLD,
            "its rise rests on one patient": claims["rests_on_one"].eq(True),
        }
    shortfall = np.select(list(shortfalls.values()), np.array(list(shortfalls), object), "")
    return pd.DataFrame({"score": score, "shortfall": shortfall})


def _joined(by_scope: dict[str, pd.DataFrame]) -> pd.DataFrame:
    parts = (table.rename_axis("gene").reset_index().assign(scope=scope) for scope, table in by_scope.items())
    return pd.concat(parts, ignore_index=True)


def _compact(table: pd.DataFrame) -> pd.DataFrame:
    table = table.reindex(columns=["scope", "gene", *_COLUMNS]).astype(dict.fromkeys(_COUNTS, "Int32"))
    return table.assign(
        **{name: pd.Categorical(table[name].to_numpy(object, na_value="")) for name in _TEXTS}
    )


def _describe_scopes(scopes: list[str], cancers: list[Cancer], profiles: Profiles) -> pd.DataFrame:
    groups = in_tumours(profiles.by_patient).groups
    rows = {}
    for scope in scopes:
        inside = groups if scope == PAN_CANCER else groups[groups["cancer"] == scope]
        members = [cancer for cancer in cancers if scope in (cancer.name, PAN_CANCER)]
        rows[scope] = {
            "organ": "" if scope == PAN_CANCER else members[0].organ or "",
            "patients": inside["patient"].nunique(),
            "studies": inside["study"].nunique(),
            "cells": inside["cells"].sum(),
            "malignant_cells": inside["cells"][inside["malignant"] == MALIGNANT].sum(),
            "replicated": any(len(cancer.tumour.groups) > 1 for cancer in members),
            "malignant_called": all(cancer.sorted for cancer in members),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("scope")


def _describe_comparisons(
    cancers: list[Cancer], family: np.ndarray, settings: MarkerSettings, rng: np.random.Generator
) -> pd.DataFrame:
    """The design check and the shuffled-label null of each cancer's comparisons."""
    rows = []
    for cancer in cancers:
        for key in COMPARISONS:
            design = cancer.designs.get(key)
            row = {
                "scope": cancer.name,
                "comparison": key,
                "patients": len(design.matching.cases) if design else 0,
                "reference_patients": len(design.matching.references) if design else 0,
                "paired": bool(design and design.matching.paired),
                "confounded": bool(design and design.confounded),
                "tested": bool(design and design.tested),
                "note": wording.design_note(key, design),
            }
            rows.append(row | shuffled_null(design, family, settings, rng))
    return pd.DataFrame(rows)
