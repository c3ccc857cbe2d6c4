"""The quick ways to text and to pixels, against matplotlib's and Pillow's own."""

from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageFilter

from pancan.report.figures.canvas import SpellingCanvas, as_files
from pancan.report.figures.png import as_palette_png, as_png
from pancan.report.figures.sheet import house_style, lay_out, new_figure


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([1, 3, 256, 257, 1000]))
def test_pillow_reads_back_every_pixel(height, width, colours):
    palette = np.random.default_rng(0).integers(0, 256, (colours, 4), np.uint8)
    pixels = palette[np.arange(height * width).reshape(height, width) % colours][::-1]
    small = as_palette_png(pixels)
    assert (small is None) == (min(colours, height * width) > 256)
    for file in filter(None, (as_png(pixels, 220), small)):
        np.testing.assert_array_equal(Image.open(BytesIO(file)).convert("RGBA"), pixels)
    assert Image.open(BytesIO(as_png(pixels, 220))).info["dpi"] == pytest.approx((220, 220), abs=0.02)


@pytest.mark.parametrize("text", ["EPCAM (4, ×2.1) ≥ gjq", "שלום", "e\u0301"])
@pytest.mark.parametrize("style", [{}, {"rotation": 90, "weight": "bold", "color": "red"}])
def test_text_looks_as_matplotlib_draws_it(text, style):
    def ink(canvas):
        with house_style():
            figure = new_figure("", 1.5)
            figure.text(0.1, 0.1, text, rotation_mode="anchor", family="DejaVu Sans", **style)
            canvas(figure).draw()
        image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB")
        return 255.0 - np.asarray(image.filter(ImageFilter.BoxBlur(2)))

    ours, theirs = ink(SpellingCanvas), ink(FigureCanvasAgg)
    assert np.abs(ours - theirs).sum() < 0.15 * theirs.sum()


@pytest.mark.parametrize(("interpolation", "kind"), [("nearest", "PNG"), ("bilinear", "JPEG")])
def test_a_picture_lies_in_the_svg_where_it_does_in_the_png(interpolation, kind):
    with house_style():
        figure = new_figure("", 2)
        figure.subplots().imshow(
            [[(1.0, 0, 0), (0, 1.0, 0)], [(0, 0, 1.0), (0, 0, 0)]], interpolation=interpolation
        )
        files = as_files(lay_out(figure))
    element = ElementTree.fromstring(files["svg"]).find(".//{*}image")
    x, y, width, height = (float(element.get(name)) * 220 / 72 for name in ("x", "y", "width", "height"))
    stored = Image.open(BytesIO(b64decode(element.get("{http://www.w3.org/1999/xlink}href").split(",")[1])))
    assert stored.format == kind
    drawn = Image.open(BytesIO(files["png"])).crop((x, y, x + width, y + height)).resize(stored.size)
    assert np.abs(np.asarray(stored.convert("RGBA"), float) - drawn).mean() < 5
