"""Decides how two sets of patients can be compared, and whether study or platform gets in the way."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pancan.grouping import group_codes, mean_by, mean_rows
from pancan.markers.statistics import MIN_PATIENTS

SOURCE = ["study", "platform"]
# From the tightest design to the loosest: the columns that the two sides have to share.
_PAIRED, _WITHIN_STUDY, _ACROSS_STUDIES = [*SOURCE, "patient"], SOURCE, ["cohort"]


@dataclass(frozen=True)
class Patients:
    table: pd.DataFrame  # `study platform patient cells`
    levels: np.ndarray  # patients x genes, log2

    def __len__(self) -> int:
        return len(self.table)

    @classmethod
    def join(cls, parts: list[Self]) -> Self | None:
        if not parts:
            return None
        table = pd.concat([part.table for part in parts], ignore_index=True)
        return cls(table, np.concatenate([part.levels for part in parts]))

    def take(self, wanted: np.ndarray | pd.Series) -> Self:
        rows = np.flatnonzero(wanted)
        return type(self)(self.table.iloc[rows].reset_index(drop=True), self.levels[rows])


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
    for shared in (_PAIRED, _WITHIN_STUDY, _ACROSS_STUDIES):
        independent = references if shared is _PAIRED else references.take(~_is_among(references, cases))
        left, right = _blocks(cases, independent, shared)
        in_left, in_right = np.isin(left, right), np.isin(right, left)
        if min(in_left.sum(), in_right.sum()) >= MIN_PATIENTS:
            sides = cases.take(in_left), independent.take(in_right)
            blocks = np.unique(np.concatenate([left[in_left], right[in_right]]), return_inverse=True)[1]
            return Design(*sides, _changes(*sides), blocks, shared is _PAIRED, shared is _ACROSS_STUDIES)
    paired = np.isin(*_blocks(cases, references, _PAIRED)).all()
    confounded = np.isin(*_blocks(cases, references, _WITHIN_STUDY)).mean() < 0.5
    return Design(cases, references, _changes(cases, references), None, bool(paired), bool(confounded))


def _is_among(some: Patients, others: Patients) -> np.ndarray:
    return some.table["patient"].isin(others.table["patient"]).to_numpy()


def _blocks(cases: Patients, references: Patients, shared: list[str]) -> tuple[np.ndarray, np.ndarray]:
    codes, _ = group_codes(pd.concat([cases.table, references.table]).assign(cohort=0), shared)
    return codes[: len(cases)], codes[len(cases) :]


def _changes(cases: Patients, references: Patients) -> np.ndarray:
    baseline = np.tile(mean_rows(references.levels), (len(cases), 1))
    for shared in (_WITHIN_STUDY, _PAIRED):
        left, right = _blocks(cases, references, shared)
        matched = np.isin(left, right)
        baseline[matched] = mean_by(right, references.levels)[left[matched]]
    return cases.levels - baseline
