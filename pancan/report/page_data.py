"""The data behind the interactive parts, in compressed blocks that the page decodes when it needs them."""

from typing import Any

import numpy as np
import pandas as pd

from pancan.cohort.result import MALIGNANT, PAN_CANCER, TUMOUR
from pancan.cohort.units import SPOTS
from pancan.contrast.engine import AGREEING
from pancan.contrast.profile import Profile
from pancan.contrast.sampling import PSEUDOCOUNT
from pancan.contrast.testing import TWOFOLD
from pancan.markers.claims import TISSUE_OF_ORIGIN
from pancan.markers.tiers import TIER_MEANINGS
from pancan.markers.wording import summary
from pancan.reference.context import gene_context
from pancan.reference.genes import gene_table
from pancan.reference.normal import VITAL_TISSUES, tissue_expression
from pancan.reference.renamed import rows_for
from pancan.report import colours, wording
from pancan.report.content import Content
from pancan.report.gene_data import gene_blocks
from pancan.report.map_data import copy_number_blocks, tissue_blocks
from pancan.report.outside_data import outside_blocks
from pancan.report.packing import as_columns, as_whole, pack, pack_levels
from pancan.report.thinning import thin

_MAX_PATIENT_VALUES, _TERMS_COMPARED = 1_000_000, 2
_EFFECT_COLUMNS = ["scope", "gene", "comparison", "log2fc", "log2fc_low", "log2fc_high", "tier"]
_COMPARISON_FIGURES = ["log2fc", "fdr", "patients", "agreeing"]


def page_blocks(content: Content) -> dict[str, str]:
    return {
        "core": pack(_core(content)),
        "cells": pack(_cells(content)),
        "expression": pack_levels(content.genes, content.levels),
        "effects": pack(_effects(content)),
        "cards": pack(_cards(content)),
        **gene_blocks(content),
        **copy_number_blocks(content),
        **tissue_blocks(content),
        **outside_blocks(content),
    }


def _core(content: Content) -> dict[str, Any]:
    markers = content.results.markers
    return {
        "run": f"{content.results.cohort.title} {content.results.provenance['created']}",
        "title": content.results.cohort.title,
        "simulated": content.results.provenance["simulated"],
        "panCancer": PAN_CANCER,
        "panCancerFigures": wording.PAN_CANCER_FIGURES,
        "scopes": content.scopes,
        "cancers": content.cancers,
        "spotScopes": _spot_scopes(content),
        "genes": list(content.genes),
        "reported": as_columns(markers.reported),
        "nearMisses": as_columns(markers.near_misses),
        "answers": as_columns(_answers(content)),
        "requested": as_columns(_requested_evidence(content)),
        "colours": {column: list(names.items()) for column, names in content.colours.items()},
        "ramp": {"colours": colours.RAMP, "step": colours.LEVEL_STEP, "label": colours.EXPRESSION_LABEL},
        "unmeasuredColour": colours.UNMEASURED,
        "comparisons": markers.comparison_titles,
        "designs": as_columns(
            markers.comparisons[["scope", "comparison", "paired", "confounded", "reference_patients"]]
        ),
        "rules": {"twofold": TWOFOLD, "clearRise": AGREEING},
        "tissueOfOrigin": TISSUE_OF_ORIGIN,
        "tiers": TIER_MEANINGS,
        "fates": wording.FATE_TITLES,
        "namespaces": wording.NAMESPACES,
        "geneLists": wording.GENE_LISTS,
        "termFdr": content.term_fdr,
        "minCells": content.results.provenance["settings"]["markers"]["min_cells"],
    }


def _spot_scopes(content: Content) -> list[str]:
    cells = content.results.cohort.cells
    cancers = list(cells["cancer"][cells["unit"] == SPOTS].unique())
    return [PAN_CANCER, *cancers] if cancers else []


def _answers(content: Content) -> pd.DataFrame:
    """For the cards: the questions in whose tables a gene stands."""
    answers, keys = content.results.questions, ["question", "scope", "gene"]
    shown = (
        answers.genes.merge(answers.levels[keys].drop_duplicates().astype(object), on=keys)
        if len(answers.levels)
        else answers.genes.head(0)
    )
    return shown.filter([*keys, "rank", "tier", "tier_reason", "log2fc", "fdr"])


