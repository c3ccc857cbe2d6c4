"""Batch correction that leaves alone the populations found in one batch only.

As in Harmony (Korsunsky et al. 2019), cells belong softly to anchors, and each batch is shifted onto the
others within each anchor. Harmony also pushes every anchor to hold every batch, which merges the malignant
cells of different cancers. Here nothing is pushed. Instead, directions along which *unlike* populations of a
batch are shifted together are learnt first and played down; what is still apart after that stays apart.
"""

from dataclasses import dataclass, replace

import faiss
import numpy as np

from pancan.cluster.graph.neighbours import one_faiss_thread, unit_rows

COARSE_ANCHORS, FINE_ANCHORS, CELLS_PER_ANCHOR = 15, 80, 30
ROUNDS = 4
SHARPNESS = 20  # Harmony's 2 / sigma
DAMPING = 20


class _Pieces:
    """The cells of each batch at each anchor: how many they are, and where they lie."""

    def __init__(
        self, points: np.ndarray, rows: list[np.ndarray], member: np.ndarray, metric: np.ndarray
    ) -> None:
        self._points, self._rows, self._member, self._metric = points, rows, member, metric
        self.counts = np.array([member[own].sum(axis=0) for own in rows]) + np.float32(1e-9)
        self.means = np.array([member[own].T @ points[own] for own in rows]) / self.counts[..., None]
        self._trust = self.counts / (self.counts + 1)

    def anchors(self) -> np.ndarray:
        weights = self.counts * self._trust
        return np.einsum("bk,bkd->kd", weights / weights.sum(axis=0), self.means)

    def spreads(self) -> np.ndarray:
        """Each anchor's squared radius, within batches."""
        between = (self.counts * self._squared(self.means)).sum(axis=0)
        return ((self._squared(self._points) @ self._member - between) / self.counts.sum(axis=0)).clip(1e-9)

    def shifts(self, anchors: np.ndarray, spreads: np.ndarray | float = np.inf) -> np.ndarray:
        """A piece that lies further from its anchor than the radius is another population, and stays put."""
        offsets = self.means - anchors
        by_chance = 1 / self.counts.clip(1)
        radii_away = (self._squared(offsets) / spreads - by_chance).clip(0, 100)
        return offsets * (self._trust / (1 + radii_away**4))[..., None]

    def moved(self, shifts: np.ndarray) -> np.ndarray:
        points = self._points.copy()
        for own, shift in zip(self._rows, shifts, strict=True):
            points[own] -= self._member[own] @ shift
        return points

    def _squared(self, vectors: np.ndarray) -> np.ndarray:
        return ((vectors @ self._metric) ** 2).sum(axis=-1)


@dataclass(frozen=True)
class Correction:
    metric: np.ndarray  # shrinks the directions of batch effects
    anchors: np.ndarray  # anchors x components, before the metric
    spreads: np.ndarray
    shifts: np.ndarray  # batches x anchors x components

    def apply(self, points: np.ndarray, batches: np.ndarray) -> np.ndarray:
        corrected = points.copy()
        for batch in filter(lambda batch: self.shifts[batch].any(), np.unique(batches)):
            moved = own = points[batches == batch]
            for _ in range(ROUNDS):
                moved = own - _memberships(moved, self.anchors, self.metric) @ self.shifts[batch]
            corrected[batches == batch] = moved
        return corrected @ self.metric

    def for_batches(self, known: np.ndarray, points: np.ndarray, batches: np.ndarray) -> "Correction":
        """For other cells. `known` gives each of their batches' row in `shifts`, or −1 to learn it."""
        rows, moved = _batch_rows(batches, len(known)), points
        for _ in range(ROUNDS):
            pieces = _Pieces(points, rows, _memberships(moved, self.anchors, self.metric), self.metric)
            shifts = pieces.shifts(self.anchors, self.spreads)
            moved = pieces.moved(shifts)
        return replace(self, shifts=np.where(known[:, None, None] < 0, shifts, self.shifts[known]))


def fit_correction(points: np.ndarray, batches: np.ndarray, batch_count: int, seed: int) -> Correction:
    rows = _batch_rows(batches, batch_count)
    metric = _learn_metric(points, rows, seed)
    anchors, moved = _first_anchors(points, metric, FINE_ANCHORS, seed), points
    for _ in range(ROUNDS):
        pieces = _Pieces(points, rows, _memberships(moved, anchors, metric), metric)
        anchors, spreads = pieces.anchors(), pieces.spreads()
        shifts = pieces.shifts(anchors, spreads)
        moved = pieces.moved(shifts)
    return Correction(metric, anchors, spreads, shifts)


def _learn_metric(points: np.ndarray, rows: list[np.ndarray], seed: int) -> np.ndarray:
    """From a bold first alignment, which starts by centring each batch and is then thrown away."""
    moved = points.copy()
    for own in filter(len, rows):
        moved[own] -= points[own].mean(axis=0)
    metric = np.eye(points.shape[1], dtype=np.float32)
    anchors, noise = _first_anchors(moved, metric, COARSE_ANCHORS, seed), np.median(points.var(axis=0))
    for _ in range(ROUNDS):
        pieces = _Pieces(points, rows, _memberships(moved, anchors, metric), metric)
        anchors = pieces.anchors()
        shifts = pieces.shifts(anchors)
        moved = pieces.moved(shifts)
        variances, axes = np.linalg.eigh(_shared_shifts(pieces, shifts, anchors @ metric))
        metric = (axes / np.sqrt(1 + DAMPING * variances.clip(0) / (noise + 1e-9))) @ axes.T
    return metric


def _shared_shifts(pieces: _Pieces, shifts: np.ndarray, anchors: np.ndarray) -> np.ndarray:
    """The covariance of one batch's shifts at unlike anchors, to which a lone mismatch adds nothing."""
    counts = pieces.counts
    weighted = shifts * (counts / np.sqrt(counts.sum(axis=1, keepdims=True) * counts.sum()))[..., None]
    # A batch of one population is scattered over the anchors; its pieces differ less than their shifts do.
    unlike = (anchors @ anchors.T < 0) & (_gaps(pieces.means) > _gaps(shifts))
    return np.tensordot(weighted, unlike @ weighted, axes=([0, 1], [0, 1]))


def _gaps(vectors: np.ndarray) -> np.ndarray:
    """Batches x anchors x anchors."""
    return np.linalg.norm(vectors[:, :, None] - vectors[:, None], axis=3)


def _memberships(points: np.ndarray, anchors: np.ndarray, metric: np.ndarray) -> np.ndarray:
    closeness = unit_rows(points @ metric) @ (SHARPNESS * unit_rows(anchors @ metric)).T
    shares = np.exp(closeness, out=closeness)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


@one_faiss_thread()
def _first_anchors(points: np.ndarray, metric: np.ndarray, most: int, seed: int) -> np.ndarray:
    count = int(np.clip(len(points) // CELLS_PER_ANCHOR, 2, most))
    means = faiss.Kmeans(len(metric), count, niter=10, seed=seed, spherical=True, min_points_per_centroid=1)
    means.train(unit_rows(points @ metric))
    return means.centroids @ np.linalg.inv(metric)


def _batch_rows(batches: np.ndarray, batch_count: int) -> list[np.ndarray]:
    ends = np.bincount(batches, minlength=batch_count).cumsum()
    return np.split(np.argsort(batches, kind="stable"), ends[:-1])
