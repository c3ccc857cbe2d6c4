"""Finds the matrices in a folder, and the files that belong to each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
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
_FEATURE_WORDS = {"features", "feature", "genes", "gene", "genenames", "rownames"}
_CELL_WORDS = {"barcodes", "barcode", "cells", "cell", "cellnames", "colnames"}
_PLAIN_WORDS = {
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
}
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
        lists = (
            _companion(self.path, _FEATURE_WORDS, "features"),
            _companion(self.path, _CELL_WORDS, "barcodes"),
        )
        return [self.path, *lists]


def find_matrix(path: Path, member: str | None = None) -> Found:
    """The one matrix that a file, folder or shared start of file names means."""
    if path.is_file():
        return Found(format_of(path), path)
    if _is_zarr(path):
        return Found(Format.ZARR, path)
    if path.is_dir():
        return _only(find_matrices(path), path, member)
    starting = [
        file for file in _listing(path.parent) if file.name.startswith(path.name) and _is_market(file)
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
    return Format.MARKET if start.startswith(b"%%MatrixMarket") or _is_market(path) else Format.TEXT


def find_matrices(folder: Path) -> list[Found]:
    """One for each sample: a filtered matrix hides its raw one, and an h5 file its mtx twin."""
    found = [item for path in _walk(folder) if (item := _as_matrix(path))]
    best: dict[str, Found] = {}
    for item in sorted(
        found, key=lambda item: (bool(_UNFILTERED.search(_inner_name(item, folder))), item.format.value)
    ):
        key = _UNFILTERED.sub("filtered", _inner_name(item, folder))
        best.setdefault(re.sub(r"(/(hg\d+|grch\d+))?/matrix$|_h5$", "", key), item)
    return sorted(best.values(), key=lambda item: item.path)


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
    if _is_market(path):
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
    return Found(Format.TEXT, path) if _TEXT_NAME.fullmatch(path.name) and is_text_matrix(path) else None


def _companion(matrix: Path, words: set[str], role: str) -> Path:
    """The list with the matrix's own prefix, or else the one list that belongs to no other matrix."""
    beside = _listing(matrix.parent)
    lists = [path for path in beside if words & set(_words(path)) and path.is_file() and not _is_market(path)]
    lists = [
        path for path in lists if _last_role_word(path) in words and not path.name.endswith((".h5", ".h5ad"))
    ]
    others = {_prefix(path) for path in beside if _is_market(path)}
    fitting = [path for path in lists if _prefix(path) == _prefix(matrix)] or [
        path for path in lists if _prefix(path) not in others
    ]
    if fitting and len({_prefix(path) for path in fitting}) == 1:
        return min(fitting, key=lambda path: ("metadata" in path.name, len(path.name), path.name))
    raise InputError(
        f"has no single list of {role} beside it. Sought: a file named like {matrix.name}, with "
        f"{' or '.join(sorted(word for word in words if word.endswith('s') and 'names' not in word))} in its name. Found: {_some([path.name for path in beside])}."
    )


def _last_role_word(path: Path) -> str:
    return [word for word in _words(path) if word in _FEATURE_WORDS | _CELL_WORDS][-1]


def _words(path: Path) -> list[str]:
    return re.findall(r"[^\W_]+", plain_name(path).lower())


def _prefix(path: Path) -> tuple[str, ...]:
    return tuple(word for word in _words(path) if word not in _FEATURE_WORDS | _CELL_WORDS | _PLAIN_WORDS)


def _is_market(path: Path) -> bool:
    return bool(re.search(r"\.mtx(\.(gz|bz2|xz))?$", path.name, re.IGNORECASE))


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
