"""Turns what a Python caller holds into what the stages read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from pancan.cohort.manifest import Manifest, manifest_of
from pancan.core.files import require_file
from pancan.errors import InputError
from pancan.settings import Settings


def manifest_from(entries: Sequence[Mapping[str, Any]]) -> Manifest:
    manifest = manifest_of(list(entries))
    for name, data in manifest.objects.items():
        from anndata import AnnData  # slow to import, and a list of files has no need of it

        if not isinstance(data, AnnData):
            advice = (
                "Give a file as `path`."
                if isinstance(data, str | Path)
                else "`anndata.AnnData(table)` makes one from a table with a row for each cell."
            )
            raise InputError(f"{name}: data: expected AnnData, but got {type(data).__name__}. {advice}")
    return manifest


def settings_from(given: Settings | Mapping[str, Any] | None) -> Settings:
    return Settings.parse(given or {}, source="settings")


@contextmanager
def clinical_file(given: str | Path | pd.DataFrame | None) -> Iterator[Path | None]:
    """A table in memory is read as its file would be. Its index is a column too, unless it only counts."""
    if not isinstance(given, pd.DataFrame):
        if given is not None:
            require_file(Path(given))
        yield None if given is None else Path(given)
        return
    only_counts = given.index.name is None and given.index.dtype.kind in "iu"
    with TemporaryDirectory(prefix="pancan-") as folder:
        file = Path(folder) / "clinical.csv"
        given.to_csv(file, index=not only_counts, index_label=given.index.name or "id")
        yield file
