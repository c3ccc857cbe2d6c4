"""Works out from its first lines how a text matrix is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from pancan.core.files import open_text
from pancan.errors import InputError
from pancan.readers.limits import MAX_LINE_LENGTH, MAX_LINES
from pancan.readers.orientation import CELL_WORD, GENE_WORD
from pancan.readers.spreadsheets import column_key
from pancan.readers.text.annotations import ANNOTATION_NAME, count_annotation_rows, holds_text

HEAD_LINES = 40
_VALUE_LINES = 13  # the last of those, which lie below any titles and annotations
BATCH_CHARACTERS = 2**21
_PROBED_FIELDS = 12  # label columns are sought among these
_ANNOTATIONS = re.compile(rf"{GENE_WORD.pattern}|length|start|end|cluster|batch|patient|sample")
# A long table's columns for cell, gene and value, best first.
_LONG_COLUMNS = (
    ("cellindex", "cell", "cellid", "barcode"),
    ("gene", "geneid", "genename", "feature", "bioproduct"),
    ("count", "counts", "rsecadjustedmolecules", "dbecadjustedmolecules", "umi", "umis", "value"),
)


@dataclass(frozen=True)
class TextLayout:
    separator: str
    header: list[str] | None  # as wide as the rows
    first_line: int  # of values, counted from 1
    width: int
    label_count: int  # leading columns that hold no values
    long_columns: list[int] | None  # where each line is one cell, gene and value
    annotations: list[list[str]] = field(default_factory=list)  # the rows between the header and the values
    trailing: list[str] = field(default_factory=list)  # titles of the text columns past `width`

    @property
    def annotation_names(self) -> list[str]:
        """Of the rows above the values, and of the columns beside them."""
        return [
            *(row[0].strip("'") for row in self.annotations),
            *(self.header or [])[1 : self.label_count],
            *self.trailing,
        ]


def line_batches(path: Path, first_line: int = 1) -> Iterator[dict[int, str]]:
    """Lines that hold anything, by number, without the separators that spreadsheets add at the end."""
    with open_text(path) as file:
        seen = 0
        while text := file.read(BATCH_CHARACTERS):
            rest = file.readline(MAX_LINE_LENGTH)
            lines = list(_trimmed_lines(text + rest))
            if len(rest) == MAX_LINE_LENGTH or seen + len(lines) > MAX_LINES:
                raise InputError(
                    f"is past the limits of {MAX_LINES:,} lines of {MAX_LINE_LENGTH:,} characters."
                )
            numbered = enumerate(lines, start=seen + 1)
            if batch := {number: line for number, line in numbered if line and number >= first_line}:
                yield batch
            seen += len(lines)


def _trimmed_lines(text: str) -> Iterator[str]:
    """`find` crosses a long line three times faster than `split` does."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end].rstrip("\n\t;, \x1a")
        start = end


def split_line(line: str, separator: str) -> list[str]:
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"))
    return [field.strip() for field in fields]


def find_layout(path: Path, *, with_annotations: bool = True) -> TextLayout:
    lines = dict(islice((line for batch in line_batches(path) for line in batch.items()), HEAD_LINES))
    if any("\0" in line for line in lines.values()):
        raise InputError("is not text, nor any other format that pancan reads.")
    separator = _separator(list(lines.values()))
    rows = {number: split_line(line, separator) for number, line in lines.items()}
    widths = [len(row) for row in reversed(rows.values()) if len(row) > 1]
    width = Counter(widths[:_VALUE_LINES]).most_common(1)[0][0]
    start = next(number for number, row in rows.items() if not _is_preamble(row, width))
    first, *body = (row for number, row in rows.items() if number >= start)
    if not body:
        raise InputError("has a single line, so it is not an expression matrix.")
    long_columns = _long_columns(first) if width <= _PROBED_FIELDS else None
    trailing: list[str] = []
    if not long_columns and (count := _trailing_count(first, body[-_VALUE_LINES:], width)):
        first, trailing, width = first[:-count], first[-count:], width - count
        body = [row[:width] for row in body]
    label_count = _label_count(first, body[-_VALUE_LINES:], width)
    if long_columns is None and label_count == width:
        raise InputError("has no columns of numbers, so it is not an expression matrix.")
    if not _is_header(first, label_count, width):
        return TextLayout(separator, None, start, width, label_count, None, [], [""] * len(trailing))
    if not width - max(label_count, 1) <= len(first) <= width:
        raise InputError(f"its header has {len(first):,} fields, but its rows have {width:,}.")
    header = [""] * (width - len(first)) + first
    count = count_annotation_rows(body, label_count) if with_annotations and not long_columns else 0
    first_line = list(rows)[len(rows) - len(body) + count] if count else start + 1
    return TextLayout(separator, header, first_line, width, label_count, long_columns, body[:count], trailing)


def _separator(lines: list[str]) -> str:
    """Judged on the last lines, which hold values. Tabs and semicolons come first: a comma may be decimal."""
    last = [re.sub(r'"[^"]*"', "", line) for line in lines[-3:]]
    for separator in "\t;, |":
        if last and sum(separator in line for line in last) > len(last) / 2:
            return separator
    raise InputError("has no columns, so it is not an expression matrix." if lines else "the file is empty.")


def _is_preamble(row: list[str], width: int) -> bool:
    is_comment = row[0].startswith(("#", "sep=")) and len(row) != width
    return is_comment or 2 * len(row) < width or (len(row) == 1 and width <= 2 and " " in row[0])


def _long_columns(header: list[str]) -> list[int] | None:
    keys = [column_key(name) for name in header]
    found = [
        keys.index(hits[0]) for names in _LONG_COLUMNS if (hits := [name for name in names if name in keys])
    ]
    return found if len(found) == len(_LONG_COLUMNS) else None


def _label_count(first: list[str], body: list[list[str]], width: int) -> int:
    columns = list(zip(*(row[:_PROBED_FIELDS] for row in body if len(row) == width), strict=True))
    worded = [holds_text(list(column)) for column in columns]
    titles = first if len(first) == width else [""] * width
    is_label = [
        text or bool(_ANNOTATIONS.fullmatch(column_key(title)) or ANNOTATION_NAME.fullmatch(title))
        for text, title in zip(worded, titles, strict=False)
    ]
    is_label[0] |= len(first) < width or _is_corner(first[0])  # labels that are numbers
    return [*is_label, False].index(False)


def _trailing_count(first: list[str], body: list[list[str]], width: int) -> int:
    """Columns of text after the numbers: gene symbols, or the cells' labels."""
    columns = list(zip(*(row[-_PROBED_FIELDS:] for row in body if len(row) == width), strict=True))
    is_text = [holds_text(list(column)) for column in reversed(columns)]
    return 0 if all(is_text) or len(first) < width - 1 else is_text.index(False)


def _is_corner(field: str) -> bool:
    key = column_key(field).lstrip("#")
    return key in ("", "id", "index", "name") or bool(GENE_WORD.fullmatch(key) or CELL_WORD.fullmatch(key))


def _is_header(row: list[str], label_count: int, width: int) -> bool:
    """Cells may be named by numbers. Such a line is a header if it is short, has a corner, or counts up."""
    fields = row[label_count:]
    if len(row) != width or _is_corner(row[0]) or holds_text(fields):
        return True
    return len(fields) > 4 and all(map(str.isdecimal, fields)) and set(np.diff(list(map(int, fields)))) == {1}
