"""A fitted model: all that is needed to assign cells, as plain arrays."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pancan.cluster.features.cells import CellBlock, CellSource
from pancan.cluster.features.components import Components
from pancan.cluster.features.correction import Correction
from pancan.cluster.features.scaling import ScaledGenes
from pancan.cluster.features.sphere import Sphere
from pancan.cluster.graph.landmarks import Landmarks
from pancan.cluster.levels.subclusters import Subclusters
from pancan.cluster.metrics import label_entropy, vote_shares
from pancan.cluster.network.layers import Layer, forward
from pancan.cluster.network.objective import soft_assignment
from pancan.cluster.repertoire import Repertoire
from pancan.core.workers import Workers


class Assignment(NamedTuple):
    cells: pd.DataFrame  # cluster subcluster entropy outlier x y
    embedding: np.ndarray


@dataclass(frozen=True)
class Model:
    genes: list[str]  # the names of `features.genes`, in order
    batch_names: list[str]
    features: Components | ScaledGenes
    correction: Correction | None
    sphere: Sphere | None
    encoder: list[Layer]
    centroids: np.ndarray | None  # None where nothing was self-trained: the landmarks' communities then stand
    landmarks: Landmarks
    numbers: np.ndarray  # the cluster that each centroid or community stands for
    subclusters: Subclusters
    repertoire: Repertoire | None  # None in a run's own model, and in models of the first format

    def assign(self, source: CellSource, workers: Workers) -> Assignment:
        embedding = np.empty((len(source), self.landmarks.embedding.shape[1]), np.float32)
        tables = []
        parts = workers.map(self._assign_block, source.blocks, "Assigning cells")
        for part, rows in zip(parts, source.split(embedding), strict=True):
            rows[:] = part.embedding
            tables.append(part.cells)
        return Assignment(pd.concat(tables, ignore_index=True), embedding)

    def _assign_block(self, block: CellBlock) -> Assignment:
        block = block.take()
        features = inputs = self.features.transform(block)
        if self.correction and self.sphere:
            features = self.correction.apply(features, block.batches)
            inputs = self.sphere.project(features)
        points = forward(self.encoder, inputs)
        found, squared = self.landmarks.search(points)
        if self.centroids is None:
            soft, label = vote_shares(self.landmarks.community, found), self.landmarks.community[found[:, 0]]
        else:
            soft = soft_assignment(points, self.centroids)
            label = soft.argmax(axis=1)
        outlier = self.landmarks.outlier[found[:, 0]] | (np.diff(block.store.values().indptr) == 0)
        x, y = self.landmarks.place(found, squared).T
        columns = {
            "cluster": self.numbers[label],
            "subcluster": self.subclusters.assign(features, self.numbers[label]),
            "entropy": label_entropy(soft),
            "outlier": outlier,
            "x": x,
            "y": y,
        }
        return Assignment(pd.DataFrame(columns), points)


def number_by_size(model: Model, assignment: Assignment) -> tuple[Model, Assignment]:
    """Clusters are numbered from the largest, and subclusters by cluster and then from the largest.

    A cluster that drew no cell comes last. A subcluster that drew none is dropped, unless it is such a
    cluster's.
    """
    cells, parts = assignment.cells, model.subclusters
    sizes = np.bincount(cells["cluster"], minlength=len(model.numbers))
    rank = np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int32)
    part_sizes = np.bincount(cells["subcluster"], minlength=len(parts.cluster))
    order = np.lexsort((-part_sizes, rank[parts.cluster]))
    order = order[(part_sizes[order] > 0) | (sizes[parts.cluster[order]] == 0)]
    part_rank = np.zeros(len(part_sizes), np.int32)
    part_rank[order] = np.arange(len(order))
    parts = Subclusters(rank[parts.cluster[order]], parts.weights[:, order], parts.offsets[order])
    cells = cells.assign(cluster=rank[cells["cluster"]], subcluster=part_rank[cells["subcluster"]])
    known = model.repertoire and replace(model.repertoire, levels=model.repertoire.levels[np.argsort(rank)])
    renumbered = replace(model, numbers=rank[model.numbers], subclusters=parts, repertoire=known)
    return renumbered, assignment._replace(cells=cells)
