"""Describes and saves what is left of each dataset, once it is settled which cells count."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pyarrow import parquet

from pancan.cohort.annotations import annotation_file
from pancan.cohort.conversion.stored import StoredDataset
from pancan.cohort.result import LABELS, MEASURES, Cohort
from pancan.cohort.sections import image_table

_FIRST_COLUMNS = [
    *("path", "sha256", "format", "values", "platform", "study", "layer", "cells_read", "cells_kept"),
    *("features", "genes_mapped", "mapping_rate", "median_genes", "median_total", "notes"),
]


def finish_cohort(cohort: Cohort, sources: Sequence[StoredDataset], passed: pd.Series) -> Cohort:
    """`passed` counts each dataset's cells before copies were left out. A dataset with none left goes."""
    cells = cohort.cells.assign(
        **{role: cohort.cells[role].cat.remove_unused_categories() for role in LABELS}
    )
    remains = cohort.datasets.index.isin(cells["dataset"].cat.categories)
    datasets, measured = cohort.datasets[remains], cohort.measured[remains]
    own_rows, rows_of = cells["own_row"].to_numpy(), cells.groupby("dataset", observed=True).indices
    for number, (name, source) in enumerate(datasets["source"].items()):
        _save_annotations(cohort, number, sources[source], own_rows[rows_of[name]])
    sections = set(cells["section"].cat.categories)
    return replace(
        cohort,
        measured=measured,
        datasets=_describe(datasets.drop(columns="source"), measured, cells, passed),
        cells=cells[["cell", *LABELS, *MEASURES]],
        images=image_table(
            image for source in sources for image in source.images if image.section in sections
        ),
    )


def _save_annotations(cohort: Cohort, number: int, source: StoredDataset, own_rows: np.ndarray) -> None:
    if (own := source.annotations()).num_columns:
        target = annotation_file(cohort.folder, number)
        target.parent.mkdir(exist_ok=True)
        parquet.write_table(own.take(own_rows), target)


def _describe(
    table: pd.DataFrame, measured: np.ndarray, cells: pd.DataFrame, passed: pd.Series
) -> pd.DataFrame:
    by_dataset = cells.groupby("dataset", observed=True)
    table = table.assign(
        platform=by_dataset["platform"].unique().map(", ".join),
        study=by_dataset["study"].unique().map(", ".join),
        cells_kept=by_dataset.size(),
        genes_mapped=measured.sum(axis=1),
        median_genes=by_dataset["genes_detected"].median().astype(float),
        median_total=by_dataset["total"].median().astype(float),
    )
    table["removed_copies"] = passed.reindex(table.index) - table["cells_kept"]
    table["cells_read"] = table["cells_kept"] + table.filter(like="removed_").sum(axis=1)
    return table[[*_FIRST_COLUMNS, *table.columns.drop(_FIRST_COLUMNS)]]
