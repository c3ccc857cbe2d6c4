"""A 2-D map of a graph by UMAP's forces, moving all cells at once so that nothing is compiled."""

import numpy as np
from scipy import sparse

from pancan.cluster.grid import principal_plane

EPOCHS = 300
PULLS = 3
PUSHES = 12


def draw_map(embedding: np.ndarray, graph: sparse.csr_array, seed: int) -> np.ndarray:
    """Cells x 2. Positions are held as complex numbers, which halves the number of array operations."""
    rng = np.random.default_rng(seed)
    plane = principal_plane(embedding)
    start = 4 * plane / (plane.std() or 1) + rng.normal(0, 0.05, plane.shape)
    position = start.astype(np.float32, order="C").view(np.complex64)[:, 0]
    partners = _draw_partners(graph, rng)
    for epoch in range(EPOCHS):
        towards = position[partners[rng.integers(len(partners), size=PULLS)]] - position
        pull = (2 / (1 + _squared(towards)) * towards).sum(axis=0)
        shuffled = position[rng.permutation(len(position))]
        push = np.zeros_like(position)
        for shift in rng.integers(len(position), size=PUSHES):
            away = position - np.roll(shuffled, shift)
            squared = _squared(away)
            push += 2 / ((0.05 + squared) * (1 + squared)) * away
        # Pushing gently at first lets each population gather before it is walled in by the others.
        position += (1 - epoch / EPOCHS) / PULLS * (pull + min(1, (2 * epoch / EPOCHS) ** 2) * push)
    return np.column_stack([position.real, position.imag])


def _squared(offsets: np.ndarray) -> np.ndarray:
    return offsets.real**2 + offsets.imag**2


def _draw_partners(graph: sparse.csr_array, rng: np.random.Generator, draws: int = 48) -> np.ndarray:
    """Draws x cells: each cell's neighbours, drawn in proportion to the weights of its edges."""
    linked = graph + 1e-6 * sparse.eye_array(graph.shape[0], format="csr")
    running = np.concatenate([[0], np.cumsum(linked.data, dtype=np.float64)])
    low, high = running[linked.indptr[:-1]], running[linked.indptr[1:]]
    quantiles = (np.arange(draws) + 0.5) / draws
    edges = np.searchsorted(running, low[:, None] + (high - low)[:, None] * quantiles) - 1
    return np.ascontiguousarray(rng.permuted(linked.indices[edges], axis=1).T)
