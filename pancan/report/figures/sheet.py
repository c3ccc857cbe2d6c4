"""The page that every figure is drawn on: its style and its layout."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.transforms import Bbox, ScaledTranslation

from pancan.report.colours import GREY, INK, MUTED
from pancan.report.figures.canvas import SpellingCanvas
from pancan.report.figures.lettering import (
    FAMILIES,
    SIZE,
    SMALL,
    add_fallback_fonts,
    shorten,
)

WIDTH, DPI, LINE = 7.2, 220, 0.125  # inches: two journal columns, and the height of a row of labels
_TITLE_SIZE, _TITLE_WIDTH, _TITLE_HEIGHT = 9, 5.7, 0.3  # the rest of its row is for "Simulated data"
_PLACE_DIGITS = 7
# Anchored at its end, a turned label stays in place when an SVG is shown in another font.
UPRIGHT: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor", "va": "center_baseline"}

_STYLE = {
    "font.size": SIZE,
    "font.sans-serif": FAMILIES,
    "text.color": INK,
    "text.hinting": "none",  # slow, and of no use at this resolution
    "text.parse_math": False,  # a dollar sign in a user's name is a dollar sign
    "axes.edgecolor": GREY,
    "axes.facecolor": "none",
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    "axes.titlesize": SIZE,
    "axes.titleweight": "bold",
    "axes.titley": 1,  # spares matplotlib from measuring every tick label to place a title
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "legend.borderaxespad": 0.4,
    "legend.borderpad": 0.1,
    "legend.columnspacing": 1.2,
    "legend.fontsize": SMALL,
    "legend.frameon": False,
    "legend.handlelength": 0.9,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.25,
    "hatch.color": MUTED,
    "hatch.linewidth": 0.4,
    "svg.fonttype": "none",
    "svg.hashsalt": "pancan",
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]):
        yield


def new_figure(title: str, height: float) -> Figure:
    """`height` is the inches under the title."""
    figure = Figure(figsize=(WIDTH, _TITLE_HEIGHT + height), dpi=DPI)
    SpellingCanvas(figure)
    figure.set_layout_engine("constrained", h_pad=0.05, w_pad=0.05, hspace=0, wspace=0)
    title = shorten(title, _TITLE_WIDTH, _TITLE_SIZE)
    figure.suptitle(title, x=0.007, ha="left", size=_TITLE_SIZE, weight="bold")
    return figure


def split(figure: Figure, heights: Sequence[float]) -> list[SubFigure]:
    """Parts from top to bottom, each with margins of its own."""
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    return [figure.add_subfigure(grid[row], facecolor="none") for row in range(len(heights))]


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Row 0 is at the top. Labels are plain texts, because ticks take several times as long."""
    axes.set(yticks=[], ylim=(len(labels) - 0.5, -0.5))
    beside = axes.get_yaxis_transform() + ScaledTranslation(-0.04, 0, axes.figure.dpi_scale_trans)
    for row, label in enumerate(labels):
        axes.text(0, row, label, transform=beside, ha="right", va="center_baseline")


def label_columns(axes: Axes, labels: Sequence[str], size: float = SIZE) -> None:
    axes.set(xticks=[], xlim=(-0.5, len(labels) - 0.5))
    under = axes.get_xaxis_transform() + ScaledTranslation(0, -0.04, axes.figure.dpi_scale_trans)
    for column, label in enumerate(labels):
        axes.text(column, 0, label, transform=under, size=size, ha="right", **UPRIGHT)


def lay_out(figure: Figure) -> Figure:
    """Has matplotlib place everything once, and keeps those places for every format."""
    add_fallback_fonts(figure)
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if not axis.get_label_text():  # or every drawing measures all ticks to place an empty label
            axis.set_label_coords(0, 0)
            axis.set_visible(axis.axes.axison and len(axis.get_majorticklocs()) > 0)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    _round_places(figure)
    return figure


def _round_places(figure: Figure) -> None:
    """The solver's last digits vary with memory addresses, and an SVG's ids are hashes of the places."""
    for part in figure.subfigs:
        part.bbox_relative.set_points(part.bbox_relative.get_points().round(_PLACE_DIGITS))
    for axes in figure.axes:
        axes.set_position(Bbox(axes.get_position(original=True).get_points().round(_PLACE_DIGITS)))
        axes.set_in_layout(True)  # or a tight box would leave it out
