"""Clusters a cohort."""

from pathlib import Path

import harmonypy
import numpy as np
import pandas as pd

from pancan.cluster.features import fit_components
from pancan.cluster.graph import group_means, louvain, nearest, shared_neighbour_graph, unit_rows
from pancan.cluster.grid import grid_filter
from pancan.cluster.layout import draw_map
from pancan.cluster.metrics import batch_divergence, batch_mixing, batch_table, label_entropy
from pancan.cluster.objective import soft_assignment
from pancan.cluster.result import Clustering
from pancan.cluster.settings import ClusterSettings
from pancan.cluster.source import Block
from pancan.cohort.result import Cohort
from pancan.workers import Workers


def cluster_cohort(
    cohort: Cohort, settings: ClusterSettings, *, seed: int, workers: Workers, folder: Path
) -> Clustering:
    batches = pd.factorize(cohort.cells["batch"])[0]
    panels = dict(zip(cohort.datasets.index, cohort.measured, strict=True))
    blocks = [Block(shard, batches[shard.rows], panels[shard.dataset]) for shard in cohort.shards]
    components = fit_components(blocks, settings.variable_genes, seed)
    points = np.vstack(list(workers.map(components.transform, blocks, "Embedding cells")))
    if batches.any():
        points = harmonypy.run_harmony(points, {"b": batches}, "b", verbose=False, ncores=1).Z_corr
    points = unit_rows(points).astype(np.float32)
    neighbours = nearest(points, 16)
    graph = shared_neighbour_graph(neighbours)
    grid = grid_filter(points, neighbours)
    labels = louvain(graph, settings.resolution or 0.5, seed)
    labels = np.argsort(np.argsort(-np.bincount(labels)))[labels]
    x, y = draw_map(points, graph, seed).T
    entropy = label_entropy(soft_assignment(5 * points, 5 * group_means(points, labels)))
    cells = pd.DataFrame({"cluster": labels, "entropy": entropy, "outlier": grid.outlier, "x": x, "y": y})
    clusters = cells.groupby("cluster").agg(cells=("entropy", "size"), entropy=("entropy", "mean"))
    table = batch_table(labels, batches, batches.max() + 1)
    clusters["batch_mixing"] = batch_divergence(table, table.sum(axis=0))
    measures = {
        "method": "louvain",
        "clusters": len(clusters),
        "converged": True,
        "training_cells": len(cells),
        "variable_genes": len(components.genes),
        "widths": [],
        "batch_mixing": batch_mixing(points, batches, seed),
        "entropy": float(entropy.mean()),
        "outliers": int(grid.outlier.sum()),
        "ari": {},
        "description": "Cells were clustered by Louvain on principal components corrected by Harmony.",
    }
    history = pd.DataFrame(columns=["phase", "step", "loss", "changed"])
    grid_points = pd.DataFrame({"x": grid.points[:, 0], "y": grid.points[:, 1], "outlier": grid.outlier})
    return Clustering(folder, cells, points, history, clusters, grid.layout, grid_points, measures)
