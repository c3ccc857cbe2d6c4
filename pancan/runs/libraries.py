"""The versions of the libraries that a result was computed with."""

import os
import re
from collections.abc import Iterable
from functools import cache
from importlib.metadata import PackageNotFoundError, metadata

# What an import stands for, where that is not one distribution of the same name.
DISTRIBUTIONS = {
    "faiss": ("faiss-cpu", "faiss-gpu", "faiss"),
    "keras": ("keras", "tensorflow", "tensorflow-cpu", "jax"),  # which do its arithmetic
    "pandas": ("pandas", "pyarrow"),  # which holds its text
    "PIL": ("pillow",),
    "sklearn": ("scikit-learn",),
    "tensorflow": ("tensorflow", "tensorflow-cpu"),
    "yaml": ("pyyaml",),
}
# They move work and bytes about, or print. Any library that is not named here counts.
_COMPUTE_NOTHING = {
    *("click", "distributed", "filelock", "loky", "packaging", "platformdirs", "psutil", "requests", "rich"),
    *("setuptools", "tqdm", "typing-extensions", "wheel"),
}
# Other libraries require these for plots and pages of their own, which pancan never asks for.
_ONLY_IF_IMPORTED = {"jinja2", "matplotlib", "pillow", "seaborn", "tensorboard"}
_SHOWN = "anndata faiss goatools gseapy igraph jinja2 keras matplotlib numpy pandas scanpy scipy sklearn"


def package_versions() -> dict[str, str]:
    """Of the main libraries, for the report's methods."""
    names = sorted(_distributions(_SHOWN.split()))
    return {name: found[0] for name in names if (found := _installed(name))}


def library_versions(imports: Iterable[str]) -> list[tuple[str, str]]:
    """Of the installed distributions behind these import names, and of those that they require."""
    versions, seen, waiting = {}, set(_COMPUTE_NOTHING), _distributions(imports) - _COMPUTE_NOTHING
    while waiting:
        seen.add(name := waiting.pop())
        if found := _installed(name):
            versions[name], required = found
            waiting |= required - _ONLY_IF_IMPORTED - seen
    if {"keras", "jax"} <= versions.keys() and os.environ.get("KERAS_BACKEND") == "jax":
        versions["keras"] += " on jax"  # which gives other clusters than TensorFlow
    return sorted(versions.items())


def _distributions(imports: Iterable[str]) -> set[str]:
    return {_canonical(name) for each in imports for name in DISTRIBUTIONS.get(each, (each,))}


@cache
def _installed(name: str) -> tuple[str, set[str]] | None:
    """Its version, and what it requires without extras."""
    try:
        about = metadata(name)
    except PackageNotFoundError:
        return None
    lines = (line for line in about.get_all("Requires-Dist", []) if "extra" not in line.partition(";")[2])
    return about["Version"], {_canonical(re.split(r"[^\w.-]", line)[0]) for line in lines}


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
