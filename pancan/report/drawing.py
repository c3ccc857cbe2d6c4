"""Has the figures drawn in the second process, so that the first need not load the plotting libraries."""

from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pancan.core.second_process import preload
from pancan.core.workers import Workers

if TYPE_CHECKING:
    from pancan.report.subjects.subject import Subject

DRAWING_CODE = "pancan.report.figures.catalogue"


def prepare_drawing(workers: Workers) -> None:
    """Has the second process import the plotting libraries while the first is busy."""
    if workers.second_process:
        workers.aside(partial(preload, DRAWING_CODE), holds_interpreter=True)


def start_drawing(
    subjects: Mapping[str, "Subject"], folder: Path, workers: Workers, *, simulated: bool
) -> Future[None]:
    return workers.aside(partial(_draw, subjects, folder, simulated), holds_interpreter=bool(subjects))


def _draw(subjects: Mapping[str, "Subject"], folder: Path, simulated: bool) -> None:
    if subjects:
        from pancan.report.figures.catalogue import write_figures

        write_figures(subjects, folder, simulated=simulated)
