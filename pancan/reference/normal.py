"""Expression in healthy tissue, from the Human Protein Atlas. Values are nTPM; NaN means unknown."""

from functools import cache

import pandas as pd

from pancan.reference.tables import read_parquet

# Where harm from a therapy aimed at a gene's product would be hardest to survive.
VITAL_TISSUES = (
    "heart muscle",
    "lung",
    "liver",
    "kidney",
    "pancreas",
    "bone marrow",
    "colon",
    "small intestine",
    "cerebral cortex",
    "cerebellum",
    "midbrain",
    "spinal cord",
)


@cache
def tissue_expression() -> pd.DataFrame:
    """Genes x 50 tissues, measured in bulk."""
    return read_parquet("hpa_tissues")


@cache
def cell_type_expression() -> pd.DataFrame:
    """Genes x 81 cell types, pooled from single cells."""
    return read_parquet("hpa_cell_types")
