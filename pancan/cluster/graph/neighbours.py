"""Nearest neighbours, the shared-neighbour graph and its communities."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import faiss
import igraph
import numpy as np
from scipy import sparse

from pancan.core.grouping import membership

MOST_FOR_ALL_PAIRS = 5000  # beyond it, searching by region is quicker
REGION_CELLS, REGIONS_SEARCHED = 80, 8
CONSENSUS_RUNS = 3
GRAPH_NEIGHBOURS = 10  # few, so that a small type can form its own community
FINE_RESOLUTION = 2.0  # gives more communities than there are types, among which to look for small ones


def unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.sqrt(np.vecdot(points, points))[:, None], 1e-12)


@contextmanager
def one_faiss_thread() -> Iterator[None]:
    """OpenMP keeps a count for each calling thread, and that of the main thread is the user's."""
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


@one_faiss_thread()
def nearest(points: np.ndarray, count: int, queries: np.ndarray | None = None) -> np.ndarray:
    """The nearest points of each query, nearest first. Without queries, each point finds itself too."""
    if queries is None and len(points) > MOST_FOR_ALL_PAIRS:
        return _nearest_by_region(points, count)
    return faiss.knn(points if queries is None else queries, points, min(count, len(points)))[1]


def _nearest_by_region(points: np.ndarray, count: int) -> np.ndarray:
    """Looks only in the closest k-means regions, which hold 99.8% of real cells' neighbours."""
    width = points.shape[1]
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(width), width, len(points) // REGION_CELLS)
    index.cp.niter, index.cp.max_points_per_centroid, index.nprobe = 3, REGION_CELLS // 2, REGIONS_SEARCHED
    index.train(points)
    index.add(points)
    found = index.search(points, count)[1]
    too_few = found[:, -1] < 0
    found[too_few] = nearest(points, count, points[too_few])
    return found


def group_means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = membership(labels)
    return members @ points / members.sum(axis=1)[:, None]


def adjacency(neighbours: np.ndarray) -> sparse.csr_array:
    cells, count = neighbours.shape
    starts = np.arange(0, neighbours.size + 1, count)
    return sparse.csr_array(
        (np.ones(neighbours.size, np.float32), neighbours.flatten(), starts), (cells, cells)
    )


def neighbour_means(points: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Without the cell itself."""
    return adjacency(neighbours[:, 1:]) @ points / np.float32(neighbours.shape[1] - 1)


def neighbour_graph(neighbours: np.ndarray) -> sparse.csr_array:
    """Neighbours joined, twice as strongly where each chose the other."""
    links = adjacency(neighbours[:, 1:])
    return links + links.T


def shared_neighbour_graph(neighbours: np.ndarray) -> sparse.csr_array:
    """Neighbours joined, symmetrically, with the Jaccard overlap of their neighbourhoods as the weight."""
    links = adjacency(neighbours)
    graph = sparse.triu((links @ links.T).multiply((links + links.T) > 0), k=1, format="csr")
    graph.data /= 2 * neighbours.shape[1] - graph.data
    return graph + graph.T


def louvain(graph: sparse.csr_array, resolution: float, seed: int) -> np.ndarray:
    network, edges = _as_igraph(graph)
    with _seeded(seed):
        return np.array(network.community_multilevel(edges.data.tolist(), resolution=resolution).membership)


def consensus_louvain(graph: sparse.csr_array, resolution: float, seed: int) -> np.ndarray:
    """Louvain on the graph with its edges weakened where a few earlier runs cut them, which steadies it."""
    network, edges = _as_igraph(graph)

    def communities(weights: np.ndarray) -> np.ndarray:
        return np.array(network.community_multilevel(weights.tolist(), resolution=resolution).membership)

    with _seeded(seed):
        runs = np.array([communities(edges.data) for _ in range(CONSENSUS_RUNS)])
        agreement = (runs[:, edges.row] == runs[:, edges.col]).mean(axis=0)
        return communities(edges.data * (agreement**2 + 0.01))


def leiden(graph: sparse.csr_array, resolution: float, seed: int) -> np.ndarray:
    network, edges = _as_igraph(graph)
    with _seeded(seed):
        return np.array(
            network.community_leiden("modularity", edges.data.tolist(), resolution=resolution).membership
        )


def _as_igraph(graph: sparse.csr_array) -> tuple[igraph.Graph, sparse.coo_array]:
    edges = sparse.triu(graph, k=1, format="coo")
    pairs = list(zip(edges.row.tolist(), edges.col.tolist(), strict=True))
    return igraph.Graph(graph.shape[0], pairs), edges


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    igraph.set_random_number_generator(random.Random(seed))
    try:
        yield
    finally:
        igraph.set_random_number_generator(random)
