"""Enriched GO terms of one scope: a column for each gene list, a block for each namespace."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from pancan.report.colours import GREY, MUTED
from pancan.report.figures.sheet import WIDTH, Sheet, shorten
from pancan.report.wording import NAMESPACES, list_title

_TERMS, _ROW, _TOP, _COLUMN = 5, 0.15, 0.3, 3.35
_BARS = {"MF": "#bfdff0", "CC": "#bfe6d8", "BP": "#f8dfae"}


def go_terms(terms: pd.DataFrame, gene_lists: list[str]) -> Sheet:
    """`terms` are the significant ones, best first."""
    best = (
        terms[terms["direction"] == "enriched"]
        .groupby(["gene_list", "namespace"], observed=True)
        .head(_TERMS)
    )
    counts = pd.crosstab(best["namespace"], best["gene_list"]).max(axis=1).reindex(list(NAMESPACES))
    heights = _ROW * (counts.fillna(1).clip(lower=1) + 1.5)
    tops = _TOP + heights.cumsum() - heights
    sheet = Sheet(_TOP + heights.sum() + 0.35)
    for place, name in enumerate(gene_lists):
        _column(sheet, 0.05 + place * WIDTH / 2, name, best[best["gene_list"] == name], tops)
    return sheet


def _column(sheet: Sheet, x: float, name: str, terms: pd.DataFrame, tops: pd.Series) -> None:
    sheet.title(x, 0.13, list_title(name))
    strength = -np.log10(terms["fdr"].clip(lower=1e-300))
    ticks = MaxNLocator(4, integer=True).tick_values(0, np.max(strength.to_numpy(), initial=2))
    scale = _COLUMN / ticks[-1]
    for namespace, title in NAMESPACES.items():
        top, shown = tops[namespace] + _ROW, terms[terms["namespace"] == namespace]
        sheet.text(x, top - _ROW / 2, f"{title} ({namespace})", weight="bold", color=MUTED)
        rows = top + _ROW * np.arange(len(shown))
        sheet.boxes(x, rows + 0.01, strength[shown.index] * scale, _ROW - 0.02, _BARS[namespace])
        labels = [
            f"{shorten(term.term, 54)}  ({term.overlap}, ×{term.fold:.1f})" for term in shown.itertuples()
        ]
        for row, label in enumerate(labels or ["No term is enriched"]):
            sheet.text(x + 0.03, top + (row + 0.5) * _ROW, label, **({} if labels else {"color": MUTED}))
    if len(terms):
        baseline = sheet.height - 0.35
        sheet.boxes(x, baseline, _COLUMN, 0.007, GREY)
        for tick in ticks:
            sheet.text(x + tick * scale, baseline + 0.09, f"{tick:g}", ha="center", color=MUTED)
        sheet.text(x + _COLUMN / 2, baseline + 0.23, "−log10 FDR", ha="center", color=MUTED)
