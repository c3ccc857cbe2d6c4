"""One dataset after conversion and QC, as it lies in the store. Nothing in it depends on other datasets."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather

from pancan.cohort.checks.calls import SeenCalls
from pancan.cohort.entry import Dataset
from pancan.cohort.labels import as_labels
from pancan.cohort.sections import image_table
from pancan.cohort.survey import Survey
from pancan.core.arrays import save_array
from pancan.core.inventory import write_inventory
from pancan.readers.spatial.images import TissueImage

_CELLS, _ANNOTATIONS, _IMAGES = "cells.arrow", "annotations.arrow", "images.parquet"
_MEASURED, _FACTS = "measured.npy", "facts.json"


@dataclass(frozen=True)
class StoredDataset:
    entry: Dataset
    folder: Path
    measured: np.ndarray  # a flag for each gene of the reference
    figures: dict[str, Any]  # its part of `Cohort.datasets`
    calls: SeenCalls
    own_patient: str | None  # by a column that the manifest leaves out
    assumptions: list[str]
    images: list[TissueImage]

    def annotations(self) -> pa.Table:
        """Its own, for the cells that the manifest wants. A cell's `own_row` is its place here."""
        return feather.read_table(self.folder / _ANNOTATIONS, use_threads=False)


def save_dataset(survey: Survey, cells: pa.Table, figures: dict[str, Any], folder: Path) -> None:
    """Beside the shards in `folder`. The inventory comes last, and marks the dataset as whole."""
    feather.write_feather(cells, folder / _CELLS)
    shutil.move(survey.annotation_file, folder / _ANNOTATIONS)
    save_array(folder / _MEASURED, survey.measured)
    if survey.images:
        image_table(survey.images).to_parquet(folder / _IMAGES)
    facts = {
        "figures": figures,
        "calls": [survey.calls.labels, survey.calls.has_tumour],
        "own_patient": survey.own_patient,
        "assumptions": survey.assumptions,
    }
    (folder / _FACTS).write_text(json.dumps(facts), encoding="utf-8")
    write_inventory(folder)


def load_dataset(entry: Dataset, folder: Path) -> StoredDataset:
    facts = json.loads((folder / _FACTS).read_bytes())
    images = pd.read_parquet(folder / _IMAGES).to_dict("records") if (folder / _IMAGES).exists() else []
    return StoredDataset(
        entry,
        folder,
        np.load(folder / _MEASURED),
        facts["figures"],
        SeenCalls(entry, *facts["calls"]),
        facts["own_patient"],
        facts["assumptions"],
        [TissueImage(**image) for image in images],
    )


def load_cells(datasets: list[StoredDataset]) -> pd.DataFrame:
    """One dataset's after another, with the labels categorical."""
    tables = [feather.read_table(dataset.folder / _CELLS, use_threads=False) for dataset in datasets]
    cells = pa.concat_tables(tables).to_pandas(ignore_metadata=True, deduplicate_objects=False)
    labels = cells.select_dtypes("category").columns.drop("shard")
    return cells.assign(**{role: as_labels(cells[role], missing=()) for role in labels})
