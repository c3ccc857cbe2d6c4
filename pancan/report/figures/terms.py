"""Enriched GO terms of one scope: a column for each gene list, a block for each namespace."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from pancan.report.colours import GREY, INK, MUTED
from pancan.report.figures.sheet import WIDTH, Sheet, shorten
from pancan.report.wording import GENE_LISTS, NAMESPACES

Term = dict[str, Any]
_TERMS, _NEAREST, _ROW, _TOP, _COLUMN, _FOOT = 5, 2, 0.15, 0.28, 3.35, 0.35
_BARS = {"MF": "#bfdff0", "CC": "#bfe6d8", "BP": "#f8dfae"}


def go_terms(terms: pd.DataFrame) -> Sheet:
    """`terms` come best first."""
    blocks: dict[tuple[str, str], list[Term]] = defaultdict(list)
    for term in terms[terms["direction"] == "enriched"].to_dict("records"):
        blocks[term["gene_list"], term["namespace"]].append(term)
    lines = {(name, space): _lines(blocks[name, space]) for name in GENE_LISTS for space in NAMESPACES}
    heights = [_ROW * (1.5 + max(len(lines[name, space]) for name in GENE_LISTS)) for space in NAMESPACES]
    tops = _TOP + np.cumsum([0, *heights])
    sheet = Sheet(tops[-1] + _FOOT)
    for place, (name, title) in enumerate(GENE_LISTS.items()):
        x = 0.05 + place * WIDTH / 2
        sheet.title(x, 0.13, title)
        scale = _axis(sheet, x, max(length for space in NAMESPACES for _, length in lines[name, space]))
        for top, (space, heading) in zip(tops, NAMESPACES.items(), strict=False):
            sheet.text(x, top + _ROW / 2, f"{heading} ({space})", weight="bold", color=MUTED)
            for row, (label, length) in enumerate(lines[name, space], start=1):
                sheet.text(x + 0.03, top + (row + 0.5) * _ROW, label, color=INK if length else MUTED)
            lengths = np.array([length for _, length in lines[name, space]])
            rows = top + _ROW * np.arange(1, len(lengths) + 1)
            sheet.boxes(x, rows + 0.01, lengths * scale, _ROW - 0.02, _BARS[space])
    return sheet


def _lines(terms: list[Term]) -> list[tuple[str, float]]:
    """Labels with the length of their bars. Only a significant term gets a bar."""
    significant = [
        (
            f"{shorten(term['term'], 52)} ({term['overlap']}, ×{term['fold']:.1f})",
            -np.log10(term["fdr"] + 1e-300),
        )
        for term in terms[:_TERMS]
        if term["significant"]
    ]
    nearest = [(f"{shorten(term['term'], 52)} (FDR {term['fdr']:.2f})", 0) for term in terms[:_NEAREST]]
    return significant or [("No term is significant." + " The nearest:" * bool(nearest), 0), *nearest]


def _axis(sheet: Sheet, x: float, longest: float) -> float:
    """Draws the scale under a column that has bars, and returns inches for each unit."""
    if not longest:
        return 0
    ticks = MaxNLocator(4, integer=True).tick_values(0, max(longest, 2))
    scale, baseline = _COLUMN / ticks[-1], sheet.height - _FOOT
    sheet.boxes(x, baseline, _COLUMN, 0.007, GREY)
    for tick in ticks:
        sheet.text(x + tick * scale, baseline + 0.09, f"{tick:g}", ha="center", color=MUTED)
    sheet.text(x + _COLUMN / 2, baseline + 0.23, "−log10 FDR", ha="center", color=MUTED)
    return scale
