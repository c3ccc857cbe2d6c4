"""What the integration stage hands on."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from pancan.cohort.annotations import annotation_file, read_annotations
from pancan.cohort.shards import Shard

TUMOUR, NORMAL = "tumour", "normal"
MALIGNANT, UNKNOWN = "malignant", "unknown"
PAN_CANCER = "pan-cancer"
LABELS = [
    *("dataset", "study", "cancer", "organ", "patient", "tissue", "batch", "platform"),
    *("cell_type", "supplied_call", "unit", "section"),
]
MEASURES = ["total", "genes_detected", "mito_share", "spatial_x", "spatial_y"]

SIMULATED = "pancan_simulated"  # the annotation that the demo's cells carry into any run


@dataclass(frozen=True)
class Cohort:
    """Cells that passed QC, in shard order.

    genes: the shards' columns, which are the reference's HGNC symbols in its order.
    measured: datasets x genes; a gene that a dataset did not measure is missing there, not zero.
    datasets: indexed by name, in manifest order. `path sha256 format values platform layer study cells_read
        cells_kept features genes_mapped mapping_rate median_genes median_total notes`, then the QC
        thresholds and how many cells each removed. A file that merges gene panels has a row for each,
        under one `entry`, its name in the manifest. A file that only copies others has no row.
    cells: `cell` (the input's id); categorical `dataset study cancer organ patient tissue batch platform`,
        `cell_type` and `supplied_call` (the authors' labels, missing where none were given);
        `total genes_detected mito_share`. One patient has one name across datasets, and two
        patients never share one. `tissue` is `tumour` or `normal`; `supplied_call` is `malignant`,
        `normal` or `unknown`; `organ` is missing where no normal reference matches.
        `unit` is `cells`, `nuclei` or `spots`. Spots, and cells with a position, have a `section`; their
        `spatial_x` and `spatial_y` (downwards) are missing where not known.
    placement: for each cell, its `shard` (a file in `shard_folder`) and its `row` in that file.
    assumptions: what was taken for granted about patients, tissues and studies, in plain sentences.
    images: `section jpeg width height scale`; a position times `scale` is a pixel of the picture.
    shard_folder: where the shards lie, seen from `folder`.
    """

    folder: Path
    title: str
    genes: list[str]
    measured: np.ndarray
    datasets: pd.DataFrame
    cells: pd.DataFrame
    placement: pd.DataFrame
    assumptions: list[str] = field(default_factory=list)
    images: pd.DataFrame = field(default_factory=pd.DataFrame)
    shard_folder: str = "shards"

    def annotations(self, columns: Collection[str] | None = None) -> pd.DataFrame:
        """The datasets' own annotations, or those `columns` of them, with a row for each of `cells`."""
        files = [annotation_file(self.folder, number) for number in range(len(self.datasets))]
        return read_annotations(files, self.datasets["cells_kept"].tolist(), columns)

    @property
    def simulated(self) -> bool:
        return SIMULATED in self.annotations([SIMULATED])

    def take(self, rows: np.ndarray) -> Self:
        """With only the cells at `rows`, for the stage itself: `datasets` and annotations do not follow."""
        cells, placement = (table.iloc[rows].reset_index(drop=True) for table in (self.cells, self.placement))
        return replace(self, cells=cells, placement=placement)

    @property
    def shards(self) -> list[Shard]:
        groups = self.placement.groupby([self.cells["dataset"], "shard"], sort=False, observed=True).indices
        stored_rows = self.placement["row"].to_numpy()
        return [
            Shard(
                path=self.folder / self.shard_folder / str(name),
                dataset=dataset,
                rows=slice(int(rows[0]), int(rows[-1]) + 1),
                stored_rows=stored_rows[rows],
                gene_count=len(self.genes),
            )
            for (dataset, name), rows in sorted(groups.items(), key=lambda group: group[1][0])
        ]
