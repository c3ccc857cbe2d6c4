"""What the names of files say about them, and about which belong together."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain
from pathlib import Path

from pancan.core.wording import some_in_words
from pancan.errors import InputError

_ENDING = re.compile(
    r"(\.(gz|bz2|xz|zip|tar|tgz|mtx|h5|hdf5|h5ad|h5mu|loom|zarr|rds|rda|rdata|txt|tsv|csv|tab|st))+$",
    re.IGNORECASE,
)
_ROLE_WORDS = {
    "features": ("features", "genes", "feature", "gene", "genenames", "rownames", "rows"),
    "barcodes": ("barcodes", "cells", "barcode", "cell", "cellnames", "colnames", "cols"),
}
_PLAIN_WORDS = {
    *("matrix", "count", "counts", "sparse", "exp", "data"),
    *("umicounts", "tpm", "all", "dge", "names", "metadata", "mtx"),
    *chain(*_ROLE_WORDS.values()),
}
MARKET_NAME = re.compile(r"\.mtx(\.(gz|bz2|xz))?$", re.IGNORECASE)
TEXT_NAME = re.compile(
    r".*\.(txt|tsv|csv|tab|st|matrix|counts|mtx_rows|mtx_cols)(\.(gz|bz2|xz))?", re.IGNORECASE
)


def market_lists(matrix: Path) -> tuple[Path, Path]:
    """The features and the barcodes of a Matrix Market file."""
    features, barcodes = (_companion(matrix, role) for role in _ROLE_WORDS)
    return features, barcodes


def tables_beside(matrix: Path, matrices: Collection[Path]) -> list[Path]:
    """The few files that are most likely to annotate it: named most alike, and not after another sample."""
    others = {_prefix(path.name)[:1] for path in matrices if path.parent == matrix.parent}
    others -= {_prefix(matrix.name)[:1], ()}
    tables = [
        path
        for path in listing(matrix.parent)
        if TEXT_NAME.fullmatch(path.name) or path.suffix == ".xlsx"
        if path not in matrices and _role(path.name) != "features" and _prefix(path.name)[:1] not in others
    ]
    return sorted(tables, key=lambda path: -SequenceMatcher(None, path.name, matrix.name).ratio())[:5]


def plain_name(path: Path) -> str:
    return without_ending(path.name)


def without_ending(name: str) -> str:
    return _ENDING.sub("", name)


def listing(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir(), key=lambda path: path.name) if folder.is_dir() else []
    return [path for path in paths if not path.name.startswith((".", "__MACOSX"))]


def some_of(names: list[str]) -> str:
    return some_in_words(names, most=12) or "nothing"


def _companion(matrix: Path, role: str) -> Path:
    """The list with the matrix's own prefix, or else the one list that belongs to no other matrix."""
    beside = [path.name for path in listing(matrix.parent)]
    lists = [name for name in beside if _role(name) == role]
    taken = {_prefix(name) for name in beside if MARKET_NAME.search(name)}
    own = [name for name in lists if _prefix(name) == _prefix(matrix.name)]
    fitting = own or [name for name in lists if _prefix(name) not in taken]
    if len(set(map(_prefix, fitting))) != 1:
        words = " or ".join(_ROLE_WORDS[role][:2])
        raise InputError(
            f"has no single list of {role} beside it. Sought: a file named like {matrix.name}, "
            f"with {words} in its name. Found: {some_of(beside)}."
        )
    return matrix.with_name(min(fitting, key=lambda name: ("metadata" in name, len(name), name)))


@lru_cache(maxsize=10_000)  # a GEO folder holds hundreds of samples, and each looks through all the names
def _role(name: str) -> str | None:
    """Rows are genes, except to alevin."""
    name = name.replace("quants_mat_rows", "quants_mat_cells").replace("quants_mat_cols", "quants_mat_genes")
    roles = [role for word in _words(name) for role, words in _ROLE_WORDS.items() if word in words]
    return roles[-1] if roles and TEXT_NAME.fullmatch(name) else None


@lru_cache(maxsize=10_000)
def _prefix(name: str) -> tuple[str, ...]:
    return tuple(word for word in _words(name) if word not in _PLAIN_WORDS)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _ENDING.sub("", name).lower())
