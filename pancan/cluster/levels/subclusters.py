"""Gives any cell a subcluster, from its features: self-training flattens the differences within a cluster."""

from dataclasses import dataclass

import numpy as np

from pancan.cluster.levels.separation import discriminants, renumbered


@dataclass(frozen=True)
class Subclusters:
    """Linear discriminants: a cell takes the subcluster of its own cluster that scores it highest."""

    cluster: np.ndarray  # by subcluster
    weights: np.ndarray  # features x subclusters
    offsets: np.ndarray

    def assign(self, points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        chosen = np.empty(len(points), np.int32)
        for cluster in np.unique(clusters):
            cells, parts = np.flatnonzero(clusters == cluster), np.flatnonzero(self.cluster == cluster)
            scores = points[cells] @ self.weights[:, parts] + self.offsets[parts]
            chosen[cells] = parts[scores.argmax(axis=1)]
        return chosen


def undivided(cluster_count: int, width: int) -> Subclusters:
    zeros = np.zeros((width + 1, cluster_count), np.float32)
    return Subclusters(np.arange(cluster_count), zeros[1:], zeros[0])


def fit_subclusters(points: np.ndarray, clusters: np.ndarray, parts: np.ndarray) -> Subclusters:
    members = [clusters == cluster for cluster in range(clusters.max() + 1)]
    slopes, intercepts = zip(
        *(discriminants(points[own], renumbered(parts[own])) for own in members), strict=True
    )
    return Subclusters(
        np.repeat(np.arange(len(members)), [len(each) for each in intercepts]),
        np.hstack(slopes, dtype=np.float32),
        np.hstack(intercepts, dtype=np.float32),
    )
