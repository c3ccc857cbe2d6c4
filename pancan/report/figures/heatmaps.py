"""The leading candidates of every scope, by cancer and by cluster."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from pancan.core.wording import counted
from pancan.report.colours import EXPRESSION_LABEL, MUTED, RAMP
from pancan.report.figures import keys
from pancan.report.figures.lettering import SMALL, shorten, text_width
from pancan.report.figures.sheet import LINE, label_columns, label_rows, lay_out, new_figure

_EFFECT_LIMIT, _SHADES = 4, 33
_LEVELS = LinearSegmentedColormap.from_list("levels", ["#faefe4", *RAMP[1:]])  # the maps' colours, from cream
_FEWEST_LINES = 4  # a flatter panel would squeeze its colour bar


def by_cancer(
    genes: pd.Series, means: pd.DataFrame, effects: pd.DataFrame, colours: Mapping[str, str]
) -> Figure:
    """`genes` has the scope that each gene leads. `means` and `effects` are genes x cancers."""
    labels = [shorten(cancer, 1.5) for cancer in means]
    figure, (left, right) = _gene_rows(
        "The leading candidates in each cancer", genes, colours, labels, panels=2
    )

    left.set_title("Mean in tumour tissue")
    _draw_means(left, means, room=2.5)
    right.set_title("Effect in the main comparison")
    ticks: dict[float, str] = {
        -_EFFECT_LIMIT: f"≤−{_EFFECT_LIMIT}",
        0: "0",
        _EFFECT_LIMIT: f"≥{_EFFECT_LIMIT}",
    }
    gaps = {
        keys.NOT_MEASURED: effects.isna() & means.isna(),
        keys.NOT_DETECTED: effects.isna() & (means == 0),
        keys.NO_COMPARISON: effects.isna() & (means > 0),
    }
    _draw(right, effects, colormaps["RdBu_r"], "log2 fold change", ticks, gaps, room=2.5)
    for axes in (left, right):
        _name_columns(axes, labels, [colours[cancer] for cancer in means], room=2.3)
    return lay_out(figure)


def by_cluster(
    genes: pd.Series,
    means: pd.DataFrame,
    cells: Sequence[int],
    left_out: int,
    colours: Mapping[str, Mapping[str, str]],
) -> Figure:
    """`means` is genes x clusters, which have so many `cells`."""
    labels = [f"{shorten(name, 2.3)} [{count:,}]" for name, count in zip(means, cells, strict=True)]
    figure, (axes,) = _gene_rows(
        "The leading candidates in each cluster", genes, colours["cancer"], labels, panels=1
    )

    title = "Mean in tumour tissue [cells]"
    if left_out:
        title += f". Left out: {counted(left_out, 'cluster')} with fewer cells there"
    axes.set_title(title)
    _draw_means(axes, means, room=5.5)
    _name_columns(axes, labels, [colours["cluster"][name] for name in means], room=4.9)
    return lay_out(figure)


def _gene_rows(
    title: str, genes: pd.Series, colours: Mapping[str, str], columns: Sequence[str], panels: int
) -> tuple[Figure, list[Axes]]:
    """Panels with a row for each gene, and beside them the scope that each gene leads."""
    foot = keys.BAR_HEIGHT + max(map(text_width, columns))
    figure = new_figure(title, LINE * (max(len(genes), _FEWEST_LINES) + 3) + foot)
    scopes, *heatmaps = figure.subplots(1, panels + 1, width_ratios=[1, *[120 / panels] * panels])
    label_rows(heatmaps[0], [shorten(gene, 0.85) for gene in genes.index])
    for axes in heatmaps:  # with room for the columns' colours
        axes.set(yticks=[], ylim=(len(genes) + 0.1, -0.5), frame_on=False)

    rows = pd.Series(range(len(genes))).groupby(genes.to_numpy(), sort=False).agg(["min", "max", "mean"])
    shades = [colours.get(scope, MUTED) for scope in rows.index]
    scopes.vlines([0] * len(rows), rows["min"] - 0.4, rows["max"] + 0.4, shades, linewidth=3)
    scopes.set_yticks(rows["mean"], [shorten(scope, 0.9) for scope in rows.index])
    scopes.set(xticks=[], ylim=heatmaps[0].get_ylim(), frame_on=False)
    scopes.tick_params(left=False, pad=1)
    return figure, heatmaps


def _draw_means(axes: Axes, means: pd.DataFrame, room: float) -> None:
    top = max(np.ceil(np.nanquantile(means, 0.98)), 1)
    ticks = {0: "0", top / 2: f"{top / 2:g}", top: f"≥{top:g}"}
    _draw(axes, means, _LEVELS, EXPRESSION_LABEL, ticks, {keys.NOT_MEASURED: means.isna()}, room)


def _draw(
    axes: Axes,
    table: pd.DataFrame,
    palette: Colormap,
    label: str,
    ticks: Mapping[float, str],
    gaps: Mapping[str, pd.DataFrame],
    room: float,
) -> None:
    """The colours end at the outer `ticks`."""
    colours, limits = palette.resampled(_SHADES), Normalize(min(ticks), max(ticks))
    down, across = (np.arange(count + 1) - 0.5 for count in table.shape)
    scale = axes.imshow(table.to_numpy(float), colours, limits, aspect="auto", interpolation="nearest")
    axes.hlines(down, across[0], across[-1], "white", linewidth=0.4)
    axes.vlines(across, down[0], down[-1], "white", linewidth=0.4)
    marks = keys.mark_gaps(axes, {reason: mask.to_numpy() for reason, mask in gaps.items()})
    keys.colour_bar(axes, scale, label, ticks, marks, room=room)


def _name_columns(axes: Axes, labels: Sequence[str], colours: Sequence[str], room: float) -> None:
    """Many columns get smaller type, so that their labels fit into `room` inches."""
    columns = np.arange(len(labels))
    axes.hlines(
        [axes.get_ylim()[0] - 0.25] * len(labels), columns - 0.45, columns + 0.45, colours, linewidth=3.5
    )
    label_columns(axes, labels, min(SMALL + 1, 0.85 * 72 * room / len(labels)))
