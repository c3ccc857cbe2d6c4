"""Opens every dataset and finds all that is wrong with it, before its matrix is read."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather

from pancan.cohort.checks.calls import SeenCalls, misnamed_calls
from pancan.cohort.columns import check_unnamed
from pancan.cohort.entry import Dataset
from pancan.cohort.finding import Format, find_matrix
from pancan.cohort.genes import GeneMap, check_overlap, map_features
from pancan.cohort.inputs import downloaded
from pancan.cohort.labels import Labels, arrow_labels, find_columns, label_cells
from pancan.cohort.loading import locate, open_source
from pancan.cohort.manifest import Manifest
from pancan.cohort.metadata import join_metadata, read_metadata
from pancan.cohort.result import TUMOUR
from pancan.cohort.sections import place_cells
from pancan.cohort.settings import QCSettings
from pancan.cohort.values import choose_matrix
from pancan.core.files import blaming, require_file
from pancan.core.workers import Workers
from pancan.errors import InputError
from pancan.readers.blocks import Part
from pancan.readers.source import MAIN, Source
from pancan.readers.spatial.images import TissueImage
from pancan.readers.text.layout import find_layout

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


class Opened(Protocol):
    """What the checks across datasets need of each."""

    @property
    def measured(self) -> np.ndarray: ...

    @property
    def calls(self) -> SeenCalls: ...


class Problems(list[str]):
    def attempt(self, check: Callable[[], Result], entry: Dataset) -> Result | None:
        """The result, or None with the problem recorded."""
        try:
            with blaming(entry.name):
                return check()
        except InputError as error:
            self.append(str(error))
            return None


def survey_cohort(
    manifest: Manifest,
    settings: QCSettings,
    workers: Workers,
    scratch: Path,
    *,
    exhaustive: bool = False,
    known: Mapping[str, Opened] | None = None,
) -> tuple[list[Survey], list[str]]:
    """The sound datasets, and the problems of the others.

    A text matrix must be read whole to learn its genes. Unless the search is `exhaustive`, that waits
    until all else is sound. Datasets that are `known` by name are not opened, only checked against the rest.
    """
    problems = Problems()
    surveys: dict[str, Survey] = {}
    known = known or {}
    unknown = (entry for entry in manifest.datasets if entry.name not in known)
    entries = [local for entry in unknown if (local := problems.attempt(partial(downloaded, entry), entry))]
    texts = [entry for entry in entries if _is_text(entry)]

    def survey_each(group: list[Dataset]) -> None:
        jobs = [(entry, manifest.objects.get(entry.name)) for entry in group]
        for survey, found in workers.map(partial(_survey, scratch), jobs, "Opening datasets"):
            problems.extend(found)
            if survey:
                surveys[survey.entry.name] = survey

    text_names = {entry.name for entry in texts}
    survey_each([entry for entry in entries if entry.name not in text_names])
    for entry in [] if exhaustive else texts:
        problems.attempt(partial(_check_text_columns, entry), entry)
    if exhaustive or not problems:
        survey_each(texts)
    sound = {**known, **surveys}
    in_order = {entry.name: sound[entry.name] for entry in manifest.datasets if entry.name in sound}
    problems += check_overlap(
        {name: each.measured for name, each in in_order.items()}, settings.min_shared_genes
    )
    problems += misnamed_calls([each.calls for each in in_order.values()])
    return [surveys[name] for name in in_order if name in surveys], list(problems)


def _is_text(entry: Dataset) -> bool:
    with suppress(InputError), blaming(entry.name):
        return entry.path is not None and find_matrix(entry.path, entry.member).format is Format.TEXT
    return False


def _check_text_columns(entry: Dataset) -> None:
    with blaming(entry.path):
        layout = find_layout(find_matrix(Path(entry.path or ""), entry.member).path)
    table = read_metadata(entry.metadata, entry.columns.values()) if entry.metadata else []
    if not entry.metadata_member:
        find_columns(entry, [*layout.annotation_names, *table])


def _survey(scratch: Path, job: tuple[Dataset, "AnnData | None"]) -> tuple[Survey | None, list[str]]:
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
