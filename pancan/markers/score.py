"""The candidate score, for the cohort as it is and for resamples of its patients."""

import numpy as np
import pandas as pd

from pancan.grouping import weighted_mean
from pancan.markers.design import Design
from pancan.markers.profiles import patient_weights
from pancan.markers.result import ATLAS_TISSUE, NORMAL_TISSUE, OTHER_CELLS
from pancan.markers.sides import Cancer

SCORED = (OTHER_CELLS, NORMAL_TISSUE, ATLAS_TISSUE)
CEILING = 4.0  # log2: one patient's extreme cannot make up for the others
MARGIN = 1.0  # log2: nor can one comparison make up for another


def cancer_scores(cancer: Cancer, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """(1 + resamples) x genes. The first row counts every patient once; the others draw them anew.

    Each comparison gives the mean over patients of the capped log2 fold change, or 0 where it lacks the
    gene. The score is the mean of these, but at most MARGIN above the smallest.
    """
    groups = cancer.tumour.groups
    draws = rng.multinomial(len(groups), np.full(len(groups), 1 / len(groups)), resamples)
    weights = (np.vstack([np.ones(len(groups)), draws]) * patient_weights(groups).to_numpy()).astype(
        np.float32
    )

    def effect(design: Design) -> np.ndarray:
        patients = pd.Index(groups["patient"]).get_indexer(design.cases.names)
        return weighted_mean(weights[:, patients], design.changes.clip(-CEILING, CEILING))

    effects = np.nan_to_num([effect(cancer.designs[key]) for key in SCORED if key in cancer.designs])
    if not len(effects):
        return np.full((len(weights), cancer.tumour.mean.shape[1]), np.nan, np.float32)
    return np.minimum(effects.mean(axis=0), effects.min(axis=0) + MARGIN)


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
