"""Writes what people read of a run: the page, its figures and the workbook."""

from collections.abc import Sequence
from pathlib import Path

from pancan.errors import InputError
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
    content = gather_content(results, _measured_symbols(settings.genes, results), workers)
    figures, workbook = folder / "figures", folder / "candidates.xlsx"
    write_figures(content, figures)
    write_workbook(content, workbook)
    page = render_page(content, page_blocks(content), figures, workbook)
    (folder / REPORT_FILE).write_text(page, encoding="utf-8")


def _measured_symbols(names: Sequence[str], results: Results) -> list[str]:
    symbols = list(dict.fromkeys(map(find_gene, names)))
    if unmeasured := sorted(set(symbols).difference(results.profiles.genes)):
        raise InputError(
            f"No dataset of this run measured {', '.join(unmeasured)}, so there is nothing to draw."
        )
    return symbols
