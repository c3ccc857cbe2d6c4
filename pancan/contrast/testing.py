"""Tests a design's genes, with the true labels and with shuffled ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancan.contrast.comparison import Comparison
from pancan.contrast.design import Design
from pancan.contrast.levels import Levels
from pancan.contrast.model import BlockedModel, Estimate
from pancan.contrast.profile import Profile, patient_weights
from pancan.core.grouping import weighted_mean

TWOFOLD = 1.0  # log2
TESTED_LEVEL = 0.25  # per 10,000, over both sides: about half the level of a 3000th gene


@dataclass(frozen=True)
class Test:
    """The model of a design's matched patients. `family` holds the genes that are tested."""

    model: BlockedModel
    family: np.ndarray
    is_case: np.ndarray
    blocks: np.ndarray
    borrow_freedom: bool

    def estimate(self, is_case: np.ndarray | None = None) -> Estimate:
        return self.model.fit(
            self.is_case if is_case is None else is_case, borrow_freedom=self.borrow_freedom
        )


def build_model(
    comparison: Comparison, design: Design, levels: Levels, genes: np.ndarray | slice
) -> BlockedModel:
    rows = design.matching.matched
    # Without a test, the effect is a plain description in which each patient counts the same.
    sampling_variance = levels.sampling_variance[rows][:, genes] * design.tested
    covariates = covariate_columns(design.patients.loc[rows, list(comparison.covariates)])
    return BlockedModel(
        levels.log2[rows][:, genes],
        sampling_variance,
        design.matching.blocks[rows],
        covariates,
    )


def covariate_columns(covariates: pd.DataFrame) -> np.ndarray:
    """Numbers in standard deviations, and a column of 0 and 1 for each category."""
    if covariates.empty:
        return np.empty((len(covariates), 0))
    columns = pd.get_dummies(covariates).to_numpy(float)
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-12)


def tested_genes(design: Design, patients: Profile) -> np.ndarray:
    """They depend on the matched patients alone, and not on which side each is."""
    weights = patient_weights(patients.groups).to_numpy(np.float32) * design.matching.matched
    return np.flatnonzero(weighted_mean(weights, patients.mean) >= TESTED_LEVEL)


def prepare_test(comparison: Comparison, design: Design, patients: Profile, levels: Levels) -> Test:
    rows, family = design.matching.matched, tested_genes(design, patients)
    # Tumours differ by on-or-off genes, which line up by chance more often than moderation allows for.
    borrow_freedom = design.paired or not comparison.between_tumours
    model = build_model(comparison, design, levels, family)
    return Test(model, family, design.is_case[rows], design.matching.blocks[rows], borrow_freedom)


def shuffled_null(test: Test, shuffles: int, fdr: float, seed: int) -> dict[str, float]:
    """Genes raised twofold at this FDR, with the true labels and with labels shuffled within blocks.

    Within a patient, that swaps the two sides. The true arrangement, its mirror and repeats are left out.
    """
    rng, truth = np.random.default_rng(seed), test.is_case
    drawn = np.empty((10 * shuffles + 50, len(truth)), bool)
    drawn[:, np.argsort(test.blocks, kind="stable")] = truth[
        np.argsort(test.blocks + rng.random(drawn.shape))
    ]
    distinct = {labels.tobytes(): labels for labels in drawn if 0 < (labels == truth).mean() < 1}
    counts = [_passing(test.estimate(labels), fdr) for labels in list(distinct.values())[:shuffles]]
    return {
        "passing": _passing(test.estimate(), fdr),
        "null_mean": sum(counts) / len(counts),
        "null_max": max(counts),
        "shuffles": len(counts),
    }


def _passing(estimate: Estimate, fdr: float) -> int:
    raised = estimate.effect >= TWOFOLD
    return int((raised & estimate.significant(fdr)).sum()) if raised.any() else 0
