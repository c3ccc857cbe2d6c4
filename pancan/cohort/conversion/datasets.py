"""Converts surveyed datasets into the store, a block of cells at a time."""

import shutil
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path

from pancan.cohort.checks.problems import attempt, map_all, require_all
from pancan.cohort.checksums import Checksums
from pancan.cohort.conversion.keeping import keep_cells
from pancan.cohort.conversion.stored import save_dataset
from pancan.cohort.conversion.tasks import (
    Conversion,
    Converted,
    Plan,
    convert_block,
    plan_dataset,
    prepare_part,
)
from pancan.cohort.qc import gene_floor
from pancan.cohort.settings import QCSettings
from pancan.cohort.survey import Survey
from pancan.core.workers import Workers
from pancan.errors import InputError


def convert_datasets(
    surveys: list[Survey],
    folders: Mapping[str, Path],
    settings: QCSettings,
    *,
    checksums: Checksums,
    workers: Workers,
    scratch: Path,
) -> None:
    """Each is saved in its folder as soon as it is done, so that neither a fault nor a kill wastes it."""
    plans = _plan(surveys, workers, scratch)
    jobs: list[Conversion] = []
    for survey, plan in zip(surveys, plans, strict=True):
        _make_empty(folder := folders[survey.entry.name])
        jobs += _conversions(survey, plan, settings, folder)
    outcomes = iter(workers.map(partial(attempt, convert_block), jobs, "Reading cells"))

    def finish(survey: Survey, plan: Plan) -> None:
        blocks: list[Converted] = require_all(islice(outcomes, len(plan.blocks)))
        checksums.require_unchanged(survey.entry.name)
        save_dataset(survey, *keep_cells(survey, plan, blocks, settings), folders[survey.entry.name])

    finished: list[InputError | None] = [
        attempt(partial(finish, survey), plan) for survey, plan in zip(surveys, plans, strict=True)
    ]
    next(outcomes, None)  # ends the progress bar
    require_all(finished)


def _plan(surveys: list[Survey], workers: Workers, scratch: Path) -> list[Plan]:
    parts = [(survey.entry.origin, part) for survey in surveys for part in survey.parts]
    slabs = iter(map_all(workers, partial(prepare_part, scratch), parts, "Sorting by cell"))
    jobs = [(survey, list(chain(*islice(slabs, len(survey.parts))))) for survey in surveys]
    return map_all(workers, plan_dataset, jobs, "Reading value kinds")


def _make_empty(folder: Path) -> None:
    """A killed run may have left part of the dataset."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


def _conversions(survey: Survey, plan: Plan, settings: QCSettings, folder: Path) -> Iterator[Conversion]:
    floor = gene_floor(settings, int(survey.measured.sum()))
    for number, block in enumerate(plan.blocks):
        wanted, target = survey.wanted[block.start : block.stop], folder / f"{number:04}.shard"
        yield Conversion(survey.entry.origin, block, wanted, plan.kind, survey.genes, floor, target)
