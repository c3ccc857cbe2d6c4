"""What the marker stages hand on, and the words that their tables use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancan.contrast.profile import Profile

CANDIDATE, KNOWN, EXCLUDED, NOT_SELECTED, BELOW_TOP = FATES = (
    "candidate",
    "known",
    "excluded",
    "not_selected",
    "below_top",
)
OTHER_CELLS, NORMAL_TISSUE, OTHER_CANCERS = "other_cells", "normal_tissue", "other_cancers"
ATLAS, ATLAS_TISSUE = ATLASES = ("atlas", "atlas_tissue")
NORMAL_REFERENCES = (NORMAL_TISSUE, *ATLASES)
WITHIN_COHORT = (OTHER_CELLS, NORMAL_TISSUE)
AGAINST_NORMAL = (OTHER_CELLS, *NORMAL_REFERENCES)
COMPARISONS = {
    OTHER_CELLS: "other cells of the same tumours",
    NORMAL_TISSUE: "normal tissue in the cohort",
    ATLAS: "matching normal cells of the atlas",
    ATLAS_TISSUE: "the normal organ in the atlas",
    OTHER_CANCERS: "the other cancers",
}


@dataclass(frozen=True)
class ClusterGuide:
    """A `cluster` here is the label of a cluster, such as 3, or of a subcluster, such as 3a.

    names: by label. `parent` is a subcluster's cluster, and empty for a cluster.
    markers: each one's best genes, as in tables/cluster_markers.tsv.
    lineage_markers: `cluster lineage gene level percent`, where a level is ln(1 + value per 10,000).
    """

    names: pd.DataFrame
    markers: pd.DataFrame
    lineage_markers: pd.DataFrame


@dataclass(frozen=True)
class Profiles:
    """All that the marker work needs to know of the cells. `genes` are those that any dataset measured.

    by_population: `cancer study platform patient tissue malignant compartment`; every comparison is made
        from these. The compartment is empty for spots, and for a tumour's normal cells.
    by_patient: the same, without compartments.
    by_cancer: `cancer`; tumour tissue, patients and studies weighted equally.
    by_cluster: `cluster`; tumour tissue.
    by_cell_type: `cancer tissue cell_type`, where the type is `malignant` or else the lineage.
    """

    genes: list[str]
    by_population: Profile
    by_patient: Profile
    by_cancer: Profile
    by_cluster: Profile
    by_cell_type: Profile
    clusters: ClusterGuide


@dataclass(frozen=True)
class Trials:
    """The cohort judged again, with its patients resampled or with one patient or study left out.

    table: `scope without`, the latter empty for a resample.
    scores, ranks: its rows x `genes`. A gene that would not qualify scores 0; ranks are by expression.
    """

    table: pd.DataFrame
    genes: list[str]
    scores: np.ndarray
    ranks: np.ndarray


@dataclass(frozen=True)
class Evidence:
    """What `Markers` holds before any gene list is applied, scope by scope and in order of expression.

    expression: `scope gene expression expression_rank`, for the measured genes.
    claims: the headline, score, tier and cautions of each detected gene, and its `shortfall`, if any.
    contrasts: `scope comparison gene` and the figures of that comparison; indexed by the row of `claims`.
    """

    expression: pd.DataFrame
    claims: pd.DataFrame
    contrasts: pd.DataFrame
    trials: Trials
    scopes: pd.DataFrame
    comparisons: pd.DataFrame
    limits: list[str]


@dataclass(frozen=True)
class Markers:
    """Every gene's fate, and the evidence behind it. A scope is `pan-cancer` or a cancer's name.

    docs/tables.md explains the columns, and pancan/runs/format/markers.yaml lists them.

    genes: the fate of every measured gene in every scope.
    evidence: one row for each scope and detected gene.
    reported: the rows of `evidence` for candidates and for known genes in the top, by scope and rank, with
        what is known of each gene.
    near_misses: the same for genes that only the size of the top or an exclusion list keeps out.
    scopes: indexed by scope, pan-cancer first; its patients and cells, and the funnel of its genes.
    comparisons: each comparison's design, and the genes that pass with true and with shuffled labels.
    paper: how the paper's candidates fare; empty unless the paper's rule was used.
    limits: what this cohort cannot show, in plain sentences.
    description: the method, written from the actual settings.
    """

    genes: pd.DataFrame
    evidence: pd.DataFrame
    reported: pd.DataFrame
    near_misses: pd.DataFrame
    scopes: pd.DataFrame
    comparisons: pd.DataFrame
    paper: pd.DataFrame
    limits: list[str]
    description: str

    @property
    def comparison_titles(self) -> dict[str, str]:
        """Of the comparisons that this run made, which an older run may have fewer of."""
        return comparison_titles(self.comparisons)


def comparison_titles(comparisons: pd.DataFrame) -> dict[str, str]:
    return {key: COMPARISONS.get(key, key) for key in comparisons["comparison"].unique()}