def _requested_evidence(content: Content) -> pd.DataFrame:
    markers = content.results.markers
    rows = markers.evidence[markers.evidence["gene"].isin(content.requested)]
    called = markers.scopes["malignant_called"]
    summaries = [summary(row, is_sorted=called[row["scope"]]) for row in rows.to_dict("records")]
    return (
        rows.assign(summary=summaries)
        .astype({"gene": str})
        .join(rows_for(gene_context(), content.requested), on="gene")
    )


def _cells(content: Content) -> dict[str, Any]:
    cells = content.cells
    return as_columns(cells[list(content.colours)]) | {
        "x": as_whole(1000 * cells["x"].to_numpy()),
        "y": as_whole(1000 * cells["y"].to_numpy()),
        "entropy": cells["entropy"].astype(float).round(2).tolist(),
    }


def _effects(content: Content) -> dict[str, Any]:
    evidence, groups = content.results.markers.evidence, content.results.profiles.by_cell_type.groups
    comparisons = content.results.markers.comparison_titles
    by_comparison = [f"{key}_{figure}" for key in comparisons for figure in _COMPARISON_FIGURES]
    effects = evidence.loc[
        evidence["gene"].isin(content.genes), [*_EFFECT_COLUMNS, "tier_reason", *by_comparison]
    ]
    go, keys = content.results.enrichment.go, ["gene_list", "namespace", "go_id"]
    best = content.terms.query("significant and direction == 'enriched'")
    best = best.groupby(["scope", "gene_list", "namespace"], observed=True).head(_TERMS_COMPARED)
    elsewhere = go[go["direction"] == "enriched"].merge(best[keys].drop_duplicates())
    return {
        "effects": as_columns(effects.round({name: 3 for name in effects if "log2fc" in name})),
        "levels": _malignant_levels(content),
        "bestTerms": as_columns(best[["scope", *keys, "term"]]),
        "termTests": as_columns(elsewhere[["scope", *keys, "fold", "fdr", "genes"]]),
        "composition": as_columns(groups[groups["tissue"] == TUMOUR]),
    }


def _malignant_levels(content: Content) -> dict[str, list[float | None]]:
    """By cancer, the log2 level of each mapped gene in its malignant cells."""
    profile = content.results.profiles.by_cell_type
    is_malignant = (profile.groups["tissue"] == TUMOUR) & (profile.groups["cell_type"] == MALIGNANT)
    means = profile.mean[is_malignant.to_numpy()][:, content.profile_columns(list(content.genes))]
    cancers = profile.groups.loc[is_malignant, "cancer"].tolist()
    return as_columns(pd.DataFrame(np.log2(means.T + PSEUDOCOUNT, dtype=float).round(2), columns=cancers))


def _cards(content: Content) -> dict[str, Any]:
    profiles, genes = content.results.profiles, content.genes
    patients = profiles.by_patient.groups
    shown = thin(patients[["cancer", "tissue"]], _MAX_PATIENT_VALUES // max(len(genes), 1))
    tissues = rows_for(tissue_expression(), genes)
    columns = content.profile_columns(list(genes))
    return {
        "cellTypes": _profile(profiles.by_cell_type, slice(None), columns)
        | {"percent": as_whole(100 * profiles.by_cell_type.detected[:, columns].T)},
        "patients": _profile(profiles.by_patient, shown, columns) | {"total": len(patients)},
        "tissues": {
            "names": list(tissues.columns),
            "vital": VITAL_TISSUES,
            "tenths": as_whole(10 * tissues.to_numpy(float)),
        },
        "terms": as_columns(content.results.enrichment.gene_terms.reindex(genes)),
        "bands": rows_for(gene_table()[["band"]], genes)["band"].tolist(),
    }


def _profile(profile: Profile, rows: np.ndarray | slice, columns: np.ndarray) -> dict[str, Any]:
    means = np.log1p(profile.mean[:, columns][rows]).T
    return {"groups": as_columns(profile.groups.iloc[rows]), "hundredths": as_whole(100 * means)}
