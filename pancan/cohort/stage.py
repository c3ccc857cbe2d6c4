"""The integration stage: from a manifest to shards."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pancan.cohort.checks.calls import assumed_normal
from pancan.cohort.checks.opening import survey_cohort
from pancan.cohort.conversion.datasets import convert_datasets
from pancan.cohort.conversion.stored import StoredDataset, load_cells, load_dataset
from pancan.cohort.finishing import finish_cohort
from pancan.cohort.inputs import downloaded
from pancan.cohort.loading import scratch_folder
from pancan.cohort.manifest import Manifest, raise_all
from pancan.cohort.panels.splitting import split_panels
from pancan.cohort.patients.counting import count_once
from pancan.cohort.patients.names import settle_names
from pancan.cohort.result import Cohort
from pancan.cohort.settings import QCSettings
from pancan.cohort.store import DatasetStore
from pancan.cohort.vocabulary import some
from pancan.core.inventory import is_whole
from pancan.core.workers import Workers
from pancan.reference.genes import gene_table


def integrate(
    manifest: Manifest,
    fingerprint: dict[str, Any],
    settings: QCSettings,
    *,
    workers: Workers,
    folder: Path,
    store: DatasetStore | None = None,
) -> Cohort:
    """Converts the datasets that `store` lacks. Without a store, they are kept in the cohort's `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    store = store or DatasetStore(folder / "shards")
    store.checksums.save()
    folders = store.folders(fingerprint, settings)
    manifest = replace(manifest, datasets=[downloaded(entry, store.checksums) for entry in manifest.datasets])
    known = {
        entry.name: load_dataset(entry, folders[entry.name])
        for entry in manifest.datasets
        if is_whole(folders[entry.name])
    }
    with scratch_folder(folder.absolute()) as scratch:
        surveys, problems = survey_cohort(manifest, settings, workers, scratch, known=known)
        raise_all(problems)
        convert_datasets(
            surveys, folders, settings, checksums=store.checksums, workers=workers, scratch=scratch
        )
    datasets = [
        known.get(entry.name) or load_dataset(entry, folders[entry.name]) for entry in manifest.datasets
    ]
    return build_cohort(datasets, fingerprint, settings, workers=workers, folder=folder)


def build_cohort(
    datasets: list[StoredDataset],
    fingerprint: dict[str, Any],
    settings: QCSettings,
    *,
    workers: Workers,
    folder: Path,
) -> Cohort:
    """Finds what each source measured and who the patients are, and saves the rest."""
    cohort = split_panels(_side_by_side(datasets, fingerprint, folder.absolute()), workers)
    passed = cohort.cells["dataset"].value_counts()
    cohort = count_once(cohort, datasets, workers, merge_halves=settings.merge_same_tumour)
    assumptions = [
        *cohort.assumptions,
        *(sentence for dataset in datasets for sentence in dataset.assumptions),
        *assumed_normal([dataset.calls for dataset in datasets]),
        *_untold_tissue(cohort, datasets),
    ]
    return finish_cohort(replace(cohort, assumptions=assumptions), datasets, passed)


def _side_by_side(datasets: list[StoredDataset], fingerprint: dict[str, Any], folder: Path) -> Cohort:
    """The cells that pass QC, under the labels given. A dataset's `source` is its place among `datasets`."""
    described = pd.DataFrame(fingerprint["datasets"]).set_index("name")
    entries = [dataset.entry for dataset in datasets]
    checksums = [" ".join([each["sha256"], *each["metadata_sha256"]]) for each in fingerprint["datasets"]]
    cells = settle_names(load_cells(datasets), entries, checksums)
    table = pd.DataFrame([dataset.figures for dataset in datasets], described.index)
    table = table.assign(path=described["file"], sha256=described["sha256"], source=range(len(datasets)))
    return Cohort(
        folder,
        fingerprint["title"],
        genes=gene_table().index.tolist(),
        measured=np.array([dataset.measured for dataset in datasets]),
        datasets=table.assign(entry=table.index),
        cells=cells,
        placement=cells[["shard", "row"]],
        shard_folder=Path(os.path.relpath(datasets[0].folder.parent, folder)).as_posix(),
    )


def _untold_tissue(cohort: Cohort, datasets: list[StoredDataset]) -> list[str]:
    sources = cohort.datasets.loc[cohort.cells["dataset"].unique(), "source"]
    entries = [datasets[number].entry for number in sources]
    names = [entry.name for entry in entries if not (entry.tissue or entry.tissue_column)]
    return [f"No tissue is given for {some(names)}: the cells count as tumour tissue."] if names else []
