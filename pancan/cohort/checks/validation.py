"""Everything that is wrong with a manifest's files, by the same checks as in a run."""

from dataclasses import dataclass, replace
from pathlib import Path

from pancan.cohort.checks.opening import survey_cohort
from pancan.cohort.conversion.datasets import convert_datasets
from pancan.cohort.conversion.stored import load_dataset
from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.loading import scratch_folder
from pancan.cohort.manifest import Manifest
from pancan.cohort.result import Cohort
from pancan.cohort.settings import QCSettings
from pancan.cohort.stage import build_cohort
from pancan.cohort.store import DatasetStore
from pancan.cohort.survey import Survey
from pancan.core.wording import counted
from pancan.core.workers import Workers
from pancan.errors import InputError

_NOT_READ = "The values were not read, so neither they nor the patients' identities were checked."


@dataclass(frozen=True)
class Validation:
    findings: list[str]
    problems: list[str]


def validate_manifest(
    manifest: Manifest, settings: QCSettings, workers: Workers, *, quick: bool = False
) -> Validation:
    """Builds the cohort of the sound datasets in a temporary folder, or with `quick` only opens them."""
    with scratch_folder() as scratch:
        surveys, problems = survey_cohort(manifest, settings, workers, scratch, exhaustive=True)
        findings = [line for survey in surveys for line in _describe(survey)]
        if quick or not surveys:
            return Validation([*findings, _NOT_READ], problems)
        try:
            cohort = _cohort_of(surveys, manifest, settings, workers, scratch)
        except InputError as error:
            return Validation(findings, [*problems, *str(error).splitlines()])
    assumptions = [f"Assumed: {sentence}" for sentence in cohort.assumptions]
    return Validation([*findings, *_design(cohort), *assumptions], problems)


def _cohort_of(
    surveys: list[Survey], manifest: Manifest, settings: QCSettings, workers: Workers, scratch: Path
) -> Cohort:
    store, entries = DatasetStore(scratch / "shards"), [survey.entry for survey in surveys]
    inputs = fingerprint(replace(manifest, datasets=entries), workers, store.checksums)
    folders = store.folders(inputs, settings)
    convert_datasets(surveys, folders, settings, checksums=store.checksums, workers=workers, scratch=scratch)
    datasets = [load_dataset(entry, folders[entry.name]) for entry in entries]
    return build_cohort(datasets, inputs, settings, workers=workers, folder=scratch)


def _describe(survey: Survey) -> list[str]:
    genes = f"{survey.genes.measured.sum():,} human genes ({survey.genes.mapping_rate:.0%} of features)"
    heading = f"{survey.entry.name}: {survey.format}, {survey.wanted.sum():,} cells, {genes}"
    return [heading, *(f"  {note}" for note in (survey.entry.notes, *survey.notes) if note)]


def _design(cohort: Cohort) -> list[str]:
    """How many patients a run would count, which a user can check at a glance."""
    patients = cohort.cells.groupby(["cancer", "tissue"], observed=True, sort=False)["patient"].nunique()
    return [
        f"Counted: {cancer}, {tissue} tissue of {counted(number, 'patient')}."
        for (cancer, tissue), number in patients.items()
    ]
