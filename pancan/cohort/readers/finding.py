"""Finds the matrices in a folder, and the files that belong to each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import chain
from os.path import commonprefix
from pathlib import Path

import h5py

from pancan.cohort.readers.tenx import matrix_groups
from pancan.cohort.readers.text import is_text_matrix
from pancan.errors import InputError
from pancan.files import open_bytes, require_file

_SEURAT_ADVICE = (
    "is an R object, which only R can read. In R, export the counts and annotations: "
    'DropletUtils::write10xCounts("counts", GetAssayData(x, assay = "RNA", layer = "counts")); '
    'write.csv(x[[]], "cells.csv"). Then give the folder as `path` and the table as `metadata`.'
)
_ENDING = re.compile(
    r"(\.(gz|bz2|xz|zip|tar|tgz|mtx|h5|hdf5|h5ad|loom|zarr|txt|tsv|csv|tab))+$", re.IGNORECASE
)
_ROLE_WORDS = {
    "features": ("features", "genes", "feature", "gene", "genenames", "rownames"),
    "barcodes": ("barcodes", "cells", "barcode", "cell", "cellnames", "colnames"),
}
_PLAIN_WORDS = {
    *(
        "matrix",
        "count",
        "counts",
        "sparse",
        "exp",
        "data",
        "umicounts",
        "tpm",
        "all",
        "dge",
        "names",
        "metadata",
    ),
    *chain(*_ROLE_WORDS.values()),
}
_MARKET_NAME = re.compile(r"\.mtx(\.(gz|bz2|xz))?$", re.IGNORECASE)
_UNFILTERED = re.compile(r"(?<![a-z])(raw|unfiltered)(?![a-z])")
_TEXT_NAME = re.compile(r".*\.(txt|tsv|csv|tab|st|matrix|counts)(\.(gz|bz2|xz))?", re.IGNORECASE)


class Format(Enum):
    """Where one matrix is present in two formats, the earlier is read."""

    HDF5 = auto()
    ZARR = auto()
    MARKET = auto()
    TEXT = auto()
    ARCHIVE = auto()


@dataclass(frozen=True)
class Found:
    format: Format
    path: Path

    def files(self) -> list[Path]:
        """All that is read. For Matrix Market: the matrix, its features and its cells."""
        if self.format is Format.ZARR:
            return sorted(path for path in self.path.rglob("*") if path.is_file())
        if self.format is not Format.MARKET:
            return [self.path]
        return [self.path, *(_companion(self.path, role) for role in _ROLE_WORDS)]


def find_matrix(path: Path, member: str | None = None) -> Found:
    """The one matrix that a file, folder or shared start of file names means."""
    if path.is_file():
        return Found(format_of(path), path)
    if path.is_dir():
        return _only(find_matrices(path), path, member)
    starting = [
        file
        for file in _listing(path.parent)
        if file.name.startswith(path.name) and _MARKET_NAME.search(file.name)
    ]
    if len(starting) != 1:
        raise InputError("no such file or folder.")
    return Found(Format.MARKET, starting[0])


def format_of(path: Path) -> Format:
    """By content, as downloads are often misnamed."""
    require_file(path)
    with open_bytes(path) as file:
        start = file.read(512)
    if path.name.lower().endswith(
        (".rds", ".rda", ".rdata", ".rds.gz", ".qs", ".h5seurat")
    ) or start.startswith((b"X\n\0", b"RDX")):
        raise InputError(_SEURAT_ADVICE)
    if path.suffix.lower() in (".xlsx", ".xls"):
        raise InputError("is a workbook. Save the matrix as CSV.")
    if start.lstrip().lower().startswith((b"<!doctype", b"<html", b"version https://git-lfs")):
        raise InputError("is a web page or a pointer, not the data. Download the file again.")
    if start.startswith(b"\x89HDF") or path.suffix.lower() in (".h5", ".h5ad", ".loom"):
        return Format.HDF5
    if start.startswith(b"PK\x03\x04") or start[257:262] == b"ustar":
        return Format.ARCHIVE
    return (
        Format.MARKET
        if start.startswith(b"%%MatrixMarket") or _MARKET_NAME.search(path.name)
        else Format.TEXT
    )


def find_matrices(folder: Path) -> list[Found]:
    """One for each sample: a filtered matrix hides its raw one, and an h5 file its mtx twin."""
    if _is_zarr(folder):
        return [Found(Format.ZARR, folder)]
    found = [item for path in _walk(folder) if (item := _as_matrix(path))]
    best: dict[str, Found] = {}
    for item in sorted(
        found, key=lambda item: (bool(_UNFILTERED.search(_inner_name(item, folder))), item.format.value)
    ):
        key = _UNFILTERED.sub("filtered", _inner_name(item, folder))
        best.setdefault(re.sub(r"(/(hg\d+|grch\d+))?/matrix$|_h5$", "", key), item)
    return sorted(best.values(), key=lambda item: item.path)


def tables_beside(matrix: Path) -> list[Path]:
    """The few files in its folder that are most likely to annotate it: those whose names start most alike."""
    tables = [
        path for path in _listing(matrix.parent) if _TEXT_NAME.fullmatch(path.name) or path.suffix == ".xlsx"
    ]
    tables = [path for path in tables if path != matrix and _role(path.name) != "features"]
    likeliest = sorted(tables, key=lambda path: -len(commonprefix([path.name, matrix.name])))[:5]
    return [path for path in likeliest if not is_text_matrix(path)]


def plain_name(path: Path) -> str:
    return _ENDING.sub("", path.name)


def _inner_name(item: Found, folder: Path) -> str:
    return item.path.with_name(plain_name(item.path) or "matrix").relative_to(folder).as_posix().lower()


def _only(found: list[Found], folder: Path, member: str | None) -> Found:
    names = {item.path.relative_to(folder).as_posix(): item for item in found}
    fitting = [name for name in names if (member or "").casefold() in name.casefold()]
    whole = [
        name for name in fitting if re.search(rf"(?<![^\W_]){re.escape(member or '')}(?![^\W_])", name, re.I)
    ]
    if len(chosen := (member and whole) or fitting) == 1:
        return names[chosen[0]]
    if names:
        problem = f"holds {len(chosen)} matrices" + (f" that fit '{member}'" if member else "")
        raise InputError(
            f"{problem}. Choose one with `member`, by part of its name: {_some(chosen or list(names))}."
        )
    present = [path.relative_to(folder).as_posix() for path in _walk(folder)]
    raise InputError(
        f"holds no matrix. Sought: mtx, h5, h5ad, loom, zarr or a text matrix. Found: {_some(present)}."
    )


def _as_matrix(path: Path) -> Found | None:
    if path.is_dir():
        return Found(Format.ZARR, path)
    if _MARKET_NAME.search(path.name):
        return Found(Format.MARKET, path)
    if path.name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz")):
        return Found(Format.ARCHIVE, path)
    if path.name.lower().endswith((".h5ad", ".loom", ".h5ad.gz", ".loom.gz", ".h5.gz")):
        return Found(Format.HDF5, path)
    if path.suffix.lower() in (".h5", ".hdf5"):
        with suppress(OSError), h5py.File(path) as file:
            if not matrix_groups(file) and "obs" not in file:
                return None
        return Found(Format.HDF5, path)
    is_list = _words(path.name)[-1:] in (["features"], ["barcodes"])
    return (
        Found(Format.TEXT, path)
        if _TEXT_NAME.fullmatch(path.name) and not is_list and is_text_matrix(path)
        else None
    )


def _companion(matrix: Path, role: str) -> Path:
    """The list with the matrix's own prefix, or else the one list that belongs to no other matrix."""
    beside = [path.name for path in _listing(matrix.parent)]
    lists = [name for name in beside if _role(name) == role]
    taken = {_prefix(name) for name in beside if _MARKET_NAME.search(name)}
    own = [name for name in lists if _prefix(name) == _prefix(matrix.name)]
    fitting = own or [name for name in lists if _prefix(name) not in taken]
    if len(set(map(_prefix, fitting))) != 1:
        words = " or ".join(_ROLE_WORDS[role][:2])
        raise InputError(
            f"has no single list of {role} beside it. Sought: a file named like {matrix.name}, "
            f"with {words} in its name. Found: {_some(beside)}."
        )
    return matrix.with_name(min(fitting, key=lambda name: ("metadata" in name, len(name), name)))


@lru_cache(maxsize=10_000)  # a GEO folder holds hundreds of samples, and each looks through all the names
def _role(name: str) -> str | None:
    roles = [role for word in _words(name) for role, words in _ROLE_WORDS.items() if word in words]
    return roles[-1] if roles and _TEXT_NAME.fullmatch(name) else None


@lru_cache(maxsize=10_000)
def _prefix(name: str) -> tuple[str, ...]:
    return tuple(word for word in _words(name) if word not in _PLAIN_WORDS)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _ENDING.sub("", name).lower())


def _is_zarr(path: Path) -> bool:
    return (path / ".zgroup").is_file() or (path / "zarr.json").is_file()


def _listing(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    return [path for path in paths if not path.name.startswith((".", "__MACOSX"))]


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Files and zarr stores. Cell Ranger's analyses and pancan's own results hold no input."""
    above = (*above, folder.resolve())
    for path in _listing(folder):
        if path.is_file() or _is_zarr(path):
            yield path
        elif path.is_dir() and path.resolve() not in above and not _holds_results(path):
            yield from _walk(path, above)


def _holds_results(folder: Path) -> bool:
    return (folder / "run.json").exists() or (folder / "diffexp").exists()


def _some(names: list[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "") or "nothing"
