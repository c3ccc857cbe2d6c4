"""Legends, colour bars, and the marks that stand where there is no value."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pancan.report.colours import EXPRESSION_LABEL, LEVEL_STEP, LEVELS, MUTED, RAMP
from pancan.report.figures.lettering import SMALL, shorten
from pancan.report.figures.sheet import WIDTH

KEY_LINE, BAR_HEIGHT = 0.11, 0.55  # inches of a legend's row, and of a colour bar with its labels
NOT_MEASURED, NOT_DETECTED, NO_COMPARISON = "not measured", "not detected", "no comparison"
# Shapes, because any colour could be read as a value.
_MARKS = {NOT_MEASURED: "x", NOT_DETECTED: "o", NO_COMPARISON: "_"}
_MARK_STYLE: dict[str, Any] = {"color": MUTED, "ls": "none", "ms": 3.2, "mew": 0.6, "mfc": "none"}
_BAR_WIDTH = 1.3


def swatches(colours: Mapping[str, str], inches: float = 2.1, most: int = 20) -> list[Artist]:
    """Legend entries with names at most `inches` wide. Where there are too many, the last counts the rest."""
    entries = list(colours.items())
    if len(entries) > most:
        entries[most - 1 :] = [(f"and {len(entries) - most + 1:,} more", "none")]
    return [Patch(facecolor=colour, label=shorten(name, inches, SMALL)) for name, colour in entries]


def mark_gaps(axes: Axes, gaps: Mapping[str, np.ndarray]) -> list[Artist]:
    """Marks the squares that are true in each mask of rows x columns, and returns their legend entries."""
    entries: list[Artist] = []
    for reason, mask in gaps.items():
        if mask.any():
            rows, columns = np.nonzero(mask)
            axes.plot(columns, rows, marker=_MARKS[reason], label=reason, **_MARK_STYLE)
            entries.append(Line2D([], [], marker=_MARKS[reason], label=reason, **_MARK_STYLE))
    return entries


def colour_bar(
    under: Axes,
    scale: ScalarMappable,
    label: str,
    ticks: Mapping[float, str],
    beside: Sequence[Artist] = (),
    *,
    room: float = WIDTH,
) -> None:
    """At the left, under axes that are about `room` inches wide, with legend entries `beside` it."""
    place: dict[str, Any] = {
        "location": "bottom",
        "shrink": _BAR_WIDTH / room,
        "aspect": 16,
        "anchor": (0, 1),
        "panchor": False,  # or a square panel would drop out of line with its row
    }
    gap = 0.05 * under.figure.dpi / under.bbox.height  # a twentieth of an inch
    bar = under.figure.colorbar(scale, ax=under, label=label, pad=gap, **place)
    bar.set_ticks(list(ticks), labels=list(ticks.values()))
    bar.ax.set_frame_on(False)
    if bar.solids:
        bar.solids.set_rasterized(False)  # an image would cost a second canvas
    if beside:
        columns = len(beside) if room > WIDTH / 2 else 1
        bar.ax.legend(
            handles=beside, loc="upper left", bbox_to_anchor=(1.12, 1), borderaxespad=0, ncols=columns
        )


def expression_bar(under: Axes, beside: Sequence[Artist] = (), *, room: float = WIDTH) -> None:
    """The scale that all maps of genes share."""
    top = (LEVELS - 1) * LEVEL_STEP
    scale = ScalarMappable(Normalize(-LEVEL_STEP / 2, top + LEVEL_STEP / 2), ListedColormap(RAMP))
    ticks = {0: "0", top / 3: f"{top / 3:g}", 2 * top / 3: f"{2 * top / 3:g}", top: f"≥{top:g}"}
    colour_bar(under, scale, EXPRESSION_LABEL, ticks, beside, room=room)
