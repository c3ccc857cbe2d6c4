"""The whole job from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pancan import pipeline
from pancan.api.inputs import clinical_file, manifest_from, settings_from
from pancan.cohort.manifest import read_manifest
from pancan.core.calls import public
from pancan.runs.results import Results
from pancan.settings import Settings


@public
def run(
    datasets: str | Path | Sequence[Mapping[str, Any]],
    out: str | Path,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    clinical: str | Path | pd.DataFrame | None = None,
    scheduler: str | None = None,
) -> Results:
    """Do the whole job, and save its report and tables.

    datasets: a manifest, or a list of its entries. An entry may give an AnnData as `data` in place of
        `path`; it is not changed.
    out: the run folder. Stages that it already holds are reused.
    settings: from `load_settings`, or a dictionary laid out like the settings file.
    clinical: a table of patients or samples for the settings' questions, in place of the manifest's.
    scheduler: the address of a Dask scheduler, to work on a cluster.
    """
    manifest = read_manifest(Path(datasets)) if isinstance(datasets, str | Path) else manifest_from(datasets)
    with clinical_file(clinical) as table:
        return pipeline.run(
            replace(manifest, clinical=table or manifest.clinical),
            Path(out),
            settings_from(settings),
            scheduler=scheduler,
        )
