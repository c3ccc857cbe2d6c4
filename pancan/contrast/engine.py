"""The one path that every comparison takes: pseudobulks, design, scaling, test and figures."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pancan.contrast.comparison import Comparison, pseudobulks
from pancan.contrast.design import Design, choose_design
from pancan.contrast.levels import Levels, log_levels
from pancan.contrast.profile import Profile
from pancan.contrast.testing import TWOFOLD, Test, build_model, prepare_test, shuffled_null
from pancan.core.fdr import benjamini_hochberg
from pancan.core.grouping import mean_by, mean_rows, ratio, weighted_mean

AGREEING = 0.5  # log2, or 1.4-fold: a patient or study agrees where its own change is at least this
DETECTING_CELLS = 3  # a molecule or two in a small sample would look like a large rise
_VALUES_AT_ONCE = 400_000  # patients x genes: a model of more would leave the processor's cache


@dataclass(frozen=True)
class Contrast:
    """A comparison carried out. Arrays are `design.patients` x genes."""

    comparison: Comparison
    design: Design
    patients: Profile
    levels: Levels

    @cached_property
    def test(self) -> Test | None:
        return (
            prepare_test(self.comparison, self.design, self.patients, self.levels)
            if self.design.tested
            else None
        )

    @property
    def scored(self) -> pd.DataFrame:
        """The labels of the rows of `changes`."""
        return self.design.patients[self.design.scored]

    @cached_property
    def changes(self) -> np.ndarray:
        """Scored cases x genes: the log2 fold change of each over the references closest to it."""
        return self.changes_without(())

    def changes_without(
        self, patients: Collection[str], genes: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """The same, had these patients given no reference cells."""
        design, log2 = self.design, self.levels.log2[:, genes]
        references = ~design.is_case & ~design.patients["patient"].isin(patients).to_numpy()
        closest = design.neighbours(references)[design.scored].astype(np.float32)
        changes = log2[design.scored] - weighted_mean(closest, log2)
        detecting = self.patients.detected[design.scored][:, genes] * self.scored[["cells"]].to_numpy(
            np.float32
        )
        return np.where(np.rint(detecting) >= DETECTING_CELLS, changes, np.minimum(changes, 0))


def carry_out(comparison: Comparison, sources: Mapping[str, Profile], min_cells: int) -> Contrast | None:
    """None where a side has no patient with `min_cells` cells. Nothing but the two sides is looked at."""
    cases, references = (
        pseudobulks(sources[side.source], side, min_cells, comparison.labels)
        for side in (comparison.case, comparison.reference)
    )
    if not (len(cases) and len(references)):
        return None
    patients = Profile.join([cases, references])
    design = choose_design(patients.groups, np.arange(len(patients)) < len(cases), comparison.blocks)
    return Contrast(comparison, design, patients, log_levels(patients, design))


def figures(contrast: Contrast) -> pd.DataFrame:
    """A row for each gene.

    log2fc, low, high, p, fdr: the effect, its 95% interval and its test.
    p_twofold: tests that the rise is more than twofold.
    patients, reference_patients, agreeing: those behind the effect, and the cases among them who show a rise.
    scored, rising: the same for all cases that count toward a score.
    without_best: their mean change, leaving out the largest.
    """
    design, changes = contrast.design, contrast.changes
    effect, cases, references = _effects(contrast)
    scored, rising = (~np.isnan(changes)).sum(axis=0), (changes >= AGREEING).sum(axis=0)
    agreeing = (changes[design.matching.matched[design.scored]] >= AGREEING).sum(axis=0)
    unmatched = cases == 0  # genes that only cases outside the test measured
    studies = mean_by(pd.factorize(contrast.scored["study"])[0], changes)
    counts = {
        "patients": np.where(unmatched, scored, cases),
        "reference_patients": references,
        "agreeing": np.where(unmatched, rising, np.minimum(agreeing, cases)),
        "scored": scored,
        "rising": rising,
        "studies": (~np.isnan(studies)).sum(axis=0),
        "studies_agreeing": (studies >= AGREEING).sum(axis=0),
    }
    return pd.DataFrame(
        {
            "log2fc": np.where(unmatched, mean_rows(changes), effect),
            **_test_figures(contrast.test, len(effect)),
            **{name: count.astype(np.int32) for name, count in counts.items()},
            "confounded": design.confounded,
            "without_best": without_best(changes),
        }
    )


def _effects(contrast: Contrast) -> tuple[np.ndarray, ...]:
    """By gene, the effect, and the cases and references behind it."""
    design, parts = contrast.design, []
    is_case = design.is_case[design.matching.matched]
    step = max(_VALUES_AT_ONCE // len(design.patients), 1)
    for start in range(0, contrast.levels.log2.shape[1], step):
        levels = Levels(*(values[:, start : start + step] for values in vars(contrast.levels).values()))
        model = build_model(contrast.comparison, design, levels, slice(None))
        parts.append((model.least_squares(is_case)[0].effect, *model.patients(is_case)))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def without_best(changes: np.ndarray) -> np.ndarray:
    """By gene, the mean over patients with the largest change left out; NaN for a single patient."""
    largest = np.fmax.reduce(changes, initial=np.nan)
    return ratio(np.nansum(changes, axis=0) - largest, (~np.isnan(changes)).sum(axis=0) - 1)


def describe_design(contrast: Contrast | None, *, shuffles: int, fdr: float, seed: int) -> dict[str, Any]:
    """Its patients, its design check, and its null with shuffled labels."""
    design, test = contrast and contrast.design, contrast and contrast.test
    untested = dict.fromkeys(["passing", "null_mean", "null_max"], np.nan) | {"shuffles": 0}
    return {
        "patients": design.matching.cases if design else 0,
        "reference_patients": design.matching.references if design else 0,
        "paired": bool(design and design.paired),
        "confounded": bool(design and design.confounded),
        "tested": bool(test),
        "note": "",
        **(shuffled_null(test, shuffles, fdr, seed) if test else untested),
    }


def _test_figures(test: Test | None, genes: int) -> dict[str, np.ndarray]:
    low, high, p, p_twofold = np.full((4, genes), np.nan)
    if test is not None:
        estimate = test.estimate()
        low[test.family], high[test.family] = estimate.interval
        p[test.family], p_twofold[test.family] = estimate.p, estimate.p_above(TWOFOLD)
    return {"low": low, "high": high, "p": p, "fdr": benjamini_hochberg(p), "p_twofold": p_twofold}
