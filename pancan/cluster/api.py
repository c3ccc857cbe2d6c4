"""Clustering from Python: `cluster` fits a model to an AnnData, and `assign` applies one to new cells."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pancan.cluster.annotated import cell_table
from pancan.cluster.fitting import fit
from pancan.cluster.labels import subcluster_labels
from pancan.cluster.model import Model
from pancan.cluster.novelty import mark_novel
from pancan.cluster.procedure import procedure_for
from pancan.cluster.saving import load_model, save_model
from pancan.cluster.settings import ClusterSettings
from pancan.cluster.summary import assignment_measures, fit_measures
from pancan.cluster.transfer import adapt
from pancan.core.calls import public
from pancan.core.workers import start_workers
from pancan.errors import InputError

__all__ = ["ClusterSettings", "Clustered", "Model", "assign", "cluster", "load_model", "save_model"]


@dataclass(frozen=True)
class Clustered:
    """`cells` has `cluster subcluster entropy outlier x y` for every cell given, in order.

    Subclusters are numbered across all clusters. After `assign` it also has `novel`, if the model can tell.
    """

    cells: pd.DataFrame
    embedding: np.ndarray
    measures: dict[str, Any]
    model: Model

    @public
    def add_to(self, adata: AnnData) -> None:
        """Sets the labels in obs (subclusters as 3a, 3b), and `X_latent` and `X_map` in obsm.

        adata: the cells that were clustered, in any order, or some of them.
        """
        rows = self._rows_of(adata.obs_names)
        cells = self.cells.iloc[rows]
        adata.obs["cluster"] = pd.Categorical(cells["cluster"].to_numpy()).rename_categories(str)
        # From the model, so that a label means the same in new cells that lack some subclusters.
        parents = self.model.subclusters.cluster
        labels = subcluster_labels(pd.DataFrame({"cluster": parents, "subcluster": range(len(parents))}))
        adata.obs["subcluster"] = labels.array[cells["subcluster"].to_numpy()].remove_unused_categories()
        for name in cells.columns.intersection(["entropy", "outlier", "novel"]):
            adata.obs[name] = cells[name].to_numpy()
        adata.obsm["X_latent"] = self.embedding[rows]
        adata.obsm["X_map"] = cells[["x", "y"]].to_numpy()

    def _rows_of(self, names: pd.Index) -> np.ndarray:
        if names.equals(self.cells.index):
            return np.arange(len(names))
        if not self.cells.index.is_unique:
            raise InputError("adata: its cells differ from those clustered, whose names were not unique.")
        rows = self.cells.index.get_indexer(names)
        if (rows < 0).any():
            raise InputError(f"adata: the cell '{names[rows < 0][0]}' is not among those clustered.")
        return rows

    def __repr__(self) -> str:
        return f"Clustered: {len(self.cells):,} cells in {self.cells['cluster'].nunique()} clusters"


@public
def cluster(
    adata: AnnData,
    settings: ClusterSettings | None = None,
    *,
    batch_key: str | None = None,
    layer: str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Clustered:
    """Cluster counts, TPM or log values of any species.

    adata: the cells. It is left as it is.
    settings: the method, its recipe and its resolution.
    batch_key: the column of `obs` that names the batches.
    layer: the matrix to use, if not the counts.
    seed: of every random step.
    threads: the cores to use, all by default; the result is the same.
    """
    settings = settings or ClusterSettings()
    source = cell_table(adata, batch_key, layer).source()
    procedure = replace(procedure_for(settings), for_new_cells=True)
    with start_workers(threads) as workers:
        fitted = fit(source, settings, procedure, seed=seed, workers=workers)
    cells, embedding = fitted.assignment
    measures = fit_measures(fitted, settings, procedure) | assignment_measures(
        fitted.assignment, source.batches, seed
    )
    return Clustered(cells.set_axis(adata.obs_names), embedding, measures, fitted.model)


@public
def assign(
    adata: AnnData,
    model: Model,
    *,
    batch_key: str | None = None,
    layer: str | None = None,
    threads: int | None = None,
) -> Clustered:
    """Give each cell one of the model's clusters, and a place on its map, without training.

    adata: the new cells. It is left as it is.
    model: from `cluster` or `load_model`.
    batch_key: the column of `obs` that names the batches.
    layer: the matrix to use, if not the counts.
    threads: the cores to use, all by default.
    """
    table = cell_table(adata, batch_key, layer)
    with start_workers(threads) as workers:
        adapted, source = adapt(model, table, workers)
        cells, _ = assignment = adapted.assign(source, workers)
        if model.repertoire:
            cells["novel"] = mark_novel(model.repertoire, source, cells["cluster"].to_numpy(), workers)
    measures = assignment_measures(assignment, source.batches, seed=0)
    return Clustered(assignment.cells.set_axis(adata.obs_names), assignment.embedding, measures, model)
