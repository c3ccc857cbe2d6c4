"""What every reader gives: annotations in memory, and matrices still on disk."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pancan.errors import InputError
from pancan.readers.blocks import Array, Part, Slab, dense_parts, sparse_parts
from pancan.readers.limits import check_shape
from pancan.readers.spatial.images import TissueImage
from pancan.readers.spreadsheets import column_key

MAIN = "X"
PEEK_SIZE = 20_000
EXPRESSION = "Gene Expression"
OTHER_ASSAYS = ("Antibody Capture", "Peaks", "CRISPR Guide Capture", "Multiplexing Capture")
# BD's antibodies and sample tags, BioLegend's antibodies, and the summary lines of HTSeq and STAR.
_NO_GENE = (
    r"(?i)[|._-](p|st)AbO$|[|.]AHS\d{4}|\(Ab\)$|[-_.]TotalSeq"
    r"|^(__|N_)?(no_?feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|unmapped|multimapping)$"
)
_REJECTED_PROBE = "^DEPRECATED[_-]"
_TYPE_COLUMNS = ("featuretype", "featuretypes")
_NAME_COLUMNS = (
    *("genename", "genenames", "featurename", "genesymbol", "genesymbols", "symbol", "hgncsymbol"),
    *("geneshortname", "gene", "name", "features"),
)


@dataclass(frozen=True)
class Matrix:
    features: pd.DataFrame  # from `describe_features`
    peek: np.ndarray  # a few of its non-zero values
    parts: list[Part]
    on_request: bool = False  # never chosen unless `layer` names it


@dataclass(frozen=True)
class Source:
    format: str
    cells: pd.DataFrame  # indexed by id
    matrices: dict[str, Matrix]
    notes: list[str] = field(default_factory=list)
    images: list[TissueImage] = field(default_factory=list)


def describe_features(table: pd.DataFrame) -> pd.DataFrame:
    """`name`, Ensembl `id` (or ""), `is_gene` and `is_rejected`, from whichever columns hold them.

    The first column is the file's own name for a feature, and is used unless it holds ids or numbers.
    A rejected feature is a probe that its maker found unspecific.
    """
    columns = [(column_key(name), column) for name, column in table.items()]
    texts = [(key, column) for key, column in columns if not pd.api.types.is_numeric_dtype(column)]
    ids = next((column for _, column in texts if _mostly(column, r".*ENS[A-Z]*G\d{6}")), None)
    named = [column for wanted in _NAME_COLUMNS for key, column in texts if key == wanted]
    own = table.iloc[:, 0]
    names = next((column for column in (own, *named) if not _mostly(column, r"ENS[A-Z]*G\d|\d+$")), own)
    is_gene = np.ones(len(table), bool)
    for key, column in texts:
        if key in _TYPE_COLUMNS and column.isin([EXPRESSION, *OTHER_ASSAYS]).any():
            is_gene = (column == EXPRESSION).to_numpy(bool, na_value=False)
            if not is_gene.any():
                raise InputError(f"holds no gene expression, only {', '.join(map(str, column.unique()))}.")
    if names is not own:
        names = names.astype(object).where(names.notna(), own.astype(object))
    described = _judge_names(_texts(names), None if ids is None else _texts(ids))
    passed = table["filtered_probes"].to_numpy(bool) if "filtered_probes" in table else np.True_
    return described.assign(
        is_gene=described["is_gene"] & is_gene, is_rejected=described["is_rejected"] | ~passed
    )


@lru_cache(maxsize=4)  # the samples of one study share their features
def _judge_names(names: tuple[str, ...], ids: tuple[str, ...] | None) -> pd.DataFrame:
    table = pd.DataFrame({"name": _trimmed(names), "id": "" if ids is None else _trimmed(ids)})
    is_rejected = matching(_REJECTED_PROBE, table["name"]) | matching(_REJECTED_PROBE, table["id"])
    return table.assign(is_gene=~matching(_NO_GENE, table["name"]), is_rejected=is_rejected)


def usable_features(features: pd.DataFrame) -> np.ndarray:
    return (features["is_gene"] & ~features["is_rejected"]).to_numpy()


def matching(pattern: str, names: "np.ndarray | pd.Series") -> np.ndarray:
    return pc.match_substring_regex(pa.array(names, pa.string()), pattern).to_numpy(zero_copy_only=False)


def numbered_cells(count: int) -> pd.DataFrame:
    return pd.DataFrame(index=[f"cell{number}" for number in range(1, count + 1)])


def sparse_matrix(slab: Slab, features: pd.DataFrame, cells: int, *, rows_are_cells: bool) -> Matrix:
    _check_fit((slab.end, slab.width), cells, len(features), rows_are_cells)
    return Matrix(features, peek_into(slab), sparse_parts(slab, rows_are_cells=rows_are_cells))


def peek_into(slab: Slab) -> np.ndarray:
    length = slab.data.shape[0]
    starts = range(0, length, max(length // 2, PEEK_SIZE))[:2]
    peek = np.concatenate([np.zeros(0), *(slab.data[start : start + PEEK_SIZE] for start in starts)])
    return peek[peek != 0]


def dense_matrix(array: Array, features: pd.DataFrame, cells: int, *, rows_are_cells: bool) -> Matrix:
    _check_fit(array.shape, cells, len(features), rows_are_cells)
    rows = max(10 * PEEK_SIZE // array.shape[1], 1)
    peek = np.concatenate([array[start : start + rows] for start in (0, array.shape[0] // 2)], dtype=float)
    chunk_rows = (getattr(array, "chunks", None) or (1,))[0]
    parts = dense_parts(array, rows_are_cells=rows_are_cells, chunk_rows=chunk_rows)
    return Matrix(features, peek[peek != 0], parts)


def _check_fit(stored: tuple[int, ...], cells: int, features: int, rows_are_cells: bool) -> None:
    check_shape(cells, features)
    if stored != ((cells, features) if rows_are_cells else (features, cells)):
        size = " x ".join(f"{length:,}" for length in stored)
        raise InputError(f"its matrix is {size}, but it names {cells:,} cells and {features:,} features.")


def _texts(column: pd.Series) -> tuple[str, ...]:
    return tuple(column.astype(str).tolist())


def _trimmed(names: tuple[str, ...]) -> list[str]:
    return [str(name).strip().strip("'") for name in names]  # MATLAB quotes names so


def _mostly(column: pd.Series, pattern: str) -> bool:
    return column.iloc[:: max(len(column) // 50, 1)].astype(str).str.match(pattern).mean() > 0.5
