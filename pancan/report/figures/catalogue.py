"""The function that draws each kind of subject."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from matplotlib.figure import Figure

from pancan.report.colours import MUTED
from pancan.report.figures import copy_number, heatmaps, maps, overview
from pancan.report.figures.canvas import as_files
from pancan.report.figures.diagnostics import diagnostics
from pancan.report.figures.lettering import SMALL, keep_house_font
from pancan.report.figures.lineages import lineage_dots
from pancan.report.figures.questions import answer_figure
from pancan.report.figures.sheet import house_style
from pancan.report.figures.terms import go_terms
from pancan.report.figures.tissue import tissue_maps
from pancan.report.subjects.subject import Subject

_DRAWINGS: dict[str, Callable[..., Figure]] = {
    "quality": overview.quality,
    "cluster maps": maps.cluster_maps,
    "diagnostics": diagnostics,
    "lineages": lineage_dots,
    "copy number": copy_number.heatmap,
    "tissue": tissue_maps,
    "funnel": overview.funnel,
    "by cancer": heatmaps.by_cancer,
    "by cluster": heatmaps.by_cluster,
    "upset": overview.upset,
    "terms": go_terms,
    "in cancer": maps.genes_in_cancer,
    "across cancers": maps.genes_across_cancers,
    "answer": answer_figure,
}


def figure_files(subjects: Mapping[str, Subject], *, simulated: bool) -> dict[str, bytes]:
    """By file name."""
    files: dict[str, bytes] = {}
    with house_style(), _collector_paused():
        for name, subject in subjects.items():
            files |= {f"{name}.{end}": data for end, data in as_files(_drawn(subject, simulated)).items()}
            gc.collect(0)
    return files


def draw_figure(subject: Subject, *, simulated: bool = False) -> Figure:
    """Laid out, to be shown or saved in any format."""
    with house_style():
        figure = _drawn(subject, simulated)
    keep_house_font(figure)
    return figure


def _drawn(subject: Subject, simulated: bool) -> Figure:
    """A figure travels without its report. The mark goes beside the title, which leaves room for it."""
    figure = _DRAWINGS[subject.kind](**subject.data)
    if simulated:
        top = 1 - 0.06 / figure.get_figheight()
        figure.text(0.993, top, "Simulated data", ha="right", va="top", size=SMALL, color=MUTED)
    return figure


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A figure is a web of cycles. Collecting it once, when it is saved, is quick and frees its pixels."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
