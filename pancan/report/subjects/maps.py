"""The cells that the figures' maps draw, and how many maps a figure has room for."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import pandas as pd

from pancan.report.content import Content

_MOST_COLUMNS, _MOST_PANELS = 8, 96


@dataclass(frozen=True)
class MappedCells:
    """`cells` has `x y` from 0 to 1, and a column of names for each key of `colours`."""

    cells: pd.DataFrame
    colours: dict[str, dict[str, str]]
    cancers: list[str]


def mapped_cells(content: Content, groupings: Sequence[str]) -> MappedCells:
    cells = content.cells[["x", "y", *groupings]].astype(dict.fromkeys(groupings, "category"))
    return MappedCells(cells, {name: content.colours[name] for name in groupings}, content.cancers)


def most_genes(cancers: int, panels: int = _MOST_PANELS) -> int:
    """How many genes can be shown in every cancer, in about so many panels."""
    return max(panels // panels_and_columns(cancers)[0], 2)


def panels_and_columns(cancers: int) -> tuple[int, int]:
    """Panels for each gene, and columns. With three cancers or more, each gene starts a row."""
    maps = cancers + (cancers > 1)
    if maps <= 3:
        return maps, 6
    rows = ceil(maps / _MOST_COLUMNS)
    columns = ceil(maps / rows)
    return rows * columns, columns
