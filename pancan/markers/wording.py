"""The evidence, the limits of a cohort and the method, in plain sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.markers import breadth
from pancan.markers.design import Design
from pancan.markers.result import ATLAS, COMPARISONS, NORMAL_TISSUE, OTHER_CANCERS, OTHER_CELLS
from pancan.markers.score import CEILING, SCORED
from pancan.markers.settings import MarkerSettings
from pancan.markers.sides import PSEUDOCOUNT, Cancer
from pancan.markers.statistics import MIN_PATIENTS


def counted(number: float, noun: str) -> str:
    return f"{number:.0f} {noun}{'' if number == 1 else 's'}"


def fold(log2fc: float) -> str:
    return f"{2 ** abs(log2fc):.1f}-fold {'above' if log2fc >= 0 else 'below'}"


def summary(row: Mapping[str, Any], *, is_sorted: bool) -> str:
    """One row of the evidence table as a sentence."""
    changes = [
        f"{fold(row[f'{key}_log2fc'])} {COMPARISONS[key]}" for key in SCORED if pd.notna(row[f"{key}_log2fc"])
    ]
    if not changes:
        return "No comparison with normal cells was possible."
    if row["scope"] == PAN_CANCER:
        lead = f"Raised in {counted(row['cancers_raised'], 'cancer')}; averaged over all, it is"
    else:
        lead = f"In {'malignant' if is_sorted else 'uncalled tumour'} cells it is"
    test = f"FDR {row['fdr']:.2g}" if pd.notna(row["fdr"]) else "too few for a test"
    support = (
        f"{row['patients_agreeing']:.0f} of {counted(row['patients_tested'], 'patient')} show a rise ({test})"
    )
    return f"{lead} {_listed(changes)}; {support}."


def design_note(key: str, design: Design | None) -> str:
    if design is None:
        return "Not available in this cohort."
    if key == ATLAS:
        return "One profile from other studies: descriptive. It can veto a gene, but cannot establish one."
    test = "Paired by patient." if design.paired else "Compared within studies."
    if design.confounded:
        test = "The two sides come from different studies or platforms, so its claims drop a tier."
    return test if design.blocks is not None else f"{test} Under {MIN_PATIENTS} patients a side: no p-values."


def limits(cancers: list[Cancer]) -> list[str]:
    """What this cohort cannot show."""
    affected: dict[str, list[str]] = {}
    for cancer in cancers:
        for limit in _limits_of(cancer):
            affected.setdefault(limit, []).append(cancer.name)
    alone = (
        ["With one cancer, nothing can be called pan-cancer or cancer-specific."] if len(cancers) == 1 else []
    )
    return [
        *alone,
        *(limit.format(_listed(names)) for limit, names in affected.items()),
        "All figures are RNA levels. They do not show that a protein is made, or that a tumour depends on it.",
    ]


def _limits_of(cancer: Cancer) -> Iterator[str]:
    designs = cancer.designs
    if not cancer.sorted:
        yield "In {}, malignant cells could not be told apart, so uncalled tumour cells stand in and all evidence is weak."
    if not any(designs[key].blocks is not None for key in (OTHER_CELLS, NORMAL_TISSUE) if key in designs):
        yield "In {}, too few patients have both malignant and normal cells to compare: figures describe, and have no p-value."
    if OTHER_CELLS not in designs:
        yield "In {}, the tumours hold too few normal cells to show which cells express a gene."
    if NORMAL_TISSUE not in designs and ATLAS not in designs:
        yield "For {}, there is no normal tissue and no matching atlas organ (see `organ` in the manifest), so no gene can be called tumour-specific."
    elif NORMAL_TISSUE not in designs:
        yield "For {}, the cohort has no normal tissue; the normal reference is an atlas from other studies."
    elif designs[NORMAL_TISSUE].confounded:
        yield "In {}, tumour and normal tissue come from different studies or platforms, so claims that rest on them drop a tier."
    if ATLAS not in designs and NORMAL_TISSUE in designs:
        yield "For {}, no atlas organ matches (see `organ` in the manifest), so that comparison is left out."
    if OTHER_CANCERS in designs and designs[OTHER_CANCERS].confounded:
        yield "For {}, differences from the other cancers cannot be separated from study or platform, so those claims drop a tier."


def description(settings: MarkerSettings, recurrence: int) -> str:
    rules = {
        "evidence": f"Genes were scored by their log2 fold changes (capped at {CEILING:g} in each patient) over "
        "other cells, normal tissue and the atlas, halfway between the mean and the smallest of these; "
        f"pan-cancer candidates had to be raised in at least {recurrence} cancers.",
        "paper": f"Pan-cancer genes had to be detected in {breadth.EXPRESSED_SHARE:.0%} of the cells of every cancer "
        f"and of {breadth.BROAD_SHARE:.0%} of the clusters; cancer-specific genes had to be twofold above every other cancer.",
    }
    return (
        "Lineages were named from marker genes. Where no calls were supplied, malignant cells were called from "
        "copy-number patterns, lineage and patient specificity. Likely doublets were left out. "
        f"The {settings.top_genes} most expressed genes of tumour tissue were taken, with equal weight for "
        "patients, studies and cancers; excluded and known cancer genes were set aside. "
        f"Pseudobulks of at least {settings.min_cells} cells (log2 of the level per 10,000 plus {PSEUDOCOUNT}) were "
        "compared by moderated t-tests (limma-trend, in edgePython), paired by patient or blocked by study where "
        f"possible, with Benjamini-Hochberg control at {settings.fdr:g}. {rules[settings.rule]} "
        f"Up to {settings.candidates} candidates were kept in each scope. Stability comes from {settings.resamples} "
        f"resamples of the patients, and the null from {settings.shuffles} shuffles of their labels."
    )


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
