"""Decides how two sets of patients can be compared, and whether study or platform gets in the way."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pancan.grouping import mean_by, mean_rows
from pancan.markers.statistics import MIN_PATIENTS

LABELS = ["study", "platform", "patient"]
# From the tightest design to the loosest: how many of the labels the two sides have to share.
_PAIRED, _WITHIN_STUDY, _ACROSS_STUDIES = 3, 2, 0


@dataclass(frozen=True)
class Patients:
    labels: np.ndarray  # patients x LABELS
    levels: np.ndarray  # patients x genes, log2
    seen: np.ndarray  # patients x genes: detected in enough cells for a rise to count

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def names(self) -> np.ndarray:
        return self.labels[:, LABELS.index("patient")]

    @property
    def studies(self) -> np.ndarray:
        return self.labels[:, LABELS.index("study")]

    @classmethod
    def join(cls, parts: list[Self]) -> Self | None:
        if not parts:
            return None
        return cls(*map(np.concatenate, zip(*((p.labels, p.levels, p.seen) for p in parts), strict=True)))

    def take(self, wanted: np.ndarray) -> Self:
        return (
            self if wanted.all() else type(self)(self.labels[wanted], self.levels[wanted], self.seen[wanted])
        )


@dataclass(frozen=True)
class Design:
    """`blocks` numbers the cases and then the references; it is None where patients are too few to test."""

    cases: Patients
    references: Patients
    changes: np.ndarray  # cases x genes: log2 fold change over each one's closest reference
    blocks: np.ndarray | None
    paired: bool
    confounded: bool


def choose_design(cases: Patients, references: Patients) -> Design:
    """The tightest design with enough patients on both sides; failing that, a description of them all."""
    strangers = references.take(~np.isin(references.names, cases.names))
    for shared, independent in {
        _PAIRED: references,
        _WITHIN_STUDY: strangers,
        _ACROSS_STUDIES: strangers,
    }.items():
        left, right = _blocks(cases, independent, shared)
        in_left, in_right = np.isin(left, right), np.isin(right, left)
        if min(in_left.sum(), in_right.sum()) >= MIN_PATIENTS:
            sides = cases.take(in_left), independent.take(in_right)
            blocks = np.unique(np.concatenate([left[in_left], right[in_right]]), return_inverse=True)[1]
            return Design(*sides, _changes(*sides), blocks, shared == _PAIRED, shared == _ACROSS_STUDIES)
    paired = np.isin(*_blocks(cases, references, _PAIRED)).all()
    confounded = np.isin(*_blocks(cases, references, _WITHIN_STUDY)).mean() < 0.5
    return Design(cases, references, _changes(cases, references), None, bool(paired), bool(confounded))


def _blocks(cases: Patients, references: Patients, shared: int) -> tuple[np.ndarray, np.ndarray]:
    keys = [key for side in (cases, references) for key in map(tuple, side.labels[:, :shared])]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    codes = np.array([numbers[key] for key in keys], int)
    return codes[: len(cases)], codes[len(cases) :]


def _changes(cases: Patients, references: Patients) -> np.ndarray:
    baseline = np.tile(mean_rows(references.levels), (len(cases), 1))
    for shared in (_WITHIN_STUDY, _PAIRED):
        left, right = _blocks(cases, references, shared)
        if (matched := np.isin(left, right)).any():
            baseline[matched] = mean_by(right, references.levels)[left[matched]]
    changes = cases.levels - baseline
    return np.where(cases.seen, changes, np.minimum(changes, 0))
