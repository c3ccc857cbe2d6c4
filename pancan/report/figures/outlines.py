"""A line of text as one shape, from letters that are each read from their font only once.

matplotlib loads every letter anew whenever it measures or draws it, which makes figures 60% slower.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from unicodedata import bidirectional

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path
from matplotlib.textpath import TextPath

_SHAPED = {"R", "AL", "NSM"}  # letters that run from right to left, and accents that sit on another


@dataclass(frozen=True)
class Outline:
    """In ems, from the left end of the baseline."""

    shape: Path
    width: float
    bottom: float
    top: float


@lru_cache(maxsize=4096)
def line_outline(text: str, font_file: str) -> Outline | None:
    """None where the letters cannot simply be set side by side in this font."""
    letters = [outline for letter in text if (outline := letter_outline(letter, font_file))]
    if not letters or len(letters) < len(text):
        return None
    widths = np.array([letter.width for letter in letters])
    points = np.concatenate([letter.shape.vertices for letter in letters])
    points[:, 0] += np.repeat(widths.cumsum() - widths, [len(letter.shape) for letter in letters])
    shape = Path(points, np.concatenate([np.asarray(letter.shape.codes) for letter in letters]))
    bottom, top = min(letter.bottom for letter in letters), max(letter.top for letter in letters)
    return Outline(shape, widths.sum(), bottom, top)


@cache
def letter_outline(letter: str, font_file: str) -> Outline | None:
    font = _opened(font_file)
    if not font.get_char_index(ord(letter)) or bidirectional(letter) in _SHAPED:
        return None
    width = font.load_char(ord(letter)).linearHoriAdvance / 65_536_000
    if letter.isspace():
        return Outline(Path(np.empty((0, 2)), np.empty(0, Path.code_type)), width, 0, 0)
    drawn = TextPath((0, 0), letter, size=1, prop=FontProperties(fname=font_file))
    heights = np.asarray(drawn.vertices)[:, 1]
    return Outline(Path(drawn.vertices, drawn.codes), width, heights.min(initial=0), heights.max(initial=0))


@cache
def _opened(font_file: str) -> FT2Font:
    font = FT2Font(font_file)
    font.set_size(1, 72_000)  # an em is 1,000 pixels
    return font
