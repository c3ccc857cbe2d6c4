"""Checksums and versions that say what a result was made from."""

import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pandas as pd

_PACKAGES = (
    "anndata edgepython faiss-cpu goatools gseapy harmonypy igraph jinja2 keras matplotlib numpy pandas "
    "scanpy scikit-learn scipy seaborn tensorflow"
)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def series_digests(series: Mapping[str, pd.Series]) -> dict[str, str]:
    return {
        name: hashlib.sha256(" ".join(values.index).encode() + values.to_numpy().tobytes()).hexdigest()
        for name, values in series.items()
    }


@cache
def package_versions() -> dict[str, str]:
    return {name: version(name) for name in _PACKAGES.split()}


@cache
def code_digest() -> str:
    """Changes with pancan's source, its reference data, or the version of a library that it computes with."""
    package = Path(__file__).parents[1]
    files = sorted([*package.rglob("*.py"), *package.glob("reference/data/*.*")])
    return hashlib.sha256(
        repr(([file_digest(path) for path in files], package_versions())).encode()
    ).hexdigest()
