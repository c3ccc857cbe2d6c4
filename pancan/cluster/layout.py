"""A 2-D map of neighbours by UMAP's forces, moving all cells at once so that nothing is compiled."""

import numpy as np

from pancan.cluster.grid import principal_plane

EPOCHS = 300
PULLS = 3
PUSHES = 12


def draw_map(embedding: np.ndarray, neighbours: np.ndarray, seed: int) -> np.ndarray:
    """Cells x 2. Positions are held as complex numbers, which halves the number of array operations."""
    rng = np.random.default_rng(seed)
    plane = principal_plane(embedding)
    start = 4 * plane / (plane.std() or 1) + rng.normal(0, 0.05, plane.shape)
    position = start.astype(np.float32, order="C").view(np.complex64)[:, 0]
    partners = np.ascontiguousarray(rng.permuted(neighbours[:, 1:], axis=1).T)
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
