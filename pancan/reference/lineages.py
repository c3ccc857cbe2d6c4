"""Marker genes of the normal lineages found in tumours."""

from functools import cache

import pandas as pd

from pancan.reference.tables import read_tsv, split_field

IMMUNE, ENDOTHELIAL, STROMAL, PARENCHYMAL = "immune", "endothelial", "stromal", "parenchymal"


@cache
def lineage_table() -> pd.DataFrame:
    """By lineage: its `compartment`, and the list of its marker `genes`."""
    table = read_tsv("lineage_markers")
    return table.assign(genes=table["genes"].map(split_field))


def compartment_of(lineages: pd.Series) -> pd.Series:
    """Cells of no known lineage count as parenchymal: the organ's own cells, which cancers arise from."""
    known = lineage_table()["compartment"]
    return lineages.map(lambda lineage: known.get(lineage, PARENCHYMAL)).astype("category")
