"""Writes tables as an Excel file in which text stays text."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from math import isfinite
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format

from pancan.core.tables import as_saved
from pancan.report.colours import ACCENT

_WIDEST, _LONGEST_TEXT = 45, 32_767


def write_spreadsheet(
    path: Path, sheets: Mapping[str, pd.DataFrame], about: Sequence[str], created: str
) -> None:
    """`about` are the paragraphs of the last sheet. Dated by the run, it is the same at every rebuild."""
    with path.open("wb") as file, Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.fromisoformat(created)})
        header = book.add_format({"bold": True, "font_color": "white", "bg_color": ACCENT})
        # The text format keeps a symbol from becoming a date even when its cell is edited.
        text = book.add_format({"num_format": "@"})
        for name, table in sheets.items():
            _write_sheet(book, name, as_saved(table), header, text)
        last = book.add_worksheet("About")
        last.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
        for row, paragraph in enumerate(about):
            last.write_string(row, 0, paragraph)


def _within_a_cell(text: str) -> str:
    cut = " … cut short; the run's tables/ holds all"
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - len(cut)] + cut


def _write_sheet(book: Workbook, name: str, table: pd.DataFrame, header: Format, text: Format) -> None:
    sheet = book.add_worksheet(name)
    for place, (title, column) in enumerate(table.items()):
        values = column.to_numpy(object, na_value="").tolist()
        longest = max(map(len, map(str, values[:50])), default=0) if column.dtype.kind == "O" else 7
        sheet.set_column(place, place, min(max(longest, len(str(title))) + 3, _WIDEST))
        sheet.write_string(0, place, str(title), header)
        for row, value in enumerate(values, start=1):
            if isinstance(value, bool):
                sheet.write_boolean(row, place, value)
            elif isinstance(value, (int, float)) and isfinite(value):
                sheet.write_number(row, place, value)
            elif value != "":
                sheet.write_string(row, place, _within_a_cell(str(value)), text)
    sheet.freeze_panes(1, table.columns.get_loc("gene") + 1 if "gene" in table else 0)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
