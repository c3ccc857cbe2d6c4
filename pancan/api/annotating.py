"""Runs the pipeline's first stages on an AnnData, with no run folder."""

import shutil
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from anndata import AnnData

from pancan import pipeline
from pancan.api.inputs import manifest_from, settings_from
from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.store import DatasetStore
from pancan.core.options import file_checksums
from pancan.core.workers import start_workers
from pancan.errors import InputError
from pancan.questions.checking import check_questions
from pancan.questions.settings import Question
from pancan.runs.annotated import AnnotatedCells
from pancan.runs.cache import StageCache
from pancan.settings import Settings


def own_settings(cells: AnnotatedCells, questions: Sequence[Mapping[str, Any]] = ()) -> Settings:
    if cells.outdated:
        raise InputError("An earlier release saved this run, without all that this step needs. Run it again.")
    return Settings.parse(cells.provenance["settings"] | {"questions": questions}, source="ask")


def annotated(
    data: AnnData | AnnotatedCells,
    fields: dict[str, Any],
    settings: Settings | Mapping[str, Any] | None,
    questions: Sequence[Question] = (),
    clinical: Path | None = None,
) -> AnnotatedCells:
    if isinstance(data, AnnData):
        return _annotate(data, fields, settings_from(settings), questions, clinical)
    if unused := [*fields, *(["settings"] if settings is not None else [])]:
        raise InputError(
            f"'{unused[0]}' is no argument for cells that are annotated already. "
            "If it describes the cells or the settings, give it to `annotate_cells` or `run`."
        )
    return data


def _annotate(
    adata: AnnData,
    fields: dict[str, Any],
    settings: Settings,
    questions: Sequence[Question],
    clinical: Path | None,
) -> AnnotatedCells:
    """The stages' files lie in a private temporary folder, which goes when the result does."""
    manifest = manifest_from([{"name": "adata", **fields, "data": adata}])
    file_checksums(settings)  # a missing file, like a misspelt question, should surface before training
    folder = Path(mkdtemp(prefix="pancan-"))
    try:
        with start_workers(settings.threads) as workers:
            inputs, store = fingerprint(manifest, workers), DatasetStore(folder / "datasets")
            stages = pipeline.plan_cell_stages(manifest, inputs, store, settings, StageCache(folder), workers)
            cohort = pipeline.read_cohort(stages.cohort, inputs)
            check_questions(questions, cohort, clinical)
            later_stages = stages.clustering.result(), stages.annotation.result(), stages.profiles.result()
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(cohort, shutil.rmtree, folder, ignore_errors=True)
    provenance = {
        "simulated": cohort.simulated,
        "seed": settings.seed,
        "settings": settings.model_dump(mode="json"),
        "inputs": {"manifest": inputs},
    }
    return AnnotatedCells(provenance, cohort, *later_stages)
