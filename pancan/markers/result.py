"""What the marker stages hand on, and the words that their tables use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

CANDIDATE, KNOWN, EXCLUDED, NOT_SELECTED, BELOW_TOP = FATES = (
    "candidate",
    "known",
    "excluded",
    "not_selected",
    "below_top",
)
TIERS = ("weak", "moderate", "strong")
TIER_MEANINGS = {
    "strong": "Also significant with patients as replicates, and above normal tissue from the same study.",
    "moderate": "At least twofold above other cells of the cohort and above a normal reference, "
    "in two or more patients.",
    "weak": "Ranked by its score, but this cohort does not establish it.",
}
OTHER_CELLS, NORMAL_TISSUE, OTHER_CANCERS = "other_cells", "normal_tissue", "other_cancers"
ATLAS, ATLAS_TISSUE = ATLASES = ("atlas", "atlas_tissue")
NORMAL_REFERENCES = (NORMAL_TISSUE, *ATLASES)
AGAINST_NORMAL = (OTHER_CELLS, *NORMAL_REFERENCES)
COMPARISONS = {
    OTHER_CELLS: "other cells of the same tumours",
    NORMAL_TISSUE: "normal tissue in the cohort",
    ATLAS: "matching normal cells of the atlas",
    ATLAS_TISSUE: "the normal organ in the atlas",
    OTHER_CANCERS: "the other cancers",
}


@dataclass(frozen=True)
class Profile:
    """Expression in groups of cells: groups x `Profiles.genes`, NaN where a gene was not measured."""

    groups: pd.DataFrame  # the grouping columns, and `cells`
    mean: np.ndarray  # per 10,000, on the linear scale
    detected: np.ndarray  # share of cells


@dataclass(frozen=True)
class Profiles:
    """All that the marker work needs to know of the cells. `genes` are those that any dataset measured.

    by_cancer: `cancer`; tumour tissue, patients and studies weighted equally.
    by_cluster: `cluster`; tumour tissue.
    by_cell_type: `cancer tissue cell_type`, where the type is `malignant` or else the lineage.
    by_patient: `cancer study platform patient tissue malignant`.
    counterparts: `cancer study platform patient`; the cells of normal tissue that resemble the cancer's.
    """

    genes: list[str]
    by_cancer: Profile
    by_cluster: Profile
    by_cell_type: Profile
    by_patient: Profile
    counterparts: Profile


@dataclass(frozen=True)
class Evidence:
    """What `Markers` holds before any gene list is applied, scope by scope and in order of expression.

    expression: `scope gene expression expression_rank`, for the measured genes.
    figures: the columns of `Markers.evidence` and a `shortfall`, for the detected genes.
    resampled: scores; scopes x resamples of the patients x `tested` genes.
    """

    expression: pd.DataFrame
    figures: pd.DataFrame
    tested: list[str]
    resampled: np.ndarray
    scopes: pd.DataFrame
    comparisons: pd.DataFrame
    limits: list[str]


@dataclass(frozen=True)
class Markers:
    """Every gene's fate, and the evidence behind it. A scope is `pan-cancer` or a cancer's name.

    genes: `scope gene expression_rank fate reason expression`, for every measured gene in every scope.
    evidence: one row for each scope and detected gene.
        `scope gene fate expression_rank score tier`; `rank` among the scope's candidates, or among its
        known genes in the top, else missing; `overall_rank` among both together.
        Headline figures: `comparison` (a key of COMPARISONS) `log2fc log2fc_low log2fc_high p fdr`,
        `patients_tested patients_agreeing studies_tested studies_agreeing stability`.
        For each key K of COMPARISONS: `K_log2fc K_low K_high K_p K_fdr K_patients K_agreeing K_tier`.
        `malignant_percent other_percent` (cells detected), `main_cell_type`, `breadth` (share of clusters),
        `sharing` (`shared`, `partly shared`, `cancer-specific` or empty), `raised_in` (cancers),
        `cancers_raised`, `flags`, `design_note`.
    reported: the rows of `evidence` for candidates and for known genes in the top, by scope and rank,
        with `name summary role role_source surface secreted therapies cell_cycle vital_tissue vital_ntpm`.
    scopes: indexed by scope, pan-cancer first. `organ patients studies cells malignant_cells`;
        `replicated` (several patients to resample), `malignant_called` (no uncalled cells stand in); and the
        funnel: `measured detected top after_exclusions after_known candidates`.
    comparisons: `scope comparison patients reference_patients paired confounded tested note`, and the
        genes that pass, as observed and with labels shuffled: `passing null_mean null_max shuffles`.
    paper: `scope gene` and their `expression_rank fate reason` here, for the paper's candidates;
        empty unless the paper's rule was used.
    limits: what this cohort cannot show, in plain sentences.
    description: the method, written from the actual settings.
    """

    genes: pd.DataFrame
    evidence: pd.DataFrame
    reported: pd.DataFrame
    scopes: pd.DataFrame
    comparisons: pd.DataFrame
    paper: pd.DataFrame
    limits: list[str]
    description: str
