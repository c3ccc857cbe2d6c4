"""Nearest neighbours, the shared-neighbour graph and its communities."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import faiss
import igraph
import numpy as np
from scipy import sparse


def unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)


def nearest(points: np.ndarray, count: int, queries: np.ndarray | None = None) -> np.ndarray:
    """Exact nearest points of each query, nearest first. Without queries, each point finds itself too."""
    faiss.omp_set_num_threads(1)
    return faiss.knn(points if queries is None else queries, points, min(count, len(points)))[1]


def membership(labels: np.ndarray) -> sparse.csr_array:
    """Groups x cells, with a one where a cell belongs."""
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))


def group_means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = membership(labels)
    return members @ points / members.sum(axis=1)[:, None]


def adjacency(neighbours: np.ndarray) -> sparse.csr_array:
    cells, count = neighbours.shape
    starts = np.arange(0, neighbours.size + 1, count)
    return sparse.csr_array(
        (np.ones(neighbours.size, np.float32), neighbours.flatten(), starts), (cells, cells)
    )


def shared_neighbour_graph(neighbours: np.ndarray) -> sparse.csr_array:
    """Neighbours joined, symmetrically, with the Jaccard overlap of their neighbourhoods as the weight."""
    links = adjacency(neighbours)
    graph = sparse.triu((links @ links.T).multiply((links + links.T) > 0), k=1, format="csr")
    graph.data /= 2 * neighbours.shape[1] - graph.data
    return graph + graph.T


def louvain(graph: sparse.csr_array, resolution: float, seed: int) -> np.ndarray:
    network, weights = _as_igraph(graph)
    with _seeded(seed):
        return np.array(network.community_multilevel(weights, resolution=resolution).membership)


def leiden(graph: sparse.csr_array, resolution: float, seed: int) -> np.ndarray:
    network, weights = _as_igraph(graph)
    with _seeded(seed):
        return np.array(network.community_leiden("modularity", weights, resolution=resolution).membership)


def _as_igraph(graph: sparse.csr_array) -> tuple[igraph.Graph, list[float]]:
    edges = sparse.triu(graph, k=1, format="coo")
    pairs = list(zip(edges.row.tolist(), edges.col.tolist(), strict=True))
    return igraph.Graph(graph.shape[0], pairs), edges.data.tolist()


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    igraph.set_random_number_generator(random.Random(seed))
    try:
        yield
    finally:
        igraph.set_random_number_generator(random)
