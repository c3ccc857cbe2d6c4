"""What a reviewer asks about a gene. Shown beside the evidence; none of it feeds a score."""

from functools import cache

import pandas as pd

from pancan.reference.normal import VITAL_TISSUES, tissue_expression
from pancan.reference.tables import read_parquet


@cache
def gene_context() -> pd.DataFrame:
    """Indexed like `gene_table()`: flags `surface`, `secreted` and `cell_cycle`, `therapies` in words, and
    the vital tissue with the highest expression (`vital_tissue`, `vital_ntpm`; "" and NaN where unknown,
    "none" where no vital tissue expresses the gene).
    """
    context = read_parquet("context")
    vital = tissue_expression()[list(VITAL_TISSUES)]
    highest = vital.max(axis=1)
    tissue = vital.idxmax(axis=1).where(highest > 0, "none")
    return context.assign(vital_tissue=tissue.reindex(context.index, fill_value=""), vital_ntpm=highest)
