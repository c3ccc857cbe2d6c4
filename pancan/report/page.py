"""Renders the one offline HTML file."""

import re
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateModule
from markupsafe import Markup, escape

from pancan.cohort.result import PAN_CANCER
from pancan.core.tables import as_saved
from pancan.core.wording import MADE_UP, MISSING, counted, number, probability
from pancan.markers.result import ATLASES
from pancan.markers.tiers import RULES, TIER_MEANINGS
from pancan.reference.tables import DATA
from pancan.report import methods, wording
from pancan.report.content import Content
from pancan.report.outside_data import OUTSIDE_WORDS
from pancan.report.packing import pack
from pancan.report.quality import quality_table
from pancan.report.questions import shown_answers

_ASSETS = files("pancan.templates")


def render_body(content: Content, figures: Sequence[str]) -> TemplateModule:
    """The sections and their links. They need only the names of the figures, and so do not wait for them."""
    results = content.results
    shown = {
        "answers": shown_answers(content),
        "dataset_notes": methods.dataset_notes(results.cohort.datasets),
        "datasets": quality_table(results.cohort),
        "paragraphs": methods.method_paragraphs(results),
        "settings": methods.flat_settings(results.provenance["settings"]),
        "licences": {name: text.decode() for name, text in _read_all("vendor/licences").items()},
        "notices": [
            path.read_text(encoding="utf-8") for path in sorted(DATA.glob("NOTICE*.md"), reverse=True)
        ],
    }
    return _environment(content, figures).get_template("body.html.j2").make_module(shown)


def pack_figures(folder: Path) -> tuple[str, dict[str, list[str]]]:
    """The block of all figures, and the size of each."""
    drawings = {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.svg"))}
    return pack(drawings), {name: _size(drawing) for name, drawing in drawings.items()}


def render_page(
    content: Content,
    body: TemplateModule,
    blocks: dict[str, str],
    sizes: dict[str, list[str]],
    workbook: Path,
) -> str:
    page = _environment(content).get_template("report.html.j2")
    return page.render(
        body=body,
        blocks=blocks,
        sizes=sizes,
        workbook=_data_url(workbook.read_bytes(), "application/octet-stream"),
        font=_data_url((_ASSETS / "vendor" / "inter-latin-wght-normal.woff2").read_bytes(), "font/woff2"),
        asset=lambda name: Markup(_ASSETS.joinpath(name).read_text(encoding="utf-8")),
        modules={
            f"pancan/{name}": _data_url(code, "text/javascript") for name, code in _read_all("js").items()
        },
    )


def _environment(content: Content, figures: Sequence[str] = ()) -> Environment:
    results = content.results
    environment = Environment(
        loader=PackageLoader("pancan.templates", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number,
        probability=probability,
        counted=counted,
        records=_records,
        with_code=_with_code,
    )
    environment.globals.update(
        content=content,
        results=results,
        wording=wording,
        slugs=content.slugs,
        figures=figures,
        MADE_UP=MADE_UP,
        MISSING=MISSING,
        PAN_CANCER=PAN_CANCER,
        ATLASES=ATLASES,
        COMPARISONS=results.markers.comparison_titles,
        TIER_RULES=RULES,
        TIER_MEANINGS=TIER_MEANINGS,
        **OUTSIDE_WORDS,
    )
    return environment


def _size(drawing: str) -> list[str]:
    """Width and height, so that the page keeps a figure's place before it is unpacked."""
    return re.findall(r'viewBox="([^"]+)"', drawing)[0].split()[2:]


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    names, values = list(table.columns), as_saved(table).to_numpy(object)
    return [dict(zip(names, row, strict=True)) for row in np.where(pd.isna(values), np.array(None), values)]


def _with_code(note: str) -> Markup:
    """Notes are written for the terminal too, with a setting's name in backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(note))))


def _read_all(folder: str) -> dict[str, bytes]:
    return dict(
        sorted((Path(file.name).stem, file.read_bytes()) for file in _ASSETS.joinpath(folder).iterdir())
    )


def _data_url(data: bytes, media_type: str) -> Markup:
    return Markup(f"data:{media_type};base64,{b64encode(data).decode()}")
