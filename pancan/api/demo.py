"""The demo from Python, and its data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import anndata
import pandas as pd

from pancan import pipeline
from pancan.api.inputs import settings_from
from pancan.cohort.loading import scratch_folder
from pancan.cohort.manifest import read_manifest
from pancan.core.calls import public
from pancan.demo.simulate import write_cohort
from pancan.runs.results import Results
from pancan.settings import Settings


@public
def run_demo(
    out: str | Path, settings: Settings | Mapping[str, Any] | None = None, *, scheduler: str | None = None
) -> Results:
    """Do the whole job on a simulated cohort of five cancers.

    out: the run folder.
    settings: as for `run`. Its seed also decides the simulation.
    scheduler: as for `run`.
    """
    settings = settings_from(settings)
    with scratch_folder() as inputs:
        manifest = read_manifest(write_cohort(inputs, seed=settings.seed))
        return pipeline.run(manifest, Path(out), settings, scheduler=scheduler)


@public
def demo_cells(*, seed: int = 0) -> anndata.AnnData:
    """Simulated counts to try the steps on: two of the demo's cancers, with four patients each.

    `obs` has `cancer study patient tissue cell_type`, and `pancan_simulated`, which marks every result.
    `uns["planted"]` has the genes that were raised.

    seed: of the simulation.
    """
    with scratch_folder() as inputs:
        entries = read_manifest(write_cohort(inputs, cancers=2, cells=150, seed=seed)).datasets
        studies = {entry.name: anndata.read_h5ad(str(entry.path)) for entry in entries}
        planted = pd.read_csv(inputs / "truth.tsv", sep="\t")
    adata = anndata.concat(studies, label="study", index_unique="-")
    adata.obs.insert(0, "cancer", adata.obs["study"].map({entry.name: entry.cancer for entry in entries}))
    adata.obs = adata.obs.astype("category")
    adata.uns["planted"] = planted
    return adata
