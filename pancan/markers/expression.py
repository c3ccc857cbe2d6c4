"""Ranks genes by how highly tumours express them."""

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.grouping import weighted_mean
from pancan.markers.profiles import balanced_weights, tumour_patients
from pancan.markers.result import Profiles

RANK_SCALE = 1000


def rank_expression(profiles: Profiles) -> dict[str, pd.DataFrame]:
    """For each scope, its measured genes in rank order: `expression_rank`, and `expression` per 10,000.

    Each patient ranks the genes by their mean over tumour-tissue cells, and scores them
    ln(1 + 1000 / rank), which no depth or unit of measurement changes. Scores are averaged with equal
    weight for patients, studies and cancers.
    """
    patients = tumour_patients(profiles.by_patient)
    weights = balanced_weights(patients.groups).astype(np.float32)
    scores = np.stack([_rank_scores(levels) for levels in patients.mean])
    cancers = patients.groups["cancer"]
    members = {PAN_CANCER: cancers.notna()} | {cancer: cancers == cancer for cancer in cancers.unique()}
    ranked = {}
    for scope, rows in members.items():
        table = pd.DataFrame(
            {
                "score": _combine(scores[rows], weights[rows]),
                "expression": weighted_mean(weights[rows], patients.mean[rows]),
            },
            index=pd.Index(profiles.genes, name="gene"),
        )
        table = table.dropna().sort_values(["score", "gene"], ascending=[False, True])
        ranked[scope] = table[["expression"]].assign(expression_rank=np.arange(1, len(table) + 1))
    return ranked


def _rank_scores(levels: np.ndarray) -> np.ndarray:
    """Tied genes share their worst rank. An undetected gene scores 0, and an unmeasured one stays NaN."""
    detected = levels > 0
    scores = levels * 0
    _, level_of_gene, ties = np.unique(-levels[detected], return_inverse=True, return_counts=True)
    scores[detected] = np.log1p(RANK_SCALE / ties.cumsum())[level_of_gene]
    return scores


def _combine(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Where a gene was not measured, its lowest score stands in, times the share that did measure it.

    So a gene that one panel lacks keeps its place, and a gene seen in few datasets gains nothing by it.
    """
    coverage = (weights / weights.sum()) @ ~np.isnan(scores)
    return coverage * (weighted_mean(weights, scores) + (1 - coverage) * np.fmin.reduce(scores, axis=0))
