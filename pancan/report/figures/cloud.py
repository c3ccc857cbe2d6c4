"""Cells on the 2-D map as one image, and the clusters' numbers on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba_array
from matplotlib.transforms import Bbox

from pancan.report.colours import FAINT, INK
from pancan.report.figures.lettering import SMALL, text_width

_MARGIN = 0.03
_BADGE = {"boxstyle": "round,pad=0.16", "facecolor": "white", "alpha": 0.9, "linewidth": 0}
_BADGE_HEIGHT, _TITLE_HEIGHT = 0.12, 0.11  # inches
# A number moves an inch rather than hide this share of a cluster's cells.
_SHARE_PER_INCH = 0.4


@dataclass(frozen=True)
class Panel:
    """The room for one map, in a grid that fills `axes`. Axes for each map would take twice as long."""

    axes: Axes
    row: int = 0
    column: int = 0
    rows: int = 1
    columns: int = 1

    def square(self) -> Bbox:
        """What the map fills, in pixels: as much as fits under the title."""
        whole, title = self.axes.bbox, _TITLE_HEIGHT * self.axes.figure.dpi
        width, height = whole.width / self.columns, whole.height / self.rows
        side = min(width, height - title)
        left, top = whole.x0 + self.column * width, whole.y1 - self.row * height - title
        return Bbox.from_bounds(left, top - side, side, side)

    def set_title(self, title: str, **style: Any) -> None:
        corner = self.column / self.columns, 1 - self.row / self.rows
        self.axes.text(*corner, title, transform=self.axes.transAxes, va="top", in_layout=False, **style)


def draw_cloud(panel: Panel, cells: pd.DataFrame, codes: np.ndarray, colours: Sequence[str]) -> None:
    """`codes` are positions in `colours`, higher ones drawn on top; -1 leaves a cell as faint backdrop."""
    panel.axes.set_axis_off()
    panel.axes.add_artist(_Cloud(panel, _places(cells), codes, colours))


def number_clusters(panel: Panel, cells: pd.DataFrame, clusters: Sequence[str]) -> None:
    """For a figure that is laid out. A number that would hide a small cluster stands aside, on a line.

    The map is cut into slots of a number's size, so that no two overlap. The smallest cluster chooses first.
    """
    axes, square, places = panel.axes, panel.square(), _places(cells)
    side = square.width / axes.figure.dpi
    numbers = {name: name.split()[0] for name in clusters}
    widest = max(text_width(number, SMALL) for number in numbers.values())
    across, up = int(side / (widest + 0.04)), int(side / _BADGE_HEIGHT)
    middles = (np.indices((across, up)).reshape(2, -1).T + 0.5) / (across, up)
    slots = np.ravel_multi_index(tuple((places * (across, up)).astype(int).T), (across, up))
    own_rows = cells.groupby("cluster", observed=True).indices
    hidden = sum(np.bincount(slots[rows], minlength=len(middles)) / len(rows) for rows in own_rows.values())
    hidden = np.asarray(hidden)

    # Fractions of the square, as fractions of the axes, hold at any resolution.
    on_axes = square.transformed(axes.transAxes.inverted())
    origin, scale = on_axes.min, np.array(on_axes.size)
    lines = []
    for name in sorted(numbers.keys() & own_rows.keys(), key=lambda name: (len(own_rows[name]), name)):
        own = places[own_rows[name]]
        centre = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()]
        slot = (hidden + _SHARE_PER_INCH * side * np.linalg.norm(middles - centre, axis=1)).argmin()
        hidden[slot] = np.inf
        x, y = origin + scale * middles[slot]
        axes.text(
            x, y, numbers[name], transform=axes.transAxes, ha="center", va="center", size=SMALL, bbox=_BADGE
        )
        if (slots[own_rows[name]] == slot).sum() < max(0.8 * (slots == slot).sum(), 1):
            lines += [(x, y), origin + scale * centre, (np.nan, np.nan)]
    if lines:
        axes.plot(*np.transpose(lines), transform=axes.transAxes, color=INK, linewidth=0.4)


def _places(cells: pd.DataFrame) -> np.ndarray:
    return _MARGIN + (1 - 2 * _MARGIN) * cells[["x", "y"]].to_numpy()


class _Cloud(Artist):
    """Painted at the resolution of each output: sharp, and many times as fast as a scatter plot."""

    def __init__(self, panel: Panel, places: np.ndarray, codes: np.ndarray, colours: Sequence[str]) -> None:
        super().__init__()
        self._panel, self._places, self._codes, self._colours = panel, places, codes.astype(np.int16), colours
        self._pixels = np.empty((0, 0, 4), np.uint8)

    def draw(self, renderer: RendererBase) -> None:
        square = self._panel.square()
        size = round(square.width * renderer.get_image_magnification())
        if size != len(self._pixels):
            self._pixels = self._paint(size)
        renderer.draw_image(renderer.new_gc(), square.x0, square.y0, self._pixels)

    def _paint(self, size: int) -> np.ndarray:
        """RGBA, with the lowest row first."""
        radius = min(max(0.4 * size / np.sqrt(len(self._places)), 1.5), size * _MARGIN / 2)
        up, across = np.mgrid[-int(radius) : int(radius) + 1, -int(radius) : int(radius) + 1]
        disc = (up * size + across)[np.hypot(up, across) <= radius]
        column, row = (self._places * size).astype(int).T
        image = np.zeros(size * size, np.int16)
        pixels = np.add.outer(row * size + column, disc).ravel()
        np.maximum.at(image, pixels, np.repeat(self._codes + 2, len(disc)))
        colours = (to_rgba_array(["white", FAINT, *self._colours]) * 255).round().astype(np.uint8)
        return colours.view(np.uint32).take(image).view(np.uint8).reshape(size, size, 4)
