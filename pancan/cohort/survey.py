"""Opens one dataset: its genes, its labels and its problems, but not yet its matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather

from pancan.cohort.checks.calls import SeenCalls
from pancan.cohort.columns import check_unnamed
from pancan.cohort.entry import Dataset
from pancan.cohort.genes import GeneMap, map_features
from pancan.cohort.labels import Labels, arrow_labels, label_cells
from pancan.cohort.loading import locate, open_source
from pancan.cohort.metadata import join_metadata
from pancan.cohort.result import TUMOUR
from pancan.cohort.sections import place_cells
from pancan.cohort.values import choose_matrix
from pancan.core.files import blaming, require_file
from pancan.errors import InputError
from pancan.readers.blocks import Part
from pancan.readers.source import MAIN, Source
from pancan.readers.spatial.images import TissueImage

if TYPE_CHECKING:
    from anndata import AnnData

Result = TypeVar("Result")


@dataclass(frozen=True)
class Survey:
    """Holds no names of cells or genes, so that hundreds fit in memory."""

    entry: Dataset
    format: str
    layer: str
    parts: list[Part]
    genes: GeneMap
    wanted: np.ndarray  # a flag for each cell of the file
    label_file: Path  # ids and labels of the wanted cells
    annotation_file: Path  # their own annotations
    calls: SeenCalls
    own_patient: str | None  # by a column that the manifest leaves out
    assumptions: list[str]
    notes: list[str]
    images: list[TissueImage]

    @property
    def measured(self) -> np.ndarray:
        return self.genes.measured


class Problems(list[str]):
    def attempt(self, check: Callable[[], Result], entry: Dataset) -> Result | None:
        """The result, or None with the problem recorded."""
        try:
            with blaming(entry.name):
                return check()
        except InputError as error:
            self.append(str(error))
            return None


def survey_dataset(scratch: Path, job: tuple[Dataset, "AnnData | None"]) -> tuple[Survey | None, list[str]]:
    entry, adata = job
    problems = Problems()
    if (source := problems.attempt(partial(_open, entry, adata, scratch), entry)) is None:
        if entry.metadata:
            problems.attempt(partial(require_file, entry.metadata), entry)
        return None, problems
    chosen = problems.attempt(partial(_choose, entry, source), entry)
    labels = problems.attempt(partial(_label, entry, source, scratch), entry)
    if chosen is None or labels is None:
        return None, problems
    ids = _ids(source)[labels.wanted]
    place = partial(place_cells, entry, labels.annotations, labels.table, ids, source.images)
    places = problems.attempt(place, entry)
    unnamed = problems.attempt(partial(check_unnamed, entry, labels.annotations), entry)
    if places is None or unnamed is None:
        return None, problems
    layer, genes = chosen
    label_file, annotation_file = (scratch / f"{uuid4().hex}.arrow" for _ in range(2))
    feather.write_feather(
        pa.Table.from_pandas(labels.annotations, preserve_index=False, nthreads=1), annotation_file
    )
    feather.write_feather(_label_table(ids, labels.table, places.table), label_file, "uncompressed")
    notes = [*source.notes, *genes.notes, *labels.notes, *places.notes]
    if layer != MAIN and MAIN in source.matrices:
        notes.insert(0, f"The values were taken from '{layer}' rather than from X.")
    parts = source.matrices[layer].parts
    return Survey(
        entry,
        source.format,
        layer,
        parts,
        genes,
        labels.wanted,
        label_file,
        annotation_file,
        SeenCalls(entry, labels.calls_seen, TUMOUR in labels.table["tissue"].cat.categories),
        unnamed.own_patient,
        unnamed.assumptions,
        notes,
        places.images,
    ), []


def _label_table(ids: pd.Index, *tables: pd.DataFrame) -> pa.Table:
    columns = {
        name: arrow_labels(column.array) if column.dtype == "category" else column.to_numpy()
        for table in tables
        for name, column in table.items()
    }
    return pa.table(columns | {"cell": pa.array(ids.array, pa.large_string())})


def _open(entry: Dataset, adata: "AnnData | None", scratch: Path) -> Source:
    if entry.path is not None:
        return open_source(entry.path, scratch, member=entry.member, genome=entry.genome)
    from pancan.readers.annotated import from_anndata

    return from_anndata(adata)


def _choose(entry: Dataset, source: Source) -> tuple[str, GeneMap]:
    with blaming(entry.origin):
        layer = choose_matrix(source.matrices, entry.layer)
        return layer, map_features(source.matrices[layer].features)


def _ids(source: Source) -> pd.Index:
    return source.cells.index.astype("string[pyarrow]")


def _label(entry: Dataset, source: Source, scratch: Path) -> Labels:
    table = entry.metadata
    if entry.path and entry.metadata_member:
        table = locate(entry.path, scratch, entry.member).path.with_name(entry.metadata_member)
    annotations = source.cells.reset_index(drop=True)
    notes: list[str] = []
    if table is not None:
        joined, notes = join_metadata(table, entry.columns.values(), _ids(source), entry.name)
        annotations = pd.concat([annotations.drop(columns=joined.columns, errors="ignore"), joined], axis=1)
    with blaming(table or entry.origin):
        labels = label_cells(entry, annotations)
    labels.notes[:0] = notes
    return labels
