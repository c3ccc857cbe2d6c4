"""G-DESC-E from end to end: features, autoencoder, grid filter, Louvain, self-training, assignment."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from pancan.cluster.autoencoder import Trained, train_denoiser, train_stack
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

NEIGHBOURS, PAPER_NEIGHBOURS = 15, 10
PAPER_COMPONENTS = 30


@dataclass(frozen=True)
class Fit:
    model: Model
    assignment: Assignment
    trained: Trained
    grid: Grid | None


@dataclass(frozen=True)
class Inputs:
    """The training cells' features, and how they were made."""

    features: Components | ScaledGenes
    correction: Correction | None
    points: np.ndarray


def fit(source: Source, settings: ClusterSettings, design: Design, *, seed: int, workers: Workers) -> Fit:
    # Threaded linear algebra rounds differently for each thread count, so only whole tasks run side by side.
    with threadpool_limits(1), ThreadPoolExecutor(1) as aside:
        if design.autoencoder and workers.slots > 1:
            aside.submit(import_module, "pancan.cluster.network")
        sketch = draw_sketch(source, settings.training_cells, settings.variable_genes, seed, workers)
        inputs = _prepare(sketch, len(source.batch_names), settings.variable_genes, design, seed)
        del sketch
        rng = np.random.default_rng(seed)
        points = inputs.points if design.published else unit_rows(inputs.points)
        trained = _pretrain(points, len(source), design, seed, rng)

        embedding = forward(trained.encoder, points)
        neighbours = _neighbours(embedding if design.published else unit_rows(embedding), design)
        graph = neighbour_graph(neighbours) if design.published else shared_neighbour_graph(neighbours)
        position = aside.submit(draw_map, embedding, graph, seed)
        if workers.slots == 1:
            position.result()
        grid = grid_filter(embedding, neighbours) if design.grid else None
        outlier = grid.outlier if grid else np.zeros(len(points), bool)
        kept = np.flatnonzero(~outlier)
        start = _communities(graph[kept][:, kept], inputs.points[kept], design, seed)
        centroids = (
            self_train(trained, points[kept], start, design.loss, design.schedule, rng)
            if design.loss
            else None
        )

        community = start[nearest(embedding[kept], 1, embedding)[:, 0]] if outlier.any() else start
        landmarks = Landmarks(forward(trained.encoder, points), position.result(), outlier, community)
        genes = [source.genes[gene] for gene in inputs.features.genes]
        model = Model(
            genes,
            source.batch_names,
            inputs.features,
            inputs.correction,
            trained.encoder,
            centroids,
            landmarks,
            np.arange(start.max() + 1),
        )
        return Fit(*number_by_size(model, model.assign(source, workers)), trained, grid)


def _prepare(sketch: list[Block], batch_count: int, gene_count: int, design: Design, seed: int) -> Inputs:
    if design.published:
        scaled = fit_scaled_genes(sketch, gene_count, batch_count)
        return Inputs(scaled, None, np.vstack([scaled.transform(block) for block in sketch]))
    components = fit_components(sketch, gene_count, seed)
    points = np.vstack([components.transform(block) for block in sketch])
    batches = np.concatenate([block.batches for block in sketch])
    correction = fit_correction(points, batches, batch_count, seed)
    return Inputs(components, correction, correction.apply(points, batches))


def _pretrain(
    points: np.ndarray, cell_count: int, design: Design, seed: int, rng: np.random.Generator
) -> Trained:
    if not design.autoencoder:
        return Trained(
            [new_layer(principal_axes(points, PAPER_COMPONENTS, seed), "linear")] * design.published
        )
    if design.published:
        return train_stack(points, cell_count, rng)
    return train_denoiser(points, _neighbours(points, design), rng)


def _neighbours(points: np.ndarray, design: Design) -> np.ndarray:
    most = PAPER_NEIGHBOURS if design.published else NEIGHBOURS
    return nearest(points, 1 + int(np.clip(len(points) // 8, 2, most)))


def _communities(graph: sparse.csr_array, points: np.ndarray, design: Design, seed: int) -> np.ndarray:
    find = consensus_louvain if design.autoencoder else leiden
    labels = find(graph, design.resolution, seed)
    return merge_communities(labels, points, graph, design.merge) if design.merge else labels
