"""Names and number formats that the page, the figures and the workbook share."""

import pandas as pd

from pancan.core.wording import in_words
from pancan.markers.claims import TISSUE_OF_ORIGIN

NAMESPACES = {"MF": "Molecular function", "CC": "Cellular component", "BP": "Biological process"}
FUNNEL = {
    "measured": "Measured",
    "detected": "Detected",
    "top": "Most expressed",
    "after_exclusions": "Left after exclusions",
    "after_known": "Left without known genes",
    "candidates": "Candidates",
}
FATE_TITLES = {
    "candidate": "Candidate",
    "known": "Known cancer gene",
    "excluded": "Excluded",
    "not_selected": "Not selected",
    "below_top": "Not among the most expressed",
}
GENE_LISTS = {"top_expressed": "Most expressed genes", "candidates": "Candidates"}
MAX_CLUSTERS = 48  # that a figure names
PAN_CANCER_FIGURES = (
    "Pan-cancer changes are means over the cancers, and counts are sums, so a study of two cancers counts "
    "twice. The pan-cancer FDR is for a more than twofold rise in half of the cancers and in at least two; "
    "there is none where fewer could test the gene."
)
RESEARCH_USE = "For research use only. Not for diagnosis or treatment decisions."


def counted_rows(cells: pd.DataFrame) -> str:
    """As in "9,000 cells and 3,106 spots"."""
    return in_words([f"{count:,} {unit}" for unit, count in cells["unit"].value_counts().items() if count])


def is_flagged(flags: str | None) -> bool:
    """A gene that the normal cells of origin have too is still the tumour's own: a note, and no flag."""
    return any(flag and not flag.endswith(TISSUE_OF_ORIGIN) for flag in (flags or "").split("; "))
