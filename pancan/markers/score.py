"""The candidate score, for the cohort as it is and for resamples of its patients."""

import numpy as np
import pandas as pd

from pancan.grouping import weighted_mean
from pancan.markers.result import ATLAS, NORMAL_TISSUE, OTHER_CELLS
from pancan.markers.sides import Cancer

SCORED = (OTHER_CELLS, NORMAL_TISSUE, ATLAS)
CEILING = 4.0  # log2: one patient's extreme cannot make up for the others


def cancer_scores(cancer: Cancer, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """(1 + resamples) x genes. The first row counts every patient once; the others draw them anew.

    Each comparison gives the mean over patients of the capped log2 fold change, or 0 where it lacks the
    gene. The score lies halfway between the mean and the smallest of these, so a gene has to pass all.
    """
    patients = pd.Index(cancer.tumour.groups["patient"])
    draws = rng.multinomial(len(patients), np.full(len(patients), 1 / len(patients)), resamples)
    counts = np.vstack([np.ones(len(patients)), draws]).astype(np.float32)
    effects = [
        weighted_mean(
            counts[:, patients.get_indexer(design.cases.table["patient"])],
            design.changes.clip(-CEILING, CEILING),
        )
        for key, design in cancer.designs.items()
        if key in SCORED
    ]
    if not effects:
        return np.full((len(counts), cancer.tumour.mean.shape[1]), np.nan, np.float32)
    stacked = np.nan_to_num(effects)
    return (stacked.mean(axis=0) + stacked.min(axis=0)) / 2


def pan_cancer_scores(scores: list[np.ndarray], recurrence: int) -> np.ndarray:
    """The mean over cancers of the positive scores, none counting for more than the `recurrence`-th best."""
    if len(scores) < recurrence:
        return np.full_like(scores[0], np.nan)
    positive = np.nan_to_num(scores).clip(min=0)
    return np.minimum(positive, np.sort(positive, axis=0)[-recurrence]).mean(axis=0)


def stability(scores: np.ndarray, eligible: np.ndarray, places: int) -> np.ndarray:
    """The share of resamples in which a gene scores above zero and within the first `places` eligible genes."""
    resampled = scores[1:]
    ranked = -np.sort(-resampled[:, eligible], axis=1)
    bar = ranked[:, [places - 1]] if ranked.shape[1] >= places else 0
    return ((resampled > 0) & (resampled >= bar)).mean(axis=0)
