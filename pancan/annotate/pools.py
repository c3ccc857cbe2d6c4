"""Pools similar cells of one sample until there are enough molecules to read copy number from."""

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq

from pancan.annotate import thresholds
from pancan.core.grouping import group_codes

# What all cells of a pool have in common.
SHARED = ["sample", "compartment", "trusted", "possible_origin", "given_call"]


def pool_cells(cells: pd.DataFrame, embedding: np.ndarray, seed: int) -> np.ndarray:
    """Each cell's pool. Trusted cells pool by lineage alone, and the others by their place in `embedding`.

    cells: the `SHARED` columns, and `lineage cluster genes_detected`.
    """
    piece = cells["lineage"].cat.codes.to_numpy().astype(int)
    suspects = np.flatnonzero(~cells["trusted"].to_numpy())
    kinds = group_codes(cells, ["lineage", "cluster"])[0]
    genes_detected = cells["genes_detected"].to_numpy()
    for rows in cells[SHARED].iloc[suspects].groupby(SHARED, observed=True).indices.values():
        rows = suspects[rows]
        points = np.asarray(embedding[rows], np.float64)
        piece[rows] = vq(points, _centres(points, kinds[rows], genes_detected[rows], seed))[0]
    return group_codes(cells[SHARED].assign(piece=piece), [*SHARED, "piece"])[0]


def describe_pools(cells: pd.DataFrame, pool_of_cell: np.ndarray) -> pd.DataFrame:
    groups = cells.groupby(pool_of_cell)
    pools = groups[[*SHARED, "dataset", "unit", "lineage"]].first()
    return pools.assign(cells=groups.size(), private=groups["private"].mean() > 0.5)


def _centres(points: np.ndarray, kinds: np.ndarray, genes_detected: np.ndarray, seed: int) -> np.ndarray:
    """Each kind, a lineage within a cluster, gets as many centres as it can fill pools, and at least one."""
    for_enough_genes = thresholds.POOL_DETECTIONS / genes_detected.mean()
    pool_size = max(for_enough_genes, thresholds.POOL_CELLS, len(points) / thresholds.MAX_POOLS)
    centres = [
        _split(points[kinds == kind], int(size / pool_size), seed)
        for kind, size in zip(*np.unique(kinds, return_counts=True), strict=True)
        if size >= thresholds.MIN_POOL_CELLS
    ]
    return np.concatenate(centres or [_split(points, 1, seed)])


def _split(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    if count < 2:
        return points.mean(axis=0, keepdims=True)
    return kmeans(points, count, iter=1, thresh=0.01 * points.std(), seed=seed)[0]
