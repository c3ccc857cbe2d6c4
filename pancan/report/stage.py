"""Writes what people read of a run: the page, its figures and the workbook."""

from functools import partial

from pancan.core.workers import Workers
from pancan.report.content import gather_content
from pancan.report.drawing import DRAWING_CODE, Drawing, start_drawing
from pancan.report.files import FIGURES, WORKBOOK_FILE
from pancan.report.outside_tables import write_outside_tables
from pancan.report.own_genes import own_genes
from pancan.report.page import pack_figures, render_body, render_page
from pancan.report.page_data import page_blocks
from pancan.report.settings import ReportSettings
from pancan.report.spreadsheet import write_spreadsheet
from pancan.report.staged import Staged
from pancan.report.subjects.catalogue import subjects_of
from pancan.report.subjects.subject import Subject
from pancan.report.workbook import workbook_notes, workbook_sheets
from pancan.runs.code import code_digest
from pancan.runs.folder import REPORT_FILE
from pancan.runs.results import Results


def write_report(
    results: Results,
    settings: ReportSettings,
    *,
    staged: Staged,
    workers: Workers,
    ahead: Drawing | None = None,
) -> None:
    """`ahead` is what `draw_ahead` began for these results."""
    content = gather_content(results, own_genes(settings, results), workers)
    subjects, simulated = subjects_of(content), results.provenance["simulated"]
    drawn = ahead.result() if ahead else {}
    to_draw = {
        name: subject
        for name, subject in _changed(subjects, simulated, staged).items()
        if f"{name}.png" not in drawn
    }
    drawing = start_drawing(to_draw, workers, simulated=simulated)
    sheets, notes = workbook_sheets(content), workbook_notes(content)
    created = content.results.provenance["created"]
    write_workbook = partial(write_spreadsheet, staged.folder / WORKBOOK_FILE, sheets, notes, created)
    # The second process takes the workbook too, unless it has all the figures to draw.
    workbook = workers.aside(write_workbook, holds_interpreter=len(to_draw) < len(subjects))
    try:
        write_outside_tables(content, staged.folder)
        blocks, body = page_blocks(content), render_body(content, list(subjects))
        for name, data in (drawn | drawing.result()).items():
            if not (path := staged.folder / FIGURES / name).exists():  # a kept file is a link to the old one
                path.write_bytes(data)
        blocks["figures"], sizes = pack_figures(staged.folder / FIGURES)
    finally:
        workbook.result()  # nothing may still be writing when the folder is published or removed
    page = render_page(content, body, blocks, sizes, staged.folder / WORKBOOK_FILE)
    (staged.folder / REPORT_FILE).write_text(page, encoding="utf-8")


def _changed(subjects: dict[str, Subject], simulated: bool, staged: Staged) -> dict[str, Subject]:
    """Keeps the last report's files of the others."""
    (staged.folder / FIGURES).mkdir()
    code = code_digest(DRAWING_CODE)
    return {
        name: subject
        for name, subject in subjects.items()
        if not staged.keep([f"{FIGURES}/{name}.png", f"{FIGURES}/{name}.svg"], (subject, simulated, code))
    }
