"""Gains and losses along the genome, for each patient's groups of cells."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from pancan.cohort.result import MALIGNANT
from pancan.report.colours import CALL_COLOURS, INK, MUTED
from pancan.report.copy_number import COLOURS, FEWEST_CELLS, LIMIT, CopyNumberMap
from pancan.report.figures.keys import NOT_MEASURED, colour_bar, swatches
from pancan.report.figures.lettering import shorten
from pancan.report.figures.sheet import lay_out, new_figure

MAX_PATIENTS, _SHADES = 40, 33
_HEIGHT, _PATIENT_HEIGHTS = 5, (0.24, 1.2)  # inches
_HATCH = "//////"


def drawn_groups(data: CopyNumberMap) -> pd.DataFrame:
    """Of too many patients, each cancer in turn gives the one with the most malignant cells."""
    groups = data.groups[data.groups["cells"] >= FEWEST_CELLS]
    malignant = groups["cells"].where(groups["call"] == MALIGNANT, 0)
    patients = malignant.groupby([groups["cancer"], groups["patient"]]).sum()
    turn = patients.groupby("cancer").rank(method="first", ascending=False)
    return groups[groups["patient"].isin(turn.nsmallest(MAX_PATIENTS).index.get_level_values("patient"))]


def heatmap(data: CopyNumberMap) -> Figure:
    """Every patient gets the same height, which its groups share by the square root of their cells."""
    groups = drawn_groups(data)
    patients = groups.drop_duplicates("patient")
    weight = np.sqrt(groups["cells"])
    edges = np.cumsum([0, *weight / weight.groupby(groups["patient"]).transform("sum")])
    height = len(patients) * float(np.clip(_HEIGHT / len(patients), *_PATIENT_HEIGHTS))
    figure = new_figure("Copy number along the chromosomes", height + 0.8)
    calls, heat = figure.subplots(1, 2, width_ratios=[1, 70])

    ramp = LinearSegmentedColormap.from_list("dosage", COLOURS, _SHADES)
    columns = np.arange(len(data.segments) + 1)
    mesh = heat.pcolorfast(columns, edges, data.log2[groups.index], cmap=ramp, vmin=-LIMIT, vmax=LIMIT)
    calls.pcolorfast([0, 1], edges, to_rgba_array(groups["call"].map(CALL_COLOURS).tolist())[:, None])
    for axes in (calls, heat):
        axes.hlines(range(1, len(patients)), *axes.get_xlim(), color=INK, linewidth=0.4)
        axes.set(xticks=[], yticks=[], ylim=(len(patients), 0))
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, labelcolor=INK)
    names = [f"{shorten(row.patient, 1)}, {shorten(row.cancer, 0.7)}" for row in patients.itertuples()]
    calls.set_yticks(np.arange(len(names)) + 0.5, names)
    _mark_chromosomes(heat, data.segments["chromosome"])

    key = swatches(CALL_COLOURS)
    if np.isnan(data.log2[groups.index]).any():
        heat.patch.set(hatch=_HATCH, edgecolor=MUTED)  # shows where the picture has gaps
        key.append(Patch(fill=False, hatch=_HATCH, edgecolor=MUTED, linewidth=0, label=NOT_MEASURED))
    ticks = {-LIMIT: f"≤−{LIMIT:g}", 0: "0", LIMIT: f"≥{LIMIT:g}"}
    colour_bar(heat, mesh, "log2 shift, from loss to gain", ticks, key, room=5.5)
    lay_out(figure)
    _thin_labels(heat)
    return figure


def _mark_chromosomes(axes: Axes, chromosomes: pd.Series) -> None:
    names, starts, sizes = np.unique(chromosomes, return_index=True, return_counts=True)
    axes.vlines(starts[1:], *axes.get_ylim(), color=INK, linewidth=0.4)
    axes.set_xticks(starts + sizes / 2, names, size=5.5)
    axes.xaxis.tick_top()


def _thin_labels(axes: Axes) -> None:
    """The number of a short chromosome is left out where it would touch the one before."""
    end = -np.inf
    for label in axes.get_xticklabels():
        box = label.get_window_extent()
        label.set_visible(box.x0 > end + 2)
        end = box.x1 if label.get_visible() else end
