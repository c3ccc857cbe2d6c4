from io import BytesIO
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.font_manager import fontManager
from PIL import Image

from pancan.report.figures import lettering
from pancan.report.figures.canvas import as_files
from pancan.report.figures.lettering import shorten, text_width, wrap
from pancan.report.figures.sheet import DPI, house_style, lay_out, new_figure

ONLY_IN_STIX = "\N{SCRIPT SMALL G}"  # of the fonts that matplotlib brings


@pytest.fixture
def bundled_fonts_only(monkeypatch):
    """The same fonts on every machine, and none of them has Chinese."""
    own = [
        font for font in fontManager.ttflist if Path(font.fname).is_relative_to(matplotlib.get_data_path())
    ]
    house = [font for font in fontManager.ttflist if font.name == lettering.house_family()]
    monkeypatch.setattr(fontManager, "ttflist", own + house)
    lettering._family_with.cache_clear()
    yield
    lettering._family_with.cache_clear()


def saved(name):
    """The pixels and the SVG of a figure with this name in its title, on an axis and in a legend."""
    with house_style():
        figure = new_figure(name, 1)
        axes = figure.subplots()
        axes.set_yticks([0], [name])
        axes.legend(axes.plot([0]), [name])
        files = as_files(lay_out(figure))
    return np.asarray(Image.open(BytesIO(files["png"]))), files["svg"].decode()


@pytest.mark.filterwarnings("error")  # matplotlib warns of each box that it draws
@pytest.mark.usefixtures("bundled_fonts_only")
def test_letters_that_no_font_has_are_spelled_in_pixels_and_kept_in_the_svg():
    pixels, svg = saved("肺癌")
    assert svg.count(">肺癌<") == 3
    assert np.array_equal(pixels, saved("FeiAi")[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.usefixtures("bundled_fonts_only")
def test_a_letter_that_another_font_has_is_drawn_in_it():
    pixels, svg = saved(ONLY_IN_STIX)
    assert svg.count("STIXGeneral") == 3
    assert not np.array_equal(pixels, saved("g")[0])


@pytest.mark.parametrize(
    "name", ["W" * 90 + " 1", "illicit " * 30 + "1", "乳腺癌" * 20 + "1", "a\nb\t" * 500 + "1"]
)
def test_a_shortened_name_fills_its_room_and_keeps_its_end(name):
    with house_style():
        label = new_figure("", 1).text(0, 0, shorten(name, 2))
        assert 1.5 < label.get_window_extent().width / DPI <= 2.02
    assert label.get_text().endswith("1")
    assert label.get_text().isprintable()


@pytest.mark.parametrize("inches", [1.8, 2.0, 2.3])
def test_a_long_name_is_shortened_by_whole_words(inches):
    name = "10 malignant blood progenitor + myeloid (SPINK2), aml"
    with house_style():
        head, tail = shorten(name, inches).split("…")
    assert name.startswith(f"{head} ") and name.endswith(f" {tail}")


def test_wrapping_loses_and_cuts_no_word():
    text = "regulation of transcription by RNA polymerase II in response to iron"
    lines = wrap(text, 1.2)
    assert " ".join(lines) == text
    assert max(map(text_width, lines)) <= 1.2 < text_width(text) / 2
