"""Matrix Market files with their lists of features and cells: 10x, GEO, STARsolo, Parse, alevin and 3CA."""

import io
import re
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from pancan.core.files import blaming, open_bytes, read_text, require_file
from pancan.errors import InputError
from pancan.readers.blocks import Slab, spill_entries
from pancan.readers.limits import check_shape
from pancan.readers.market_entries import read_entries, read_header
from pancan.readers.orientation import AreGenes
from pancan.readers.source import MAIN, PEEK_SIZE, Matrix, Source, describe_features
from pancan.readers.spreadsheets import column_key

# Small chunks parse a third faster. Each may keep an offset for every cell, so many cells get larger ones.
SMALL_CHUNK_BYTES, BYTES_A_CELL, CHUNK_BYTES = 2**22, 64, 2**25
_LINE_BYTES = 2**16
_HEADER_WORD = re.compile(r"|x|v1|0|\D*(gene|cell|barcode|feature|symbol|name|id|index|bc|sample)\D*", re.I)
_IDENTIFIER = re.compile(r"\d|[ACGT]{8}")
_CELL_IDS = ("cellname", "bcwells", "cellid", "cell", "barcode", "barcodes")
_CELLS_IN_ROWS = ("all_genes", "quants_mat", "cells_x_genes")  # of Parse, alevin and kallisto


def read_market(matrix: Path, feature_list: Path, cell_list: Path, are_genes: AreGenes) -> Source:
    with open_bytes(matrix) as file:
        header = read_header(file)
        peek = next(read_entries(file, header, 10 * PEEK_SIZE), sparse.coo_array((1, 1))).data
    feature_text, feature_lines = _read_list(feature_list, _feature_lines)
    _, cell_lines = _read_list(cell_list, _lines)
    # Genes in rows is the rule. The lists' lengths settle it unless they are equal.
    is_exception = any(word in feature_list.name for word in _CELLS_IN_ROWS)
    for rows_are_cells in (is_exception, not is_exception):
        width, length = (header.columns, header.rows) if rows_are_cells else (header.rows, header.columns)
        cells = _fit(cell_lines, length, are_genes)
        if cells is not None and (features := _fitting_features(feature_text, width, are_genes)) is not None:
            check_shape(length, width)
            notes = ["Spliced, unspliced and ambiguous counts were summed."] if len(features) < width else []
            part = partial(_spill, matrix, rows_are_cells, len(features))
            return Source("mtx", _indexed(cells), {MAIN: Matrix(features, peek[peek != 0], [part])}, notes)
    raise InputError(
        f"is {header.rows:,} x {header.columns:,}, but {feature_list.name} has {len(feature_lines):,} lines "
        f"and {cell_list.name} has {len(cell_lines):,}."
    )


@lru_cache(maxsize=2)  # the samples of one study share their list of features
def _feature_lines(text: str) -> pd.DataFrame:
    return _lines(text)


@lru_cache(maxsize=4)
def _fitting_features(text: str, length: int, are_genes: AreGenes) -> pd.DataFrame | None:
    if (table := _fit(_feature_lines(text), length, are_genes)) is None:
        return None
    return _features(table[: _gene_count(table.iloc[:, 0].tolist())], are_genes)


def _gene_count(names: list[str]) -> int:
    """alevin-fry may list every gene three times: spliced, then with `-U` unspliced and `-A` ambiguous."""
    genes = names[: len(names) // 3]
    is_triple = names[len(genes) :] == [f"{gene}-{state}" for state in "UA" for gene in genes]
    return len(genes) if is_triple else len(names)


def _spill(path: Path, rows_are_cells: bool, genes: int, stem: Path) -> list[Slab]:
    with open_bytes(path) as file:
        header = read_header(file)
        cells = header.rows if rows_are_cells else header.columns
        entries = read_entries(file, header, min(max(SMALL_CHUNK_BYTES, BYTES_A_CELL * cells), CHUNK_BYTES))
        chunks = (chunk if rows_are_cells else chunk.T for chunk in entries if chunk.nnz)
        return [
            spill_entries(chunk.row, chunk.col % genes, chunk.data, Path(f"{stem}-{number}"))
            for number, chunk in enumerate(chunks)
        ]


def _read_list(path: Path, parse: Callable[[str], pd.DataFrame]) -> tuple[str, pd.DataFrame]:
    require_file(path)
    with blaming(path):
        text = read_text(path)
        return text, parse(text)


def _lines(text: str) -> pd.DataFrame:
    """Every line, a header included. R's header is a field short, and is aligned to the right."""
    first, second, *_ = *text[:_LINE_BYTES].split("\n", 2), ""
    marks = ("\t", ",", ";", '" "')
    separator = next((mark for mark in marks if mark in (second or first)), "\t").strip('"')
    padding = separator if first.count(separator) == second.count(separator) - 1 else ""
    lines = io.BytesIO((padding + text).encode())
    return pd.read_csv(lines, sep=separator, header=None, dtype=str, na_filter=False)


def _fit(lines: pd.DataFrame, length: int, are_genes: AreGenes) -> pd.DataFrame | None:
    if len(lines) == length:
        return lines
    if len(lines) == length + 1 and _has_header(lines, are_genes):
        return lines.iloc[1:].set_axis(lines.iloc[0].tolist(), axis=1)
    return None


def _has_header(lines: pd.DataFrame, are_genes: AreGenes) -> bool:
    """If the line too many were a name, dropping it would shift every other. So it must look unlike them."""
    if _HEADER_WORD.fullmatch(lines.iat[0, 0]):
        return True
    for _, column in lines.head(200).items():
        names = column.tolist()
        is_identifier = np.array([bool(_IDENTIFIER.search(name)) for name in names])
        is_gene = are_genes(names)
        for is_name in (is_identifier & ~is_gene, is_identifier | is_gene):
            if is_name[1:].mean() > 0.9:
                return not is_name[0]
    return False


def _features(table: pd.DataFrame, are_genes: AreGenes) -> pd.DataFrame:
    if 0 in table and table.shape[1] > 1:  # 10x's columns: id, name and type
        table = table.rename(columns={2: "feature_type"}).iloc[:, [1, 0, *range(2, table.shape[1])]]
    others = (name for name, column in table.iloc[:, 1:].items() if _holds_symbols(column, are_genes))
    return describe_features(table.rename(columns={next(others, None): "symbol", "x": "name"}))


def _holds_symbols(column: pd.Series, are_genes: AreGenes) -> bool:
    """Whatever its heading."""
    some = column[:: max(len(column) // 200, 1)]
    return (
        some.nunique() > len(some) / 2
        and np.mean(are_genes(some.tolist()) & ~some.str.match(r"ENS|\d")) > 0.5
    )


def _indexed(table: pd.DataFrame) -> pd.DataFrame:
    if table.columns[0] == "" and not table.iloc[:, 0].str.isdecimal().all():  # row names, of R or pandas
        return table.set_index("")
    columns = {column_key(name): name for name in table}
    keys = (*_CELL_IDS, "x") if len(columns) <= 2 else _CELL_IDS  # R heads a saved vector with `x`
    return table.set_index(next((columns[key] for key in keys if key in columns), table.columns[0]))
