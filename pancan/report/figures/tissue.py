"""Clusters, calls, tumour share and a leading gene on the tissue, a row for each section."""

from collections.abc import Mapping
from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from PIL import Image

from pancan.cohort.units import SPOTS
from pancan.report.colours import FAINT, RAMP, UNMEASURED
from pancan.report.figures.keys import KEY_LINE, NOT_MEASURED, expression_bar, swatches
from pancan.report.figures.lettering import shorten
from pancan.report.figures.sheet import WIDTH, lay_out, new_figure
from pancan.report.tissue import SHARE_COLOURS

_KEY_ROWS = 8


def tissue_maps(
    sections: pd.DataFrame,
    total: int,
    points: pd.DataFrame,
    levels: Mapping[str, np.ndarray],
    colours: dict[str, dict[str, str]],
) -> Figure:
    """Of `total` sections, these. `levels` are by section: those of its `gene`, at its `points`."""
    columns = {"cluster": "Cluster", "malignant": "Call"}
    columns |= {"share": "Tumour share"} if (sections["unit"] == SPOTS).any() else {}
    colours = colours | {"share": SHARE_COLOURS}

    side = (WIDTH - 0.2) / (len(columns) + 1) - 0.1
    title = "On the tissue" + f": {len(sections)} of {total} sections" * (len(sections) < total)
    figure = new_figure(title, len(sections) * (side + 0.25) + KEY_LINE * _KEY_ROWS + 0.1)
    rows = figure.subplots(len(sections), len(columns) + 1, squeeze=False)
    gene_key: dict[str, str] = {}
    for panels, (name, section) in zip(rows, sections.iterrows(), strict=True):
        own = points[points["section"] == name]
        panels[0].set_ylabel(shorten(name, side - 0.1))
        for axes, (column, title) in zip(panels, columns.items(), strict=False):
            _draw(axes, section, own, own[column].astype(object).map(colours[column]).fillna(FAINT), title)
        if gene := section["gene"]:
            _draw(panels[-1], section, own, np.array([*RAMP, UNMEASURED])[levels[name]], shorten(gene, 1.3))
            gene_key |= {NOT_MEASURED: UNMEASURED} if (levels[name] < 0).any() else {}
        else:
            panels[-1].set_axis_off()
    for axes, column in zip(rows[-1], columns, strict=False):
        _key(axes, points[column], colours[column], side - 0.25)
    if gene_key:
        rows[-1, -1].legend(handles=swatches(gene_key), loc="upper left", bbox_to_anchor=(0, 0))
    if any(axes.axison for axes in rows[:, -1]):
        expression_bar(rows[-1, -1], room=side + 0.2)
    return lay_out(figure)


def _draw(
    axes: Axes, section: pd.Series, points: pd.DataFrame, colours: np.ndarray | pd.Series, title: str
) -> None:
    if isinstance(section["jpeg"], bytes):
        picture = Image.open(BytesIO(section["jpeg"]))
        axes.imshow(picture, extent=(0, section["width"], section["height"], 0))
    size, places = section["dot"], points[["x", "y"]].to_numpy()
    style = {"facecolors": list(colours), "linewidths": 0, "rasterized": True}
    axes.add_collection(
        EllipseCollection(size, size, 0, units="xy", offsets=places, offset_transform=axes.transData, **style)
    )
    left, top, side = section[["left", "top", "side"]]
    axes.set(xlim=(left, left + side), ylim=(top + side, top), xticks=[], yticks=[], aspect=1, frame_on=False)
    axes.set_title(title)


def _key(axes: Axes, names: pd.Series, colours: dict[str, str], inches: float) -> None:
    counts = names.value_counts().loc[lambda counts: counts > 0]
    present = {name: colour for name, colour in colours.items() if name in counts}
    if len(present) > _KEY_ROWS:
        present = {name: present[name] for name in counts.index if name in present}  # the commonest first
    axes.legend(handles=swatches(present, inches, _KEY_ROWS), loc="upper left", bbox_to_anchor=(0, 0))
