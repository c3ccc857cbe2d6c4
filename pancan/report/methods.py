"""The methods text and the provenance, written from what the run recorded."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

import pandas as pd

from pancan.cohort.result import Cohort
from pancan.confirm.wording import outside_paragraphs
from pancan.core.wording import counted, in_words, some_in_words
from pancan.report.wording import counted_rows
from pancan.runs.results import Results

# Nearly every dataset has this note, and it would bury the others. The table of datasets keeps it.
_ROUTINE = re.compile(r"Features summed into another of the same gene: [\d,]+\. ?")


def method_paragraphs(results: Results) -> list[str]:
    cells, datasets, provenance = results.cohort.cells, results.cohort.datasets, results.provenance
    references = "; ".join(f"{name}, {release}" for name, release in provenance["references"].items())
    return [
        f"Single-cell expression data were analysed with pancan {provenance['pancan_version']} "
        f"(preset '{provenance['settings']['preset']}', seed {provenance['settings']['seed']}): "
        f"{counted(datasets['entry'].nunique(), 'dataset')}, "
        f"{counted(cells['cancer'].nunique(), 'cancer')} and "
        f"{counted(cells['patient'].nunique(), 'patient')}. Features were mapped to current HGNC genes; "
        "a gene that a dataset did not measure was treated as missing there, not as zero. "
        f"{_cells_kept(results.cohort)} Each cell was scaled to a total of 10,000.",
        results.clustering.measures["description"],
        results.markers.description,
        results.enrichment.description,
        *outside_paragraphs(results.outside),
        f"Reference releases: {references}. A model-labelled list was written by a language model and not "
        "reviewed by an expert; so were the lineage markers and the matching of cancers to normal cells.",
    ]


def _cells_kept(cohort: Cohort) -> str:
    read, unwanted = cohort.datasets[["cells_read", "removed_by_manifest"]].sum().astype(int)
    units = in_words(sorted(cohort.cells["unit"].unique()))
    chosen = f"{unwanted:,} were left out by their annotations, and " if unwanted else ""
    return (
        f"Of {read:,} {units} read, {chosen}{counted_rows(cohort.cells)} passed quality control, with "
        "thresholds set for each dataset."
    )


def all_assumed(cohort: Cohort) -> list[str]:
    """What a run prints once it has read the files."""
    return [*cohort.assumptions, *dataset_notes(cohort.datasets)]


def dataset_notes(datasets: pd.DataFrame) -> list[str]:
    """A note that several datasets have, if with other numbers, makes one line. The rarest come first."""
    alike: dict[str, dict[str, str]] = {}
    for name, notes in zip(datasets["entry"], datasets["notes"], strict=True):
        for note in filter(None, re.split(r"(?<=\.)\s+(?=[A-Z\d])", _ROUTINE.sub("", notes).strip())):
            alike.setdefault(re.sub(r"(?<!\w)\d[\d,]*(?!\w)", "", note), {})[name] = note
    lines = []
    for notes_by_name in sorted(alike.values(), key=len):
        first, *others = dict.fromkeys(notes_by_name.values())
        lines.append(f"{some_in_words(list(notes_by_name))}{', for example' if others else ''}: {first}")
    return lines


def flat_settings(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Reports are passed around, so they name files but not the folders that hold them."""
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from flat_settings(value, f"{prefix}{name}.")
        elif name == "questions":
            yield from ((f"questions.{each['name']}", _in_brief(each)) for each in value)
        elif value not in (None, []):
            items = map(str, value if isinstance(value, list) else [value])
            yield prefix + name, ", ".join(PurePath(item).name or item for item in items)


def _in_brief(question: Mapping[str, Any]) -> str:
    given = {name: value for name, value in question.items() if value and name != "name"}
    return "; ".join(
        f"{name}: {', '.join(value) if isinstance(value, list) else value}" for name, value in given.items()
    )
