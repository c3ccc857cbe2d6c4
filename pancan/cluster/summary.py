"""What is reported about a fit: its measures, and a description for a methods paragraph."""

from typing import Any

import numpy as np
import pandas as pd

from pancan.cluster.fitting import Fitted
from pancan.cluster.metrics import batch_mixing
from pancan.cluster.model import Assignment
from pancan.cluster.network.self_training import STOP_SHARE, has_converged
from pancan.cluster.procedure import Procedure
from pancan.cluster.settings import ClusterSettings

_LOSS_NAMES = {"gdesce": "G-DESC-E", "desc": "DESC"}


def assignment_measures(assignment: Assignment, batches: np.ndarray, seed: int) -> dict[str, Any]:
    cells = assignment.cells
    return {
        "clusters": int(cells["cluster"].nunique()),
        "subclusters": int(cells["subcluster"].nunique()),
        "batch_mixing": batch_mixing(assignment.embedding, batches, seed),
        "entropy": float(cells["entropy"].mean()),
        "outliers": int(cells["outlier"].sum()),
    } | ({"novel": int(cells["novel"].sum())} if "novel" in cells else {})


def fit_measures(fit: Fitted, settings: ClusterSettings, procedure: Procedure) -> dict[str, Any]:
    return {
        "method": settings.method,
        "converged": has_converged(fit.trained),
        "training_cells": len(fit.model.landmarks.outlier),
        "variable_genes": len(fit.model.genes),
        "widths": _widths(fit) if procedure.autoencoder else [],
        "description": " ".join([*_embedding_steps(fit, procedure), *_clustering_steps(fit, procedure)]),
    }


def history_table(fit: Fitted) -> pd.DataFrame:
    table = pd.DataFrame(fit.trained.history, columns=["phase", "step", "loss", "changed"])
    return table.astype({"phase": object, "step": int, "loss": float, "changed": float})


def _widths(fit: Fitted) -> list[int]:
    return [len(layer.bias) for layer in fit.model.encoder]


def _embedding_steps(fit: Fitted, procedure: Procedure) -> list[str]:
    model, cells = fit.model, len(fit.assignment.cells)
    training, genes, batches = len(model.landmarks.outlier), len(model.genes), len(model.batch_names)
    steps = [f"Clustering was fitted to {training:,} of the {cells:,} cells and {genes:,} variable genes."]
    if procedure.published:
        steps.append("Cells were scaled to 10,000, logged, and each gene was z-scored within each batch.")
    else:
        steps.append("Cells were scaled to one total, logged, and reduced to principal components.")
        if batches > 1:
            steps.append(f"The {batches:,} batches were aligned locally, where they share populations.")
    if procedure.autoencoder:
        task = (
            "trained layer by layer, then end to end" if procedure.published else "trained to denoise cells"
        )
        widths = "-".join(map(str, _widths(fit)))
        steps.append(f"A stacked autoencoder (widths {widths}), {task}, gave the embedding.")
    return steps


def _clustering_steps(fit: Fitted, procedure: Procedure) -> list[str]:
    steps = []
    if fit.grid:
        steps.append(f"The grid filter kept {fit.grid.outlier.sum():,} outliers out of further training.")
    finder = f"{'Louvain' if procedure.autoencoder else 'Leiden'} at resolution {procedure.resolution:g}"
    merging = ", checked by the separation of the communities," if procedure.checked else ""
    steps.append(f"{finder}{merging} gave {len(fit.model.numbers):,} clusters.")
    if procedure.loss:
        ending = (
            f"until fewer than {STOP_SHARE:.1%} of cells changed cluster"
            if has_converged(fit.trained)
            else f"for {procedure.schedule.max_targets} target updates, without converging"
        )
        steps.append(
            f"Encoder and centroids were refined on the {_LOSS_NAMES[procedure.loss]} loss {ending}, "
            "and every cell went to its nearest centroid."
        )
    return steps
