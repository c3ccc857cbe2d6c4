"""The Leiden pipelines that `pancan benchmark` compares with, as an analyst would write them in scanpy."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import scanpy
from scipy import sparse

from pancan.cluster.annotated import Table, cell_table
from pancan.cluster.features.variable_genes import detected_genes
from pancan.cluster.graph.grid import grid_filter
from pancan.cluster.graph.neighbours import leiden, nearest
from pancan.cluster.metrics import label_entropy, vote_shares
from pancan.cluster.model import Assignment
from pancan.core.normalising import log_normalise

GENES, COMPONENTS, NEIGHBOURS, RESOLUTION = 2000, 30, 15, 1.0


def warm_up() -> None:
    """Has scanpy import and compile what it needs, which would count against the first method."""
    counts = np.random.default_rng(0).poisson(1, (100, GENES + 1)).astype(np.float32)
    plain_leiden(cell_table(scanpy.AnnData(counts), None, None), 0)


def plain_leiden(table: Table, seed: int) -> Assignment:
    return _leiden(_components(_scaled(table), seed), seed)


def harmony_leiden(table: Table, seed: int) -> Assignment:
    import harmonypy

    points = _components(_scaled(table), seed)
    if len(set(table.batches)) > 1:
        options = {"nclust": int(np.clip(round(len(points) / 30), 2, 100)), "random_state": seed, "ncores": 1}
        points = harmonypy.run_harmony(
            points, {"batch": table.batches}, "batch", verbose=False, **options
        ).Z_corr
    return _leiden(points.astype(np.float32), seed)


def unprocessed_leiden(table: Table, seed: int) -> Assignment:
    """The values as they are. They are still reduced, since neighbours among all genes take too long."""
    return _leiden(_components(scanpy.AnnData(sparse.csr_matrix(table.values)), seed), seed)


def standard_leiden(table: Table, seed: int, *, grid: bool = False) -> Assignment:
    return _leiden(_components(_scaled(table, _combat), seed), seed, grid=grid)


def _scaled(
    table: Table, correct: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None
) -> scanpy.AnnData:
    logged = log_normalise(table.values)
    logged = logged[:, detected_genes(np.bincount(logged.indices, minlength=logged.shape[1]))]
    adata = scanpy.AnnData(sparse.csr_matrix(logged))
    if adata.n_vars > GENES:
        scanpy.pp.highly_variable_genes(adata, n_top_genes=GENES, subset=True)
    dense = adata.X.toarray()
    return scanpy.AnnData(scanpy.pp.scale(correct(dense, table.batches) if correct else dense, max_value=10))


def _combat(values: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """ComBat needs two cells in a batch, so a lone cell stays as it is."""
    shared = pd.Series(batches).duplicated(keep=False).to_numpy()
    if len(set(batches[shared])) > 1:
        adata = scanpy.AnnData(values[shared], obs={"batch": pd.Categorical(batches[shared])})
        values[shared] = np.nan_to_num(scanpy.pp.combat(adata, inplace=False))
    return values


def _components(adata: scanpy.AnnData, seed: int) -> np.ndarray:
    scanpy.pp.pca(adata, n_comps=min(COMPONENTS, min(adata.shape) - 1), random_state=seed)
    return np.ascontiguousarray(adata.obsm["X_pca"])


def _leiden(points: np.ndarray, seed: int, *, grid: bool = False) -> Assignment:
    """Outliers join the nearest kept cell. Entropy is that of the clusters among a cell's neighbours."""
    neighbours = nearest(points, NEIGHBOURS)
    outlier = grid_filter(points, neighbours).outlier if grid else np.zeros(len(points), bool)
    kept = scanpy.AnnData(points[~outlier])
    scanpy.pp.neighbors(kept, min(NEIGHBOURS, kept.n_obs - 1), use_rep="X", transformer="sklearn")
    labels = leiden(sparse.csr_array(kept.obsp["connectivities"]), RESOLUTION, seed)
    labels = labels[nearest(kept.X, 1, points)[:, 0]] if grid else labels
    entropy = label_entropy(vote_shares(labels, neighbours))
    columns = {"cluster": labels, "subcluster": labels, "entropy": entropy, "outlier": outlier}
    return Assignment(pd.DataFrame(columns), points)
