"""Has the figures drawn in the second process, so that the first need not load the plotting libraries."""

from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from pancan.core.second_process import preload
from pancan.core.workers import Workers

if TYPE_CHECKING:
    from pancan.report.subjects.subject import Subject
    from pancan.runs.annotated import AnnotatedCells

Drawing = Future[dict[str, bytes]]  # figures' files, by name
DRAWING_CODE = "pancan.report.figures.catalogue"


def prepare_drawing(workers: Workers) -> None:
    """Has the second process import the plotting libraries while the first is busy."""
    if workers.second_process:
        workers.aside(partial(preload, DRAWING_CODE), holds_interpreter=True)


def draw_ahead(cells: "AnnotatedCells", workers: Workers) -> Drawing:
    """Starts the figures that need no genes, while weighing the genes leaves a core idle."""
    from pancan.report.subjects.cells import check_subjects

    return start_drawing(check_subjects(cells), workers, simulated=cells.cohort.simulated)


def start_drawing(subjects: Mapping[str, "Subject"], workers: Workers, *, simulated: bool) -> Drawing:
    return workers.aside(partial(_draw, subjects, simulated), holds_interpreter=bool(subjects))


def _draw(subjects: Mapping[str, "Subject"], simulated: bool) -> dict[str, bytes]:
    if not subjects:
        return {}
    from pancan.report.figures.catalogue import figure_files

    return figure_files(subjects, simulated=simulated)
