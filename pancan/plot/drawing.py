"""Gives the report's figure code what it needs, and makes its figures fit for a notebook."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import partial
from io import BytesIO
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from pancan.cohort.result import PAN_CANCER
from pancan.cohort.vocabulary import fold
from pancan.core.workers import start_workers
from pancan.enrich.result import Enrichment
from pancan.errors import InputError, suggest
from pancan.markers.cancers import gather_cancers
from pancan.markers.result import Markers
from pancan.questions.result import Answers
from pancan.report.content import Content, gather_content
from pancan.report.figures.catalogue import draw_figure
from pancan.report.subjects.catalogue import subjects_of
from pancan.report.wording import FUNNEL
from pancan.runs.annotated import AnnotatedCells
from pancan.runs.format import columns_of, stage_format
from pancan.runs.records import stage_name
from pancan.runs.results import Results


def content_of(cells: AnnotatedCells, genes: Sequence[str] = ()) -> Content:
    cells.require_values()
    results = cells if isinstance(cells, Results) else _without_genes(cells)
    with start_workers(cells.provenance["settings"]["threads"]) as workers:
        return gather_content(results, genes, workers)


def chosen(argument: str, name: str | None, valid: Iterable[str]) -> str:
    """The valid name that was meant. None means the only one."""
    names = {fold(choice): choice for choice in valid}
    if name is None and len(names) == 1:
        return next(iter(names.values()))
    if name is None or fold(name) not in names:
        fault = "give one" if name is None else f"there is no '{name}'"
        raise InputError(f"{argument}: {fault}. {suggest(name or '', names.values())}")
    return names[fold(name)]


def drawn(content: Content, name: str, lacking: str = "") -> Figure:
    """The figure that a run saves under `name`. `lacking` says why it may have none."""
    if (subject := subjects_of(content).get(name)) is None:
        raise InputError(f"There is nothing to draw: {lacking}.")
    return showable(draw_figure(subject, simulated=content.results.provenance["simulated"]))


def showable(figure: Figure) -> Figure:
    """Until pyplot has been used, Jupyter shows only a figure that has this method."""
    figure._repr_png_ = partial(_png, figure)  # type: ignore[attr-defined]
    return figure


def _png(figure: Figure) -> bytes:
    file = BytesIO()
    figure.savefig(file, format="png", dpi="figure")
    return file.getvalue()


def _without_genes(cells: AnnotatedCells) -> Results:
    """A run that reports nothing: the figures of cells need only its cancers' names."""
    min_cells = cells.provenance["settings"]["markers"]["min_cells"]
    cancers = gather_cancers(cells.cohort, cells.profiles.by_population.groups, min_cells)
    scopes = pd.DataFrame(0, [PAN_CANCER, *(cancer.name for cancer in cancers)], list(FUNNEL))
    stages = {each.name: getattr(cells, each.name) for each in fields(cells)}
    markers = Markers(**_empty(Markers) | {"scopes": scopes})
    return Results(
        **stages, markers=markers, enrichment=Enrichment(**_empty(Enrichment)), questions=Answers.join([])
    )


def _empty(record: type) -> dict[str, Any]:
    """Tables with their columns and no rows, and nothing in the other fields."""
    return {
        name: pd.DataFrame(columns=columns_of(entry)) if entry["file"].endswith(".parquet") else ""
        for name, entry in stage_format(stage_name(record)).items()
    }
