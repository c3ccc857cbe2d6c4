"""The cohort's quality, the funnel of genes, and the overlap between the cancers' candidates."""

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.report.colours import ACCENT, FAINT, GREY, INK, MUTED
from pancan.report.content import Content
from pancan.report.figures.sheet import LINE, WIDTH, Sheet, shorten
from pancan.report.wording import FUNNEL

_MAX_DATASETS, _MAX_INTERSECTIONS = 40, 32


def quality(content: Content) -> Sheet:
    """Boxes and whiskers by dataset, or by cancer where there are too many datasets to label."""
    cohort = content.results.cohort
    groups = cohort.cells.groupby(
        "dataset" if len(cohort.datasets) <= _MAX_DATASETS else "cancer", observed=True
    )
    cancers = groups["cancer"].first().astype(str).where(groups["cancer"].nunique() == 1)
    colours = [content.colours["cancer"].get(cancer, MUTED) for cancer in cancers]
    rows, step = np.arange(len(cancers)), 0.16
    sheet = Sheet(0.55 + step * len(rows))
    sheet.row_labels(1.4, 0.28, [shorten(name, 24) for name in cancers.index], step)
    panels = (("genes_detected", "Genes detected per cell", 1), ("mito_share", "Mitochondrial share, %", 100))
    for place, (column, title, factor) in enumerate(panels):
        x = 1.5 + 2.9 * place
        low, first, median, third, high = (
            factor * groups[column].quantile([0.05, 0.25, 0.5, 0.75, 0.95]).unstack().to_numpy(float).T
        )
        sheet.title(x, 0.13, title)
        axes = sheet.axes(x, 0.28, 2.6, step * len(rows), yticks=[], ylim=(len(rows) - 0.5, -0.5))
        axes.hlines(rows, low, high, colours, linewidth=0.7)
        axes.hlines(rows, first, third, colours, linewidth=6)
        axes.plot(median, rows, "o", color="white", markeredgecolor=INK, markersize=3, markeredgewidth=0.5)
        axes.set(xlim=(0, max(axes.get_xlim()[1], 1)))
    return sheet


def funnel(content: Content) -> Sheet:
    scope = PAN_CANCER if len(content.cancers) > 1 else content.cancers[0]
    counts = content.results.markers.scopes.loc[scope, list(FUNNEL)].to_numpy(float)
    step, left = 0.24, 1.9
    sheet = Sheet(0.35 + step * len(counts))
    sheet.title(left, 0.13, f"Genes at each step: {shorten(scope, 50)}")
    sheet.row_labels(left - 0.08, 0.28, list(FUNNEL.values()), step)
    widths = (WIDTH - left - 0.55) * counts / counts.max()
    tops = 0.28 + step * np.arange(len(counts))
    sheet.boxes(left, tops + 0.03, widths, step - 0.06, [GREY] * (len(counts) - 1) + [ACCENT])
    for top, width, count in zip(tops, widths, counts, strict=True):
        sheet.text(left + width + 0.05, top + step / 2, f"{count:,.0f}")
    return sheet


def intersections(content: Content) -> pd.Series:
    """How many genes are candidates in exactly each set of cancers, largest first."""
    cancers_of: dict[str, tuple[str, ...]] = {}
    for cancer in content.cancers:
        for gene in content.reported(cancer)["gene"]:
            cancers_of[gene] = (*cancers_of.get(gene, ()), cancer)
    return pd.Series(list(cancers_of.values()), dtype=object).value_counts()


def upset(content: Content, sizes: pd.Series) -> Sheet:
    sizes, cancers = sizes.head(_MAX_INTERSECTIONS), content.cancers
    left, floor, row = 1.75, 1.5, 1.2 * LINE
    step = min(0.4, (WIDTH - left) / len(sizes))
    sheet = Sheet(floor + 0.1 + row * len(cancers))
    sheet.title(left, 0.13, "Candidates found in exactly these cancers")
    labels = [f"{shorten(cancer, 22)} ({len(content.reported(cancer))})" for cancer in cancers]
    sheet.row_labels(left - 0.05, floor + 0.05, labels, row)
    colours = content.colours["cancer"]
    centres, heights = left + step * (np.arange(len(sizes)) + 0.5), 1.1 * sizes.to_numpy() / sizes.max()
    fills = [colours[members[0]] if len(members) == 1 else INK for members in sizes.index]
    sheet.boxes(centres - 0.38 * step, floor - heights, 0.76 * step, heights, fills)
    for centre, height, size in zip(centres, heights, sizes, strict=True):
        sheet.text(centre, floor - height - 0.06, str(size), ha="center", size=6)
    member = np.array([[cancer in members for cancer in cancers] for members in sizes.index])
    rows, columns = np.meshgrid(range(len(cancers)), range(len(sizes)))
    axes = sheet.axes(left, floor + 0.05, step * len(sizes), row * len(cancers))
    axes.set(xlim=(-0.5, len(sizes) - 0.5), ylim=(len(cancers) - 0.5, -0.5))
    axes.set_axis_off()
    axes.plot(columns[~member], rows[~member], "o", color=FAINT, markersize=5, zorder=0)
    spans = np.ma.array(rows, mask=~member)
    axes.vlines(columns[:, 0], spans.min(axis=1), spans.max(axis=1), INK, linewidth=0.9, zorder=1)
    axes.scatter(columns[member], rows[member], 26, [colours[cancers[row]] for row in rows[member]], lw=0)
    return sheet
