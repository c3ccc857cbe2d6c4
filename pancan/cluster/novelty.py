"""Marks new cells of a type that a saved model never saw.

Single cells are too noisy to judge, and the model's own space hides what it was not fitted to. So the new
cells are grouped by their own variation, and a group is novel if it expresses genes that its cluster lacks.
"""

from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np
import pandas as pd

from pancan.cluster.features.cells import CellBlock, CellSource
from pancan.cluster.features.components import Components, fit_components
from pancan.cluster.features.depth import capped_depths, log_at_depth
from pancan.cluster.features.sketch import draw_sketch
from pancan.cluster.features.sphere import Sphere, fit_sphere
from pancan.cluster.graph.neighbours import (
    FINE_RESOLUTION,
    GRAPH_NEIGHBOURS,
    group_means,
    louvain,
    nearest,
    shared_neighbour_graph,
)
from pancan.cluster.levels.dividing import LEAST_FOR_SUBCLUSTERS, WELL_APART, join_unseparated
from pancan.cluster.levels.separation import clouds_of, separations
from pancan.cluster.metrics import cross_table
from pancan.cluster.repertoire import Repertoire
from pancan.cluster.settings import ClusterSettings
from pancan.core.grouping import sum_cells
from pancan.core.workers import Workers

FEWEST_CELLS = 8  # a smaller group's mean is too uncertain to judge
ENOUGH_CELLS = 400  # fewer are grouped more coarsely, so that the groups can be judged
FOLD = 3  # depth and platform change a gene's mean log by up to about twofold
STANDARD_ERRORS = 3
MARKERS = 10
LEAST_EXCESS = 0.5  # summed over the markers; groups of known cells of the same study stay under 0.1


@dataclass(frozen=True)
class _Groups:
    components: Components
    sphere: Sphere
    centres: np.ndarray
    apart: np.ndarray  # groups x groups

    def of(self, block: CellBlock) -> np.ndarray:
        return nearest(self.centres, 1, self.sphere.project(self.components.transform(block)))[:, 0]


def mark_novel(known: Repertoire, source: CellSource, clusters: np.ndarray, workers: Workers) -> np.ndarray:
    """By cell. `clusters` are those that the model gave."""
    filled = accumulate(np.count_nonzero(block.store.values().sum(axis=1)) for block in source.blocks)
    if not any(count >= FEWEST_CELLS for count in filled):
        return np.zeros(len(source), bool)
    columns = pd.Index(source.genes).get_indexer(known.genes)
    shared = (columns >= 0) & ~source.mitochondrial[columns]
    grouping = _fit_groups(source, workers)
    summing = partial(_sum_groups, grouping, known.total)
    labels, moments = [], np.zeros((2, len(grouping.centres), len(source.genes)))
    for own, sums in workers.map(summing, source.blocks, "Looking for new types"):
        labels.append(own)
        moments[:, np.unique(own)] += sums
    groups = np.concatenate(labels)
    cells = cross_table(groups, clusters, len(known.levels))
    judged = np.flatnonzero(cells.sum(axis=1) >= FEWEST_CELLS)
    excess = _excess(
        cells[judged],
        moments[:, judged][..., columns[shared]],
        known.levels[:, shared],
        grouping.apart[judged][:, judged],
    )
    return np.isin(groups, judged[excess >= LEAST_EXCESS])


def _fit_groups(source: CellSource, workers: Workers) -> _Groups:
    usual = ClusterSettings()
    sample = draw_sketch(source, usual.training_cells, usual.variable_genes, 0, workers)
    components, points = fit_components(sample, usual.variable_genes, 0, workers, source.mitochondrial)
    sphere = fit_sphere(points)
    points = sphere.project(points)
    resolution = FINE_RESOLUTION * min(len(points) / ENOUGH_CELLS, 1)
    communities = louvain(shared_neighbour_graph(nearest(points, 1 + GRAPH_NEIGHBOURS)), resolution, 0)
    communities = join_unseparated(communities, points, LEAST_FOR_SUBCLUSTERS)
    apart = separations(clouds_of(points, communities)) >= WELL_APART
    return _Groups(components, sphere, group_means(points, communities), apart)


def _sum_groups(groups: _Groups, total: float, block: CellBlock) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's group, and for the groups that occur, the sums of logs and of their squares."""
    block = block.take()
    own, values = groups.of(block), block.store.values()
    logged = log_at_depth(values, capped_depths(values), total)
    sums = sum_cells(logged, own)[1]
    logged.data **= 2
    return own, np.array([sums, sum_cells(logged, own)[1]])


def _excess(cells: np.ndarray, moments: np.ndarray, levels: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """How far each group's strongest unexpected genes surely lie above what its clusters allow.

    `cells` is groups x clusters.
    """
    sizes, home = cells.sum(axis=1, keepdims=True), cells.argmax(axis=1)
    means, squares = moments / sizes
    surely = means - STANDARD_ERRORS * np.sqrt((squares - means**2).clip(0) / (sizes - 1))
    expected = cells / sizes @ np.nan_to_num(levels)
    # A rise that unrelated groups share belongs to the batch, not to a type.
    unrelated = apart & (home[:, None] != home)
    of_the_batch = (unrelated / unrelated.sum(axis=1, keepdims=True).clip(1) @ (means - expected)).clip(0)
    allowed = FOLD * (expected + of_the_batch)
    over = np.where(np.isnan(levels[home]), 0, surely - allowed).clip(0)
    return np.sort(over, axis=1)[:, -MARKERS:].sum(axis=1)
