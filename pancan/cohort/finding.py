"""Finds the matrices in a folder, and the files that belong to each."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

import h5py

from pancan.core.files import open_bytes, require_file
from pancan.core.folders import LEDGER, STORE
from pancan.errors import InputError
from pancan.readers.archives import is_archive
from pancan.readers.names import MARKET_NAME, TEXT_NAME, listing, market_lists, plain_name, some_of
from pancan.readers.outputs import choice_notes, main_matrices
from pancan.readers.r.exports import OTHER_LOADERS, R_NAME, R_START, export_advice
from pancan.readers.spatial.finding import section_files
from pancan.reference.identity import are_genes

_HDF5_NAME = re.compile(r"\.(h5|hdf5|h5ad|h5mu|loom)(\.gz)?$", re.IGNORECASE)
_NO_MATRIX = re.compile(r"ckpt\.tar\.gz|all_summaries\.zip")  # of CellBender and Parse


class Format(Enum):
    """Where one matrix is present in two formats, the earlier is read."""

    HDF5 = auto()
    ZARR = auto()
    MARKET = auto()
    TEXT = auto()
    R = auto()
    ARCHIVE = auto()


@dataclass(frozen=True)
class Found:
    format: Format
    path: Path
    is_corrected: bool = field(default=False, compare=False)  # for ambient RNA, by CellBender

    def files(self) -> list[Path]:
        """All that is read. For Matrix Market: the matrix, its features and its cells."""
        if self.format is Format.ZARR:
            tree = os.walk(self.path, followlinks=True)  # as zarr does
            paths = (Path(folder, name) for folder, _, names in tree for name in names)
            return sorted(filter(Path.is_file, paths))
        if self.format is not Format.MARKET:
            return [self.path]
        return [self.path, *market_lists(self.path)]

    def side_files(self) -> list[Path]:
        """The positions and pictures that are read with it."""
        return list(section_files(self.path).values()) if self.format in (Format.HDF5, Format.MARKET) else []

    def notes(self, asked: Path, member: str | None) -> list[str]:
        """On pancan's choice of it, where `asked` and `member` left one."""
        was_chosen = self.path != asked and member is None
        return choice_notes("/".join(self.path.parts[-3:]), self.is_corrected) if was_chosen else []


def find_matrix(path: Path, member: str | None = None) -> Found:
    """The one matrix that a file, folder or shared start of file names means."""
    if path.is_file():
        return Found(format_of(path), path)
    if path.is_dir():
        return _only(path, member)
    start = re.compile(rf"{re.escape(path.name.rstrip('_-.'))}[_.\-]matrix{MARKET_NAME.pattern}")
    starting = [file for file in listing(path.parent) if start.match(file.name)]
    if len(starting) != 1:
        raise InputError("no such file or folder.")
    return Found(Format.MARKET, starting[0])


def format_of(path: Path) -> Format:
    """By content, as downloads are often misnamed."""
    require_file(path)
    with open_bytes(path) as file:
        start = file.read(512)
    if path.suffix.lower() in (".xlsx", ".xls"):
        raise InputError("is a workbook. Save the matrix as CSV.")
    if start.lstrip().lower().startswith((b"<!doctype", b"<html", b"version https://git-lfs")):
        raise InputError("is a web page or a pointer, not the data. Download the file again.")
    if path.suffix.lower() in OTHER_LOADERS:
        raise InputError(f"is in a format that only R reads. {export_advice(path)}")
    if R_START.match(start):
        return Format.R
    if h5py.is_hdf5(path) or start.startswith(b"\x89HDF") or _HDF5_NAME.search(path.name):
        return Format.HDF5
    if is_archive(path):
        return Format.ARCHIVE
    if R_NAME.search(path.name):
        return Format.R
    is_market = start.startswith(b"%%MatrixMarket") or MARKET_NAME.search(path.name)
    return Format.MARKET if is_market else Format.TEXT


def find_matrices(folder: Path) -> list[Found]:
    """The main matrix of each sample."""
    return list(_main(_matrices_among(_contents(folder))).values())


