"""G-DESC-E from end to end: features, autoencoder, grid filter, Louvain, self-training, assignment."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from pancan.cluster.autoencoder import BOTTLENECK, Trained, train_denoiser, train_stack
from pancan.cluster.correction import Correction, fit_correction
from pancan.cluster.design import Design
from pancan.cluster.features import Components, fit_components, principal_axes
from pancan.cluster.graph import (
    consensus_louvain,
    leiden,
    nearest,
    neighbour_graph,
    shared_neighbour_graph,
    unit_rows,
)
from pancan.cluster.grid import Grid, grid_filter
from pancan.cluster.landmarks import Landmarks
from pancan.cluster.layers import forward, new_layer
from pancan.cluster.layout import draw_map
from pancan.cluster.merging import merge_communities
from pancan.cluster.model import Assignment, Model, number_by_size
from pancan.cluster.scaling import ScaledGenes, fit_scaled_genes
from pancan.cluster.self_training import self_train
from pancan.cluster.settings import ClusterSettings
from pancan.cluster.sketch import draw_sketch
from pancan.cluster.source import Block, Source
from pancan.workers import Workers

NEIGHBOURS = 15  # for denoising and the map
GRAPH_NEIGHBOURS = 10  # fewer, so that a small type can form its own community
PAPER_COMPONENTS = 30  # for Leiden on the published features


@dataclass(frozen=True)
class Fit:
    model: Model
    assignment: Assignment
    trained: Trained
    grid: Grid | None


@dataclass(frozen=True)
class Embedded:
    """The training cells after the autoencoder, and what took them there."""

    features: Components | ScaledGenes
    correction: Correction | None
    points: np.ndarray  # their features, corrected for batches
    inputs: np.ndarray  # the same, as the network takes them
    trained: Trained
    embedding: np.ndarray
    neighbours: np.ndarray


def fit(source: Source, settings: ClusterSettings, design: Design, *, seed: int, workers: Workers) -> Fit:
    # Threaded linear algebra rounds differently for each thread count, so only whole tasks run side by side.
    with threadpool_limits(1):
        if design.autoencoder and not design.published:  # the published features import scanpy meanwhile
            _aside(workers, import_module, "pancan.cluster.network")
        return refine(source, embed(source, settings, design, seed, workers), design, seed, workers)


def embed(source: Source, settings: ClusterSettings, design: Design, seed: int, workers: Workers) -> Embedded:
    sketch = draw_sketch(source, settings.training_cells, settings.variable_genes, seed, workers)
    features, correction, points = _features(
        sketch, len(source.batch_names), settings.variable_genes, design, seed
    )
    del sketch
    inputs = points if design.published else unit_rows(points)
    if design.autoencoder and design.published:
        trained = train_stack(inputs, len(source), seed)
    elif design.autoencoder:
        # In a sample of many more cells, the last components are those of the rare types.
        width = inputs.shape[1] if len(source) > settings.training_cells else BOTTLENECK
        trained = train_denoiser(inputs, _neighbours(inputs), seed, width)
    elif design.published:
        trained = Trained([new_layer(principal_axes(inputs, PAPER_COMPONENTS, seed), "linear")])
    else:
        trained = Trained()
    embedding = forward(trained.encoder, inputs)
    neighbours = _neighbours(embedding if design.published else unit_rows(embedding))
    return Embedded(features, correction, points, inputs, trained, embedding, neighbours)


def refine(source: Source, cells: Embedded, design: Design, seed: int, workers: Workers) -> Fit:
    grid = grid_filter(cells.embedding, cells.neighbours) if design.grid else None
    outlier = grid.outlier if grid else np.zeros(len(cells.points), bool)
    start = _communities(cells, outlier, design, len(source), seed)
    position = _aside(workers, draw_map, cells.embedding, cells.neighbours, start, seed)
    trained, centroids = cells.trained, None
    if design.loss:
        trained, centroids = self_train(
            trained, cells.inputs[~outlier], start[~outlier], design.loss, design.schedule, seed
        )
    model = Model(
        genes=[source.genes[gene] for gene in cells.features.genes],
        batch_names=source.batch_names,
        features=cells.features,
        correction=cells.correction,
        encoder=trained.encoder,
        centroids=centroids,
        landmarks=Landmarks(forward(trained.encoder, cells.inputs), position.result(), outlier, start),
        numbers=np.arange(start.max() + 1),
    )
    return Fit(*number_by_size(model, model.assign(source, workers)), trained, grid)


def _communities(
    cells: Embedded, outlier: np.ndarray, design: Design, all_cells: int, seed: int
) -> np.ndarray:
    """Found without the outliers, each of which then joins its nearest cell."""
    kept = np.flatnonzero(~outlier)
    join = neighbour_graph if design.published else shared_neighbour_graph
    graph = join(cells.neighbours[:, : GRAPH_NEIGHBOURS + 1])[kept][:, kept]
    found = (consensus_louvain if design.autoencoder else leiden)(graph, design.resolution, seed)
    if design.merge:
        found = merge_communities(
            found, cells.points[kept], graph, design.merge.for_sample(all_cells / len(outlier))
        )
    labels = np.empty(len(outlier), int)
    labels[kept] = found
    labels[outlier] = found[nearest(cells.embedding[kept], 1, cells.embedding[outlier])[:, 0]]
    return labels


def _features(
    sketch: list[Block], batch_count: int, gene_count: int, design: Design, seed: int
) -> tuple[Components | ScaledGenes, Correction | None, np.ndarray]:
    if design.published:
        scaled = fit_scaled_genes(sketch, gene_count, batch_count)
        return scaled, None, np.vstack([scaled.transform(block) for block in sketch])
    components = fit_components(sketch, gene_count, seed)
    points = np.vstack([components.transform(block) for block in sketch])
    batches = np.concatenate([block.batches for block in sketch])
    correction = fit_correction(points, batches, batch_count, seed)
    return components, correction, correction.apply(points, batches)


def _neighbours(points: np.ndarray) -> np.ndarray:
    return nearest(points, 1 + int(np.clip(len(points) // 8, 2, NEIGHBOURS)))


def _aside(workers: Workers, task: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Runs in a second thread where one is allowed, and otherwise finishes first."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(task, *arguments)
    pool.shutdown(wait=workers.slots == 1)
    return future
