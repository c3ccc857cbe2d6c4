"""Users' names in figures: fitted to their room, and drawn with whatever fonts the machine has."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from anyascii import anyascii
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from pancan.report.figures.outlines import letter_outline

SIZE, SMALL = 7, 6  # points
FAMILIES = ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"]  # matplotlib brings the last


@cache
def house_family() -> str:
    return next(family for family in FAMILIES if family in fontManager.get_font_names())


def text_width(text: str, size: float = SIZE) -> float:
    """In inches."""
    return sum(map(_advance, spelled(text))) * size / 72


def shorten(name: object, inches: float, size: float = SIZE) -> str:
    """One printable line. The cut falls in the middle, because names often differ only at their ends."""
    whole = "".join(letter if letter.isprintable() else " " for letter in str(name))
    for text in chain([whole], _ever_shorter(whole.split(), " "), _ever_shorter(whole, "")):
        if text_width(text, size) <= inches:
            break
    return text


def _ever_shorter(parts: Sequence[str], space: str) -> Iterator[str]:
    """Of words or of letters, down to the first and the last two. Over 200 never fit across a page."""
    for kept in range(min(len(parts) - 1, 200), 2, -1):
        tail = max(kept // 3, 2)
        yield f"{space.join(parts[: kept - tail])}…{space.join(parts[-tail:])}"


def wrap(text: str, inches: float) -> list[str]:
    """Lines of whole words."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and text_width(f"{lines[-1]} {word}") <= inches:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def spelled(text: str) -> str:
    """With Latin letters, such as FeiAi, for those that no font has and that would be drawn as boxes."""
    if text.isascii():
        return text
    return "".join(letter if _family_with(letter) else anyascii(letter) or "?" for letter in text)


def add_fallback_fonts(artist: Artist) -> None:
    for text in texts_in(artist):
        if others := {_family_with(letter) for letter in text.get_text()} - {house_family(), ""}:
            text.set_fontfamily([*text.get_fontfamily(), *sorted(others)])
            text.set_fontweight("normal")  # the bold face, if there is one, may lack the letter


def keep_house_font(artist: Artist) -> None:
    """Outside the house style, "sans-serif" is a wider font than the one that the layout measured."""
    for text in texts_in(artist):
        text.set_fontfamily([house_family(), *text.get_fontfamily()])


def texts_in(artist: Artist) -> Iterator[Text]:
    if not artist.get_visible() or (isinstance(artist, Axis) and not artist.axes.axison):
        return
    if isinstance(artist, Text) and artist.get_text():
        yield artist
    for child in artist.get_children():
        yield from texts_in(child)


@cache
def _house_file() -> str:
    return findfont(FontProperties(family=[house_family()]))


@cache
def _advance(letter: str) -> float:
    """In ems. A letter from another font is taken to be as wide as a Chinese one."""
    outline = letter_outline(letter, _house_file())
    return outline.width if outline else 1


@cache
def _family_with(letter: str) -> str:
    """Empty where no font has the letter. Last Resort, which has a box for every letter, does not count."""
    if letter == "\n" or ord(letter) in _letters_in(_house_file()):
        return house_family()
    upright = [
        font
        for font in fontManager.ttflist
        if font.style == "normal"
        and font.weight == 400
        and "lastresort" not in font.name.replace(" ", "").lower()
    ]
    upright.sort(key=lambda font: ("Sans" not in font.name, font.name))
    return next((font.name for font in upright if ord(letter) in _letters_in(font.fname)), "")


@cache
def _letters_in(path: str) -> frozenset[int]:
    # matplotlib's list of fonts outlives those that are uninstalled.
    return frozenset(FT2Font(path).get_charmap() if Path(path).exists() else ())
