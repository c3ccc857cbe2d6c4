"""Writes what people read of a run: the page, its figures and the workbook."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pancan.progress import console
from pancan.reference.identity import find_gene
from pancan.report.content import gather_content
from pancan.report.figures.catalogue import write_figures
from pancan.report.page import render_page
from pancan.report.page_data import page_blocks
from pancan.report.settings import ReportSettings
from pancan.report.workbook import write_workbook
from pancan.results import Results
from pancan.store.folder import REPORT_FILE
from pancan.workers import Workers


def write_report(results: Results, settings: ReportSettings, *, folder: Path, workers: Workers) -> None:
    content = gather_content(results, list(dict.fromkeys(map(find_gene, settings.genes))), workers)
    if content.unmeasured:
        console.print(f"Warning: no dataset measured {', '.join(content.unmeasured)}; the report says so.")
    figures, workbook = folder / "figures", folder / "candidates.xlsx"
    # Compressing images and data frees the interpreter, so a second thread has room to work.
    with ThreadPoolExecutor(min(workers.slots, 2)) as pool:
        drawing = pool.submit(write_figures, content, figures)
        writing = pool.submit(write_workbook, content, workbook)
        packing = pool.submit(page_blocks, content)
    drawing.result()
    writing.result()
    page = render_page(content, packing.result(), figures, workbook)
    (folder / REPORT_FILE).write_text(page, encoding="utf-8")
