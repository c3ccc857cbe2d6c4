"""Opens every dataset and finds all that is wrong with it, before its matrix is read."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np

from pancan.cohort.checks.calls import SeenCalls, misnamed_calls
from pancan.cohort.entry import Dataset
from pancan.cohort.finding import Format, find_matrix
from pancan.cohort.genes import check_overlap
from pancan.cohort.inputs import downloaded
from pancan.cohort.labels import find_columns
from pancan.cohort.manifest import Manifest
from pancan.cohort.metadata import read_metadata
from pancan.cohort.settings import QCSettings
from pancan.cohort.survey import Problems, Survey, survey_dataset
from pancan.core.files import blaming
from pancan.core.workers import Workers
from pancan.errors import InputError
from pancan.readers.text.layout import find_layout


class Opened(Protocol):
    """What the checks across datasets need of each."""

    @property
    def measured(self) -> np.ndarray: ...

    @property
    def calls(self) -> SeenCalls: ...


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
        for survey, found in workers.map(partial(survey_dataset, scratch), jobs, "Opening datasets"):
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
