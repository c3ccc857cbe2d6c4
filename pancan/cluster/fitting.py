"""G-DESC-E from end to end: features, autoencoder, grid filter, Louvain, self-training, assignment."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from pancan.cluster.features.cells import CellBlock, CellSource, batches_of
from pancan.cluster.features.components import Components, fit_components, principal_axes
from pancan.cluster.features.correction import Correction, fit_correction
from pancan.cluster.features.scaling import ScaledGenes, fit_scaled_genes
from pancan.cluster.features.sketch import draw_sketch
from pancan.cluster.features.sphere import Sphere, fit_sphere
from pancan.cluster.graph.grid import Grid, grid_filter
from pancan.cluster.graph.landmarks import Landmarks
from pancan.cluster.graph.layout import draw_map
from pancan.cluster.graph.neighbours import (
    GRAPH_NEIGHBOURS,
    consensus_louvain,
    group_means,
    leiden,
    nearest,
    neighbour_graph,
    neighbour_means,
    shared_neighbour_graph,
)
from pancan.cluster.levels.dividing import check_communities, subdivide
from pancan.cluster.levels.subclusters import Subclusters, fit_subclusters
from pancan.cluster.model import Assignment, Model, number_by_size
from pancan.cluster.network.autoencoder import BOTTLENECK, Trained, train_denoiser, train_stack
from pancan.cluster.network.layers import forward, new_layer
from pancan.cluster.network.process import in_training_process, start_training_process, stop_training_process
from pancan.cluster.network.self_training import self_train
from pancan.cluster.procedure import Procedure
from pancan.cluster.repertoire import Repertoire, fit_repertoire
from pancan.cluster.settings import ClusterSettings
from pancan.core.workers import Workers

NEIGHBOURS = 15  # for denoising and the map
PAPER_COMPONENTS = 30  # of the published features, for Leiden and for subclusters


@dataclass(frozen=True)
class Fitted:
    model: Model
    assignment: Assignment
    trained: Trained
    grid: Grid | None


@dataclass(frozen=True)
class Embedded:
    """The training cells after the autoencoder, and what took them there."""

    features: Components | ScaledGenes
    correction: Correction | None
    sphere: Sphere | None
    sketch: list[CellBlock]  # their values, if these are still needed
    batches: np.ndarray
    points: np.ndarray  # their features, corrected for batches
    inputs: np.ndarray  # the same, as the network takes them
    trained: Trained
    embedding: np.ndarray
    neighbours: np.ndarray


def fit(
    source: CellSource, settings: ClusterSettings, procedure: Procedure, *, seed: int, workers: Workers
) -> Fitted:
    # Threaded linear algebra rounds differently for each thread count, so only whole tasks run side by side.
    with threadpool_limits(1):
        if procedure.autoencoder:
            workers.aside(start_training_process)
        return refine(source, embed(source, settings, procedure, seed, workers), procedure, seed, workers)


def embed(
    source: CellSource, settings: ClusterSettings, procedure: Procedure, seed: int, workers: Workers
) -> Embedded:
    sketch = draw_sketch(source, settings.training_cells, settings.variable_genes, seed, workers)
    features, correction, points = _features(
        sketch, source, settings.variable_genes, procedure, seed, workers
    )
    batches, sketch = batches_of(sketch), sketch if procedure.for_new_cells else []
    sphere = None if procedure.published else fit_sphere(points)
    inputs = sphere.project(points) if sphere else points
    workers.use_idle_core()
    if procedure.autoencoder and procedure.published:
        trained = in_training_process(train_stack, inputs, len(source), seed)
    elif procedure.autoencoder:
        # In a sample of many more cells, the last components are those of the rare types.
        width = inputs.shape[1] if len(source) > settings.training_cells else BOTTLENECK
        targets = neighbour_means(inputs, _neighbours(inputs))
        trained = in_training_process(train_denoiser, inputs, targets, seed, width)
    elif procedure.published:
        trained = Trained([new_layer(principal_axes(inputs, PAPER_COMPONENTS, seed), "linear")])
    else:
        trained = Trained()
    embedding = forward(trained.encoder, inputs)
    neighbours = _neighbours(embedding)
    return Embedded(
        features, correction, sphere, sketch, batches, points, inputs, trained, embedding, neighbours
    )


def refine(source: CellSource, cells: Embedded, procedure: Procedure, seed: int, workers: Workers) -> Fitted:
    grid = grid_filter(cells.embedding, cells.neighbours) if procedure.grid else None
    outlier = grid.outlier if grid else np.zeros(len(cells.points), bool)
    start, subclusters = _levels(cells, outlier, procedure, seed)
    position = workers.aside(partial(draw_map, cells.embedding, cells.neighbours, start, seed))
    known = workers.aside(partial(_repertoire, cells, source.genes, start, subclusters))
    trained, centroids = cells.trained, None
    if procedure.loss:
        inliers = cells.inputs[~outlier], start[~outlier]
        centres = group_means(cells.embedding[~outlier], start[~outlier])
        trained, centroids = in_training_process(
            self_train, trained, *inliers, centres, procedure.loss, procedure.schedule, seed
        )
    if len(source) > len(cells.points):  # so many cells have more use for TensorFlow's memory
        stop_training_process(at_once=False)
    model = Model(
        genes=[source.genes[gene] for gene in cells.features.genes],
        batch_names=source.batch_names,
        features=cells.features,
        correction=cells.correction,
        sphere=cells.sphere,
        encoder=trained.encoder,
        centroids=centroids,
        landmarks=Landmarks(forward(trained.encoder, cells.inputs), position.result(), outlier, start),
        numbers=np.arange(start.max() + 1),
        subclusters=subclusters,
        repertoire=known.result(),
    )
    return Fitted(*number_by_size(model, model.assign(source, workers)), trained, grid)


def _repertoire(
    cells: Embedded, genes: list[str], clusters: np.ndarray, subclusters: Subclusters
) -> Repertoire | None:
    if not cells.sketch:
        return None
    return fit_repertoire(
        cells.sketch, genes, subclusters.assign(cells.points, clusters), subclusters.cluster
    )


def _levels(
    cells: Embedded, outlier: np.ndarray, procedure: Procedure, seed: int
) -> tuple[np.ndarray, Subclusters]:
    """Found without the outliers, each of which then joins its nearest cell's cluster."""
    kept = np.flatnonzero(~outlier)
    join = neighbour_graph if procedure.published else shared_neighbour_graph
    graph = join(cells.neighbours[:, : GRAPH_NEIGHBOURS + 1])[kept][:, kept]
    found = (consensus_louvain if procedure.autoencoder else leiden)(graph, procedure.resolution, seed)
    points, axes = cells.points[kept], np.eye(cells.points.shape[1], dtype=np.float32)
    if procedure.published:  # its features are single genes, too many to estimate a covariance from
        axes = principal_axes(points - points.mean(axis=0), PAPER_COMPONENTS, seed)
        points = points @ axes
    if procedure.checked:
        found, parts = check_communities(found, points, graph, cells.batches[kept], seed)
    else:
        parts = subdivide(found, points, seed)
    subclusters = fit_subclusters(points, found, parts)
    labels = np.empty(len(outlier), int)
    labels[kept] = found
    labels[outlier] = found[nearest(cells.embedding[kept], 1, cells.embedding[outlier])[:, 0]]
    return labels, replace(subclusters, weights=axes @ subclusters.weights)


def _features(
    sketch: list[CellBlock],
    source: CellSource,
    gene_count: int,
    procedure: Procedure,
    seed: int,
    workers: Workers,
) -> tuple[Components | ScaledGenes, Correction | None, np.ndarray]:
    batch_count = len(source.batch_names)
    if procedure.published:
        scaled = fit_scaled_genes(sketch, gene_count, batch_count)
        return scaled, None, np.vstack([scaled.transform(block) for block in sketch])
    components, points = fit_components(sketch, gene_count, seed, workers, source.mitochondrial)
    batches = batches_of(sketch)
    correction = fit_correction(points, batches, batch_count, seed)
    return components, correction, correction.apply(points, batches)


def _neighbours(points: np.ndarray) -> np.ndarray:
    return nearest(points, 1 + int(np.clip(len(points) // 8, 2, NEIGHBOURS)))
