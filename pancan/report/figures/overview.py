"""The cohort's quality, the funnel of genes, and the overlap between the cancers' candidates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pancan.report.colours import ACCENT, FAINT, GREY, INK, MUTED
from pancan.report.figures.keys import NOT_MEASURED
from pancan.report.figures.lettering import SMALL, shorten
from pancan.report.figures.sheet import label_rows, lay_out, new_figure
from pancan.report.wording import FUNNEL

_MAX_INTERSECTIONS, _ROW = 28, 0.16
_SET_ASIDE = {
    "detected": "seen in no cell",
    "top": "less expressed",
    "after_exclusions": "on an exclusion list",
    "after_known": "known cancer genes",
    "candidates": "not selected",
}


def quality(quantiles: Mapping[str, np.ndarray], colours: Mapping[str, str]) -> Figure:
    """Boxes and whiskers. Each measure has a row of five `quantiles` for each name in `colours`."""
    rows, shades = np.arange(len(colours)), list(colours.values())
    figure = new_figure("The cells that passed quality control", 0.45 + _ROW * len(rows))
    titles = {"genes_detected": "Genes detected per cell", "mito_share": "Mitochondrial share, %"}
    for axes, (column, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        low, first, median, third, high = quantiles[column].T
        axes.hlines(rows, low, high, shades, linewidth=0.7)
        axes.hlines(rows, first, third, shades, linewidth=6)
        axes.plot(median, rows, "o", color="white", markeredgecolor=INK, markersize=3, markeredgewidth=0.5)
        for row in rows[np.isnan(median)]:
            axes.text(0, row, f"  {NOT_MEASURED}", va="center", color=MUTED, size=SMALL)
        axes.set(title=title, xlim=(0, max(axes.get_xlim()[1], 1)), yticks=[], ylim=(len(rows) - 0.5, -0.5))
        axes.locator_params("x", nbins=5)
    label_rows(figure.axes[0], [shorten(name, 1.8) for name in colours])
    return lay_out(figure)


def funnel(scope: str, left: pd.Series) -> Figure:
    """`left` has the number of genes after each step."""
    set_aside = -left.diff()
    figure = new_figure(f"From all genes to candidates: {scope}", 0.2 + 0.24 * len(left))
    bars, notes = figure.subplots(1, 2, width_ratios=[5, 2])
    drawn = bars.barh(range(len(left)), left, 0.75, color=[GREY] * (len(left) - 1) + [ACCENT])
    bars.bar_label(drawn, [f"{count:,}" for count in left], padding=3)
    label_rows(bars, list(FUNNEL.values()))
    bars.set(title="Genes left", xticks=[], xlim=(0, 1.12 * left.max()), frame_on=False)
    for row, step in enumerate(left.index[1:], start=1):
        notes.text(0, row, f"{_SET_ASIDE[step].capitalize()}: {set_aside[step]:,.0f}", va="center")
    notes.set(title="Set aside at this step", ylim=bars.get_ylim())
    notes.set_axis_off()
    return lay_out(figure)


def _intersections(candidates: Mapping[str, list[str]]) -> pd.Series:
    """How many genes are candidates in exactly each set of cancers, largest first."""
    cancers_of: dict[str, tuple[str, ...]] = {}
    for cancer, genes in candidates.items():
        for gene in genes:
            cancers_of[gene] = (*cancers_of.get(gene, ()), cancer)
    return pd.Series(list(cancers_of.values()), dtype=object).value_counts()


def upset(candidates: Mapping[str, list[str]], colours: Mapping[str, str]) -> Figure:
    """Both are by cancer."""
    sizes = _intersections(candidates)
    title = "Candidates found in exactly these cancers"
    if len(sizes) > _MAX_INTERSECTIONS:
        title += f": the {_MAX_INTERSECTIONS} largest of {len(sizes)} sets"
    sizes, cancers = sizes.head(_MAX_INTERSECTIONS), list(candidates)
    heights = [1.3, _ROW * len(cancers)]
    figure = new_figure(title, sum(heights) + 0.15)
    bars, dots = figure.subplots(2, height_ratios=heights)
    fills = [colours[members[0]] if len(members) == 1 else MUTED for members in sizes.index]
    bars.bar_label(bars.bar(range(len(sizes)), sizes, 0.76, color=fills), size=SMALL, padding=1)
    bars.set(yticks=[], ylim=(0, 1.12 * sizes.max()))

    member = np.array([[cancer in members for cancer in cancers] for members in sizes.index])
    rows, columns = np.meshgrid(range(len(cancers)), range(len(sizes)))
    dots.plot(columns[~member], rows[~member], "o", color=FAINT, markersize=5, zorder=0)
    spans = np.ma.array(rows, mask=~member)
    dots.vlines(columns[:, 0], spans.min(axis=1), spans.max(axis=1), MUTED, linewidth=0.9, zorder=1)
    dots.scatter(columns[member], rows[member], 26, [colours[cancers[row]] for row in rows[member]], lw=0)
    label_rows(dots, [f"{shorten(cancer, 1.4)} ({len(candidates[cancer])})" for cancer in cancers])
    for axes in (bars, dots):  # a few bars stay narrow
        axes.set(xlim=(-0.5, max(len(sizes), _MAX_INTERSECTIONS / 2) - 0.5), xticks=[], frame_on=False)
    return lay_out(figure)
