"""All that decides the cohort: the manifest's entries, with checksums in place of where their files lie."""

from pathlib import Path
from typing import Any

from pancan.cohort.checksums import Checksums
from pancan.cohort.entry import Dataset
from pancan.cohort.inputs import checked_checksum, downloaded, input_files, object_checksum
from pancan.cohort.manifest import Manifest, raise_all
from pancan.cohort.settings import QCSettings
from pancan.core.addresses import safe_name
from pancan.core.files import blaming
from pancan.core.workers import Workers
from pancan.errors import InputError

_PLACES = {"path", "url", "metadata", "metadata_url", "metadata_sha256"}


def fingerprint(manifest: Manifest, workers: Workers, checksums: Checksums | None = None) -> dict[str, Any]:
    """The title, and a description of each dataset. Files whose `checksums` are remembered are not read."""
    checksums = checksums or Checksums()
    try:
        entries = [downloaded(entry, checksums) for entry in manifest.datasets]
        files = {entry.name: input_files(entry) for entry in entries}
    except InputError:
        _raise_all_cheap_problems(manifest, workers)
        raise
    checksums.take({name: [*own.matrix, *own.metadata] for name, own in files.items()}, workers)
    described = []
    for entry in entries:
        own = files[entry.name]
        matrix, metadata = (list(map(checksums.taken, group)) for group in (own.matrix, own.metadata))
        with blaming(entry.name):
            matrix = matrix or [object_checksum(manifest.objects[entry.name])]
        described.append(_describe(entry, matrix, metadata) | {"names_sha256": own.names_checksum})
    return {"title": manifest.title, "datasets": described}


def _describe(entry: Dataset, matrix_checksums: list[str], metadata_checksums: list[str]) -> dict[str, Any]:
    """The files' names count, since tables and notes show them."""
    return entry.model_dump(mode="json", exclude=_PLACES, exclude_defaults=True) | {
        "file": _file_name(entry.url, entry.path),
        "metadata_file": _file_name(entry.metadata_url, entry.metadata),
        "sha256": checked_checksum(entry, matrix_checksums),
        "metadata_sha256": metadata_checksums,
    }


def _file_name(url: str | None, path: Path | None) -> str:
    return safe_name(url) if url else path.name if path else ""


def _raise_all_cheap_problems(manifest: Manifest, workers: Workers) -> None:
    from pancan.cohort.checks.opening import survey_cohort
    from pancan.cohort.loading import scratch_folder

    with scratch_folder() as scratch:
        raise_all(survey_cohort(manifest, QCSettings(), workers, scratch)[1])