def _contents(folder: Path) -> dict[str, Path]:
    """By their paths within the folder."""
    paths, depth = [folder] if _is_zarr(folder) else _walk(folder), len(folder.parts)
    return {"/".join(path.parts[depth:]) or ".": path for path in paths}


def _matrices_among(contents: dict[str, Path]) -> dict[str, Found]:
    return {name: found for name, path in contents.items() if (found := _as_matrix(path))}


def _main(matrices: dict[str, Found]) -> dict[str, Found]:
    by_format = sorted(matrices, key=lambda name: matrices[name].format.value)
    corrected = [name for name, item in matrices.items() if item.is_corrected]
    return {name: matrices[name] for name in sorted(main_matrices(by_format, corrected), key=Path)}


def _only(folder: Path, member: str | None) -> Found:
    contents = _contents(folder)
    chosen = _main(_fitting(contents, member) if member else _matrices_among(contents))
    # An R file may hold anything, such as a table of results, and only reading it whole would tell.
    certain = [item for item in chosen.values() if item.format is not Format.R]
    if len(certain) == 1 and not member:
        return certain[0]
    if len(chosen) == 1:
        return next(iter(chosen.values()))
    if not (choices := chosen or _main(_matrices_among(contents))):
        raise InputError(
            f"holds no matrix. Sought: mtx, h5, h5ad, loom, zarr, rds or text. Found: {some_of([*contents])}."
        )
    problem = f"holds {len(chosen)} matrices" + (f" that fit '{member}'" if member else "")
    raise InputError(f"{problem}. Choose one with `member`, by part of its name: {some_of(list(choices))}.")


def _fitting(contents: dict[str, Path], member: str) -> dict[str, Found]:
    """`P1` means P1 rather than P10. A member may also name a matrix that is not its sample's main one.

    Only files whose names fit are opened, or each sample of a folder would open all the others.
    """
    text = re.escape(member)
    for pattern in (rf"^{text}$", rf"(?<![^\W_]){text}(?![^\W_])", text):
        fits = re.compile(pattern, re.IGNORECASE).search
        if fitting := _matrices_among({name: path for name, path in contents.items() if fits(name)}):
            return fitting
    return {}


def _as_matrix(path: Path) -> Found | None:
    if path.is_dir():
        return Found(Format.ZARR, path)
    if MARKET_NAME.search(path.name):
        return Found(Format.MARKET, path)
    if path.name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz")):
        return None if _NO_MATRIX.search(path.name) else Found(Format.ARCHIVE, path)
    if R_NAME.search(path.name):
        return Found(Format.R, path)
    if path.suffix.lower() in (".h5", ".hdf5"):
        from pancan.readers.tenx import is_from_cellbender, matrix_groups  # a rerun seldom needs a reader

        with suppress(OSError), h5py.File(path) as file:
            holds_matrix = matrix_groups(file) or "obs" in file or "row_attrs" in file
            return Found(Format.HDF5, path, is_from_cellbender(file)) if holds_matrix else None
    if _HDF5_NAME.search(path.name):
        return Found(Format.HDF5, path)
    if not TEXT_NAME.fullmatch(path.name) or plain_name(path).endswith(("features", "barcodes")):
        return None
    from pancan.readers.text.matrix import is_text_matrix

    return Found(Format.TEXT, path) if is_text_matrix(path, are_genes) else None


def _is_zarr(path: Path) -> bool:
    return (path / ".zgroup").is_file() or (path / "zarr.json").is_file()


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Files and zarr stores. Cell Ranger's analyses and pancan's own results hold no input."""
    above = (*above, folder.resolve())
    for path in listing(folder):
        if path.is_file() or _is_zarr(path):
            yield path
        elif path.is_dir() and path.resolve() not in above and not _holds_results(path):
            yield from _walk(path, above)


def _holds_results(folder: Path) -> bool:
    """A run that is under way, or was killed, has no run.json."""
    signs = ("run.json", f"{STORE}/{LEDGER}", "diffexp")
    return folder.name == STORE or any((folder / sign).exists() for sign in signs)
