"""The simulation's genes, their normal levels, and which of them are planted as markers or decoys."""

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.markers.result import CANDIDATE
from pancan.reference.filters import exclusions, known_genes
from pancan.reference.lineages import lineage_table
from pancan.reference.normal import cell_type_expression
from pancan.reference.settings import FilterSettings

GENES = 6000
# The atlas cell type that each cancer is grown from; the paper's five come first.
CANCERS = {
    "brain": "Astrocytes",
    "breast": "Breast glandular cells",
    "lung": "Alveolar cells type 2",
    "ovarian": "Secretory cells",
    "colorectal": "Distal enterocytes",
    "liver": "Hepatocytes",
    "kidney": "Collecting duct cells",
    "prostate": "Prostatic glandular cells",
    "pancreas": "Ductal cells",
    "stomach": "Gastric mucus-secreting cells",
    "melanoma": "Melanocytes",
    "head and neck": "Basal squamous epithelial cells",
    "oesophagus": "Squamous epithelial cells",
    "cervix": "Basal squamous epithelial cells",
    "uterus": "Glandular and luminal cells",
    "bile duct": "Cholangiocytes",
    "mesothelioma": "Mesothelial cells",
    "salivary gland": "Salivary duct cells",
    "small intestine": "Proximal enterocytes",
    "bladder": "Basal prostatic cells",
}
MICROENVIRONMENT = {
    "T cell": "T-cells",
    "macrophage": "Macrophages",
    "fibroblast": "Fibroblasts",
    "endothelial": "Endothelial cells",
}
_DECOYS_TO_FILTER = {
    "excluded": ["FOS", "RPL13", "ATPAF1", "ECHDC1"],
    "known": ["MYC", "ERBB2", "CCND1", "MDM2"],
}


def baseline_levels(cancers: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """Genes x cell types, per 10,000: the best expressed genes, lineage markers and some quiet ones."""
    atlas = cell_type_expression()[sorted({*MICROENVIRONMENT.values(), *(CANCERS[name] for name in cancers)})]
    levels = atlas / atlas.sum() * 10_000
    genes = {
        *np.log1p(levels).mean(axis=1).nlargest(GENES - 1000).index,
        *rng.choice(levels.index, 1000),
        *lineage_table()["genes"].explode(),
        *(gene for decoys in _DECOYS_TO_FILTER.values() for gene in decoys),
    }
    return levels[levels.index.isin(genes)].astype(float)


def plant(levels: pd.DataFrame, cancers: list[str], rng: np.random.Generator) -> pd.DataFrame:
    """`scope gene kind`. Only the kind `marker` should be found.

    Decoys: `excluded` and `known` genes are raised like markers; `one patient` genes in one tumour only;
    `batch` genes in every cell of some studies; `tissue` genes are high in the normal cell of origin too.
    """
    filters = FilterSettings()
    listed = [*exclusions(filters).index, *known_genes(filters).index, *lineage_table()["genes"].explode()]
    free = levels.drop(index=listed, errors="ignore")
    pool = iter(rng.permutation(free.index[free.max(axis=1).between(0.05, 1.5)]))
    rows = [(PAN_CANCER, gene, kind) for kind, genes in _DECOYS_TO_FILTER.items() for gene in genes]
    rows += [(PAN_CANCER, next(pool), "marker") for _ in range(12)]
    for cancer in cancers:
        for kind, count in (("marker", 15), ("one patient", 5), ("batch", 5)):
            rows += [(cancer, next(pool), kind) for _ in range(count)]
        specificity = free[CANCERS[cancer]] / (1 + free[list(MICROENVIRONMENT.values())].max(axis=1))
        rows += [(cancer, gene, "tissue") for gene in specificity.nlargest(5).index]
    return pd.DataFrame(rows, columns=["scope", "gene", "kind"])


def recovery(reported: pd.DataFrame, truth: pd.DataFrame) -> dict[str, float]:
    """The shares of planted markers found, and found strong, and of strong candidates that are false."""
    markers = truth[truth["kind"] == "marker"]
    everywhere = markers.loc[markers["scope"] == PAN_CANCER, "gene"]
    planted = set(zip(markers["scope"], markers["gene"], strict=True))
    planted |= {(scope, gene) for scope in markers["scope"].unique() for gene in everywhere}
    candidates = reported[reported["fate"] == CANDIDATE].set_index(["scope", "gene"])
    strong = set(candidates.index[candidates["tier"] == "strong"])
    return {
        "found": len(planted.intersection(candidates.index)) / len(planted),
        "found_strong": len(planted & strong) / len(planted),
        "false_among_strong": len(strong - planted) / max(len(strong), 1),
    }
