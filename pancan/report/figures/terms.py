"""Enriched GO terms of one scope: a column for each gene list, a block for each namespace."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from pancan.report.colours import FAINT, INK, MUTED
from pancan.report.figures.lettering import wrap
from pancan.report.figures.sheet import LINE, WIDTH, lay_out, new_figure
from pancan.report.wording import GENE_LISTS, NAMESPACES

_NEAREST = 2
_GAP, _FOOT = 0.25, 2.4  # in lines of text, which are the unit down the axes
_LABEL_WIDTH, _SMALLEST_FDR = WIDTH / 2 - 0.45, 1e-300
_BARS = {"MF": "#bfdff0", "CC": "#bfe6d8", "BP": "#f8dfae"}
_TICKS = {"1": 1, "0.05": 0.05, "1e-5": 1e-5, "1e-20": 1e-20, "1e-100": 1e-100, "≤1e-300": _SMALLEST_FDR}
# Labels are wrapped to lie within the axes, so the layout need not measure them.
_WITHIN: dict[str, Any] = {"va": "center_baseline", "in_layout": False}


@dataclass(frozen=True)
class _Row:
    lines: list[str]
    bar: float = 0

    @property
    def height(self) -> float:
        return len(self.lines) + _GAP


def go_terms(scope: str, terms: list[dict[str, Any]]) -> Figure:
    """`terms` are the enriched ones to show, best first."""
    found = defaultdict(list)
    for term in terms:
        found[term["gene_list"], term["namespace"]].append(term)
    blocks = {(name, space): _rows(found[name, space]) for name in GENE_LISTS for space in NAMESPACES}
    heights = [
        1.8 + max(sum(row.height for row in blocks[name, space]) for name in GENE_LISTS)
        for space in NAMESPACES
    ]
    tops = np.cumsum([0, *heights])
    figure = new_figure(f"Enriched GO terms: {scope}", LINE * (tops[-1] + _FOOT) + 0.25)
    for axes, (name, heading) in zip(figure.subplots(1, len(GENE_LISTS)), GENE_LISTS.items(), strict=True):
        for top, space in zip(tops, NAMESPACES, strict=False):
            _draw_block(axes, top, space, blocks[name, space])
        axes.set_title(heading)
        _draw_scale(axes, tops[-1])
    return lay_out(figure)


def bar_length(fdr: float) -> float:
    """One scale for every panel of every run. On plain −log10, 1e-300 would leave nothing of 0.01's bar."""
    return float(np.log1p(-np.log10(max(fdr, _SMALLEST_FDR))))


def _rows(terms: list[dict[str, Any]]) -> list[_Row]:
    """Only a significant term gets a bar. The spaces within brackets do not break."""
    significant = [
        _Row(
            wrap(f"{term['term']} ({term['overlap']},\xa0×{term['fold']:.1f})", _LABEL_WIDTH),
            bar_length(term["fdr"]),
        )
        for term in terms
        if term["significant"]
    ]
    nearest = [f"{term['term']} (FDR\xa0{term['fdr']:.2f})" for term in terms[:_NEAREST]]
    verdict = "No term is significant." + " The nearest:" * bool(nearest)
    return significant or [_Row(wrap(label, _LABEL_WIDTH)) for label in (verdict, *nearest)]


def _draw_block(axes: Axes, top: float, space: str, rows: list[_Row]) -> None:
    axes.text(0, top + 0.7, f"{NAMESPACES[space]} ({space})", weight="bold", color=MUTED, **_WITHIN)
    top += 1.4
    bars = []
    for row in rows:
        bottom = top + row.height - _GAP / 2
        bars.append([(0, top), (row.bar, top), (row.bar, bottom), (0, bottom)])
        for number, line in enumerate(row.lines):
            axes.text(0.04, top + number + 0.55, line, color=INK if row.bar else MUTED, **_WITHIN)
        top += row.height
    axes.add_collection(PolyCollection(bars, facecolors=_BARS[space], linewidths=0), autolim=False)


def _draw_scale(axes: Axes, floor: float) -> None:
    places = [bar_length(fdr) for fdr in _TICKS.values()]
    axes.vlines(places, 0, floor, FAINT, linewidth=0.8, zorder=0)
    for place, label in zip(places, _TICKS, strict=True):
        axes.text(place, floor + 0.6, label, ha="center", color=MUTED, **_WITHIN)
    axes.text(places[-1] / 2, floor + 1.8, "FDR", ha="center", color=MUTED, **_WITHIN)
    axes.set(xlim=(-0.05, 1.07 * places[-1]), ylim=(floor + _FOOT, 0))
    axes.set_axis_off()
