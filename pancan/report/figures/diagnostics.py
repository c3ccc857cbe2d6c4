"""How the clustering went: convergence, the grid with its outliers, entropy and batch mixing."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from pancan.report.colours import ACCENT, CALL_COLOURS, FAINT, GREY
from pancan.report.figures.lettering import shorten
from pancan.report.figures.sheet import LINE, label_rows, lay_out, new_figure, split


def diagnostics(
    history: pd.DataFrame,
    grid: Mapping[str, Any],
    grid_points: pd.DataFrame,
    entropy: tuple[np.ndarray, np.ndarray] | None,
    clusters: pd.DataFrame,
    colours: Mapping[str, str],
) -> Figure:
    """A panel is left out where the method or the cohort gives nothing to draw in it.

    `entropy` is a histogram, and `colours` are by the clusters' names, in their order.
    """
    panels: dict[str, Callable[[Axes], None]] = {}
    if len(history) and history["changed"].isna().any():
        panels["Autoencoder training"] = partial(_training, history)
    if len(history) and history["changed"].notna().any():
        panels["Self-training"] = partial(_convergence, history.dropna(subset="changed"))
    if grid:
        panels["Grid filter"] = partial(_grid, grid, grid_points)
    if entropy:
        panels["Assignment entropy"] = partial(_entropy, *entropy)
    heights = [1.9 if panels else 0.01, 0.55 + LINE * len(clusters)]
    figure = new_figure("How the clustering went", sum(heights))
    upper, lower = split(figure, heights)
    for place, (title, draw) in enumerate(panels.items(), start=1):
        axes = upper.add_subplot(1, len(panels), place, title=title)
        axes.locator_params(nbins=3)
        draw(axes)
    _cluster_bars(lower, clusters, colours)
    return lay_out(figure)


def _training(history: pd.DataFrame, axes: Axes) -> None:
    for _, phase in history[history["changed"].isna()].groupby("phase", sort=False, observed=True):
        axes.plot(phase["step"], phase["loss"], ".-", color=ACCENT, linewidth=1, markersize=2)
    axes.set(xlabel="Step", ylabel="Reconstruction loss")


def _convergence(history: pd.DataFrame, axes: Axes) -> None:
    axes.plot(history["step"], 100 * history["changed"], "o-", color=ACCENT, linewidth=1, markersize=3)
    axes.locator_params("x", integer=True)
    axes.axhline(0.5, color=GREY, linestyle="--", linewidth=0.8)
    axes.set(xlabel="Step", ylabel="Cells changing cluster, %", ylim=(0, 1.1 * axes.get_ylim()[1]))


def _grid(grid: Mapping[str, Any], points: pd.DataFrame, axes: Axes) -> None:
    steps = np.arange(grid["squares_per_axis"] + 1)[:, np.newaxis]
    across, down = (np.asarray(grid["origin"]) + steps * np.asarray(grid["side"])).T
    axes.vlines(across, down[0], down[-1], FAINT, linewidth=0.5, zorder=0)
    axes.hlines(down, across[0], across[-1], FAINT, linewidth=0.5, zorder=0)
    inliers, outliers = points[~points["outlier"]], points[points["outlier"]]
    for shown, colour, size in ((inliers, GREY, 1), (outliers, CALL_COLOURS["malignant"], 2)):
        axes.plot(shown["x"], shown["y"], "o", color=colour, ms=size, markeredgewidth=0, rasterized=True)
    axes.set(xticks=[], yticks=[], xlabel=f"{len(outliers):,} outliers in {len(points):,} cells")


def _entropy(cells: np.ndarray, edges: np.ndarray, axes: Axes) -> None:
    axes.stairs(cells, edges, fill=True, color=ACCENT)
    axes.set(xlabel="Entropy, nats", ylabel="Cells")


def _cluster_bars(part: SubFigure, clusters: pd.DataFrame, colours: Mapping[str, str]) -> None:
    names, shades = zip(*list(colours.items())[: len(clusters)], strict=True)
    titles = {"cells": "Cells"}
    if "batch_mixing" in clusters:
        titles["batch_mixing"] = "Batch mixing (lower is better)"
    panels = part.subplots(1, len(titles), squeeze=False)[0]
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        axes.hlines(range(len(names)), 0, clusters[column], shades, linewidth=6)
        axes.set(title=title, xlim=(0, None), yticks=[], ylim=(len(names) - 0.5, -0.5))
        axes.locator_params("x", nbins=4)
    label_rows(panels[0], [shorten(name, 2.4) for name in names])
