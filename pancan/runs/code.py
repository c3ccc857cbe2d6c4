"""The code that can affect a result: what its imports reach, down to reference tables and libraries.

It is read from the source, since importing it all would take longer than a rerun may.
"""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path

from pancan.core.files import file_digest
from pancan.reference.tables import DATA
from pancan.runs.libraries import library_versions

PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)
_DATA_GLOB = re.compile(r'\bDATA\.glob\("([^"]+)"')
_TEMPLATES = "pancan.templates"


@cache
def code_digest(*modules: str) -> str:
    """Changes with these modules of pancan, and with anything that they import or read from the package."""
    own_files, libraries = reached_from(modules)
    described = sorted(map(_file_digest, own_files)), library_versions(libraries), sys.version_info[:2]
    return hashlib.sha256(repr(described).encode()).hexdigest()


def function_digest(function: Callable[..., object]) -> str:
    """The same for a function that has all its imports inside it, whatever else its module holds."""
    source = inspect.getsource(function)
    return hashlib.sha256((source + code_digest(*imported_names(source))).encode()).hexdigest()


def reached_from(modules: Iterable[str]) -> tuple[set[Path], set[str]]:
    """pancan's own files, and the import names of the libraries."""
    own_files, seen, waiting = set(), set(), set(modules)
    while waiting:
        seen.add(name := waiting.pop())
        if source := _source_file(name):
            imported, data = _needs(source)
            own_files |= {source, *data}
            waiting |= {*imported, name.rpartition(".")[0]} - seen
    return own_files, {name.partition(".")[0] for name in seen} - {"pancan", *sys.stdlib_module_names}


def imported_names(source: str) -> list[str]:
    """Each may be a module: `from a import b` gives `a` and `a.b`. Imports within functions count."""
    names = []
    for plain, parent, members in _IMPORT.findall(source):
        names += [plain] if plain else [parent, *(f"{parent}.{each}" for each in re.findall(r"\w+", members))]
    return names


def _source_file(module: str) -> Path | None:
    """None for the package's root as well, which only passes names on and computes nothing."""
    package, *parts = module.split(".")
    return _source_files().get(tuple(parts)) if package == "pancan" and parts else None


@cache
def _source_files() -> dict[tuple[str, ...], Path]:
    return {
        (path.parent if path.stem == "__init__" else path.with_suffix("")).relative_to(PACKAGE).parts: path
        for path in PACKAGE.rglob("*.py")
    }


@cache
def _needs(source_file: Path) -> tuple[list[str], list[Path]]:
    """What it imports, and the packaged files that it names in quotes."""
    source = source_file.read_text(encoding="utf-8")
    data = [path for path in _reference_tables() if f'"{path.stem}"' in source]
    data += [path for pattern in _DATA_GLOB.findall(source) for path in DATA.glob(pattern)]
    if f'"{_TEMPLATES}"' in source and source_file != Path(__file__):
        templates = Path(str(files(_TEMPLATES))).rglob("*")
        data += [path for path in templates if path.is_file() and path.suffix != ".pyc"]
    return imported_names(source), data


@cache
def _reference_tables() -> list[Path]:
    return list(filter(Path.is_file, DATA.iterdir()))


@cache
def _file_digest(path: Path) -> str:
    return f"{path.name} {file_digest(path)}"
