"""Batch correction that leaves alone the populations found in one batch only.

As in Harmony (Korsunsky et al. 2019), cells belong softly to anchors, and each batch is shifted onto the
others within each anchor. Harmony also pushes every anchor to hold every batch, which merges the malignant
cells of different cancers. Here nothing is pushed. Instead, directions along which *unlike* populations of a
batch are shifted together are learnt first and played down; what is still apart after that stays apart.
"""

from dataclasses import dataclass, replace

import faiss
import numpy as np
from scipy.special import softmax

from pancan.cluster.graph import unit_rows

COARSE_ANCHORS, FINE_ANCHORS, CELLS_PER_ANCHOR = 15, 60, 30
ROUNDS = 4
SHARPNESS = 20  # Harmony's 2 / sigma
PRIOR_CELLS = 1  # shrinks a shift that rests on few cells
DAMPING = 20


@dataclass(frozen=True)
class Correction:
    metric: np.ndarray  # shrinks the directions of batch effects
    anchors: np.ndarray  # anchors x components, before the metric
    shifts: np.ndarray  # batches x anchors x components

    def apply(self, points: np.ndarray, batches: np.ndarray) -> np.ndarray:
        corrected = np.empty_like(points)
        for batch in np.unique(batches):
            rows = batches == batch
            moved = own = points[rows]
            for _ in range(ROUNDS):
                moved = own - self.memberships(moved) @ self.shifts[batch]
            corrected[rows] = moved
        return corrected @ self.metric

    def memberships(self, points: np.ndarray) -> np.ndarray:
        similarity = unit_rows(points @ self.metric) @ unit_rows(self.anchors @ self.metric).T
        return softmax(SHARPNESS * similarity, axis=1)

    def for_batches(self, known: np.ndarray, points: np.ndarray, batches: np.ndarray) -> "Correction":
        """For other cells. `known` gives each of their batches' row in `shifts`, or −1 to learn it."""
        rows, moved = _batch_rows(batches, len(known)), points
        for _ in range(ROUNDS):
            member = self.memberships(moved)
            shifts = _shifts(*_local_means(points, member, rows), self.anchors)
            moved = _shifted(points, member, rows, shifts)
        return replace(self, shifts=np.where(known[:, None, None] < 0, shifts, self.shifts[known]))


def fit_correction(points: np.ndarray, batches: np.ndarray, batch_count: int, seed: int) -> Correction:
    rows = _batch_rows(batches, batch_count)
    # Centring each batch lets shared populations meet however far apart they began. Only the metric is kept.
    centred = points.copy()
    for own in filter(len, rows):
        centred[own] -= points[own].mean(axis=0)
    identity = np.eye(points.shape[1], dtype=np.float32)
    coarse = _align(points, centred, rows, identity, COARSE_ANCHORS, seed, learn_metric=True)
    return _align(points, points, rows, coarse.metric, FINE_ANCHORS, seed, learn_metric=False)


def _align(
    points: np.ndarray,
    moved: np.ndarray,
    rows: list[np.ndarray],
    metric: np.ndarray,
    most_anchors: int,
    seed: int,
    *,
    learn_metric: bool,
) -> Correction:
    directions = _spherical_means(
        moved @ metric, np.clip(len(points) // CELLS_PER_ANCHOR, 2, most_anchors), seed
    )
    correction = Correction(metric, directions @ np.linalg.inv(metric), np.empty(0))
    for _ in range(ROUNDS):
        member = correction.memberships(moved)
        counts, means = _local_means(points, member, rows)
        weights = counts**2 / (counts + PRIOR_CELLS)
        anchors = np.einsum("bk,bkd->kd", weights / weights.sum(axis=0), means)
        shifts = _shifts(counts, means, anchors)
        moved = _shifted(points, member, rows, shifts)
        if learn_metric:
            metric = _damping_metric(
                shifts, counts, unit_rows(anchors @ metric), np.median(points.var(axis=0))
            )
        correction = Correction(metric, anchors, shifts)
    return correction


def _damping_metric(shifts: np.ndarray, counts: np.ndarray, anchors: np.ndarray, noise: float) -> np.ndarray:
    """From the covariance of one batch's shifts at unlike anchors, to which a lone mismatch adds nothing."""
    weighted = shifts * (counts / np.sqrt(counts.sum(axis=1, keepdims=True) * counts.sum()))[..., None]
    unlike = (anchors @ anchors.T < 0).astype(np.float32)
    variances, axes = np.linalg.eigh(np.tensordot(weighted, unlike @ weighted, axes=([0, 1], [0, 1])))
    return (axes / np.sqrt(1 + DAMPING * np.maximum(variances, 0) / (noise + 1e-9))) @ axes.T


def _spherical_means(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    faiss.omp_set_num_threads(1)
    means = faiss.Kmeans(
        points.shape[1], int(count), niter=10, seed=seed, spherical=True, min_points_per_centroid=1
    )
    means.train(unit_rows(points))
    return np.asarray(means.centroids)


def _batch_rows(batches: np.ndarray, batch_count: int) -> list[np.ndarray]:
    return np.split(
        np.argsort(batches, kind="stable"), np.bincount(batches, minlength=batch_count).cumsum()[:-1]
    )


def _local_means(
    points: np.ndarray, member: np.ndarray, rows: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """How many cells each batch has at each anchor, and where they lie."""
    counts = np.array([member[own].sum(axis=0) for own in rows]) + np.float32(1e-9)
    return counts, np.array([member[own].T @ points[own] for own in rows]) / counts[..., None]


def _shifts(counts: np.ndarray, means: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    return (means - anchors) * (counts / (counts + PRIOR_CELLS))[..., None]


def _shifted(
    points: np.ndarray, member: np.ndarray, rows: list[np.ndarray], shifts: np.ndarray
) -> np.ndarray:
    moved = points.copy()
    for own, shift in zip(rows, shifts, strict=True):
        moved[own] -= member[own] @ shift
    return moved
