"""Turns a figure into its two files."""

import warnings
from base64 import b64encode
from io import BytesIO, StringIO
from typing import Any, cast

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.transforms import Affine2D
from PIL import Image

from pancan.report.figures.lettering import spelled
from pancan.report.figures.outlines import Outline, line_outline
from pancan.report.figures.png import as_palette_png, as_png

_POINTS = 72  # to the inch; an SVG is measured in them


def as_files(figure: Figure) -> dict[str, bytes]:
    """By their endings."""
    canvas = figure.canvas
    assert isinstance(canvas, FigureCanvasAgg)
    canvas.draw()
    return {"png": as_png(np.asarray(canvas.buffer_rgba()), figure.dpi), "svg": _as_svg(figure).encode()}


def _as_svg(figure: Figure) -> str:
    dpi, (width, height) = figure.dpi, figure.get_size_inches()
    with StringIO() as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the reader's fonts draw an SVG
        drawing = _SvgRenderer(width * _POINTS, height * _POINTS, file, None, dpi, metadata={"Date": None})
        figure.set_dpi(_POINTS)
        figure.draw(MixedModeRenderer(figure, width, height, dpi, drawing))  # type: ignore[arg-type]
        figure.set_dpi(dpi)
        drawing.finalize()
        return file.getvalue()


class SpellingCanvas(FigureCanvasAgg):
    """Spells only as it makes pixels. An SVG keeps the letters, which its reader's fonts may have."""

    _shape: tuple[int, int, float] | None = None

    def get_renderer(self) -> RendererAgg:
        shape = (*self.get_width_height(physical=True), self.figure.dpi)
        if shape != self._shape:
            self._shape, self.renderer = shape, _PixelRenderer(*shape)
        return self.renderer


class _MeasuresOutlines(RendererBase):
    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> tuple[float, float, float]:
        if not (outline := _outline(s, prop, ismath)):
            return super().get_text_width_height_descent(s, prop, ismath)
        em = cast(float, self.points_to_pixels(prop.get_size_in_points()))
        return em * outline.width, em * (outline.top - outline.bottom), -em * outline.bottom


class _PixelRenderer(_MeasuresOutlines, RendererAgg):
    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> tuple[float, float, float]:
        return super().get_text_width_height_descent(spelled(s), prop, ismath)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if not (outline := _outline(spelled(s), prop, ismath)):
            return super().draw_text(gc, x, y, spelled(s), prop, angle, ismath, mtext)
        em = cast(float, self.points_to_pixels(prop.get_size_in_points()))
        place = Affine2D().scale(em).rotate_deg(angle).translate(x, self.height - y)
        gc.set_linewidth(0)
        gc.set_snap(False)
        self.draw_path(gc, outline.shape, place, gc.get_rgb())


class _SvgRenderer(_MeasuresOutlines, RendererSVG):
    def option_scale_image(self) -> bool:
        """So every image arrives cut to size and upright."""
        return False

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        height, width = np.multiply(im.shape[:2], _POINTS / self.image_dpi)
        place = {"x": x, "y": self.height - y - height, "width": width, "height": height}
        attributes = {name: f"{value:.3f}" for name, value in place.items()}
        self.writer.element("image", attrib=attributes | {"xlink:href": _data_url(im[::-1], self.image_dpi)})


def _data_url(rgba: np.ndarray, dpi: float) -> str:
    """Only a photograph of tissue is opaque and of many colours. It is a JPEG already, and far smaller so."""
    png = as_palette_png(rgba)
    if png is None and (rgba[..., 3] == 255).all():
        Image.fromarray(rgba[..., :3]).save(file := BytesIO(), "JPEG", quality=90)
        return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
    return f"data:image/png;base64,{b64encode(png or as_png(rgba, dpi)).decode()}"


def _outline(text: str, font: FontProperties, is_math: bool) -> Outline | None:
    return None if is_math else line_outline(text, findfont(font))
