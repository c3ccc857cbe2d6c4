"""The dot plot that lets a reader check each cluster's name: lineage markers by cluster."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pancan.report.colours import FAINT, MUTED, RAMP, expression_levels
from pancan.report.figures.keys import BAR_HEIGHT, NOT_MEASURED, expression_bar, mark_gaps
from pancan.report.figures.lettering import SMALL, shorten, text_width
from pancan.report.figures.sheet import LINE, UPRIGHT, WIDTH, label_columns, label_rows, lay_out, new_figure

_KEY_PERCENTS = (10, 50, 100)


def lineage_dots(dots: pd.DataFrame, names: Mapping[str, str]) -> Figure:
    """`dots` are rows of the saved lineage markers; `names` are by cluster, from top to bottom."""
    clusters = pd.Index(names)
    genes = dots.drop_duplicates("gene").reset_index(drop=True)
    labels = [shorten(name, 2.3) for name in names.values()]
    room = WIDTH - 0.2 - max(map(text_width, labels))
    column_points = 72 * room / len(genes)

    figure = new_figure("Lineage markers in each cluster", LINE * len(clusters) + BAR_HEIGHT + 1.6)
    axes = figure.subplots()
    axes.set_frame_on(False)
    label_rows(axes, labels)
    label_columns(axes, list(genes["gene"]), min(SMALL, 0.85 * column_points))
    spans = genes.reset_index().groupby("lineage", sort=False)["index"].agg(["min", "max", "mean"])
    for _, span in spans[::2].iterrows():
        axes.axvspan(span["min"] - 0.5, span["max"] + 0.5, color=FAINT, linewidth=0, zorder=0)
    for lineage, middle in spans["mean"].items():
        label = f" {shorten(lineage, 1.1, SMALL)}"
        axes.text(middle, -0.5, label, size=min(SMALL, 0.85 * column_points), color=MUTED, **UPRIGHT)

    dots = dots.dropna()
    columns, rows = pd.Index(genes["gene"]).get_indexer(dots["gene"]), clusters.get_indexer(dots["cluster"])
    widest = 0.9 * min(column_points, 72 * LINE)
    colours = np.array(RAMP)[expression_levels(dots["level"].to_numpy())]
    axes.scatter(columns, rows, widest**2 * dots["percent"] / 100, colours, linewidths=0, rasterized=True)
    unmeasured = np.ones((len(clusters), len(genes)), bool)
    unmeasured[rows, columns] = False
    sizes = [
        Line2D(
            [],
            [],
            ls="none",
            marker="o",
            mew=0,
            color=MUTED,
            ms=widest * np.sqrt(percent / 100),
            label=f"{percent}% of cells",
        )
        for percent in _KEY_PERCENTS
    ]
    expression_bar(axes, [*sizes, *mark_gaps(axes, {NOT_MEASURED: unmeasured})], room=room)
    return lay_out(figure)
