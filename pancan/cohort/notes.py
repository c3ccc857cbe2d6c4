"""The manifest's title and notes. They change no result, so they stay out of the stages' keys."""

from dataclasses import replace
from typing import Any

from pancan.cohort.result import Cohort


def without_notes(fingerprint: dict[str, Any]) -> dict[str, Any]:
    datasets = [{key: entry[key] for key in entry if key != "notes"} for entry in fingerprint["datasets"]]
    return {"datasets": datasets}


def with_notes(cohort: Cohort, fingerprint: dict[str, Any]) -> Cohort:
    """With the manifest's title, and each dataset's note from it before those on its reading."""
    given = {
        entry["name"]: _sentence(entry["notes"]) for entry in fingerprint["datasets"] if entry.get("notes")
    }
    table = cohort.datasets
    notes = [
        f"{given.get(entry, '')} {own}".strip()
        for entry, own in zip(table["entry"], table["notes"], strict=True)
    ]
    titled = replace(cohort, title=fingerprint["title"])
    return replace(titled, datasets=table.assign(notes=notes)) if given else titled


def _sentence(note: str) -> str:
    return note if note.endswith((".", "!", "?")) else f"{note}."
