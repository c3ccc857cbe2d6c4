"""Picks a bounded set of training cells that keeps small batches and rare populations."""

from functools import partial

import numpy as np

from pancan.cluster.features.cells import CellBlock, CellSource
from pancan.cluster.features.components import PILOT, Components, fit_components
from pancan.cluster.graph.neighbours import unit_rows
from pancan.core.workers import Workers
from pancan.errors import InputError

CELLS_PER_REGION = 100  # so a rare population with a region to itself brings some 33 cells
# Times the training cells. So many hold 200 cells of a population of 0.1%, and more would add nothing.
MOST_SCREENED = 10

Pick = tuple[CellBlock, np.ndarray]  # a block, and positions in it


def draw_sketch(
    source: CellSource, size: int, gene_count: int, seed: int, workers: Workers
) -> list[CellBlock]:
    """In equal parts: any cell, any batch, and any region of a pilot sample's principal components."""
    weights = 1 / len(source) + levelling(source.batches)
    if len(source) > size:
        weights = weights + _region_weights(source, size, weights, gene_count, seed, workers)
    return sample_cells(source, size, weights, seed, workers)


def _region_weights(
    source: CellSource, size: int, weights: np.ndarray, gene_count: int, seed: int, workers: Workers
) -> np.ndarray:
    # A larger pilot holds a rare population more surely, and costs little beside many more cells.
    pilot = sample_cells(
        source, size if len(source) > MOST_SCREENED * size else size // 2, weights, seed, workers
    )
    components, points = fit_components(pilot, gene_count, seed, workers, source.mitochondrial, PILOT)
    centres = _farthest_points(unit_rows(points), size // CELLS_PER_REGION)
    del pilot
    screened = _draw(MOST_SCREENED * size, weights, seed + 1)
    regions = workers.map(
        partial(_regions, components, centres), _picks(source, screened), "Finding rare cells"
    )
    by_region = np.zeros(len(source))
    by_region[screened] = levelling(np.concatenate(list(regions)))
    return by_region


def sample_cells(
    source: CellSource, size: int, weights: np.ndarray, seed: int, workers: Workers
) -> list[CellBlock]:
    """A weighted draw, read into memory. Empty cells are left out."""
    picks = _picks(source, _draw(size, weights, seed))
    sample = [block for block in workers.map(_read, picks, "Sampling cells") if len(block)]
    if not sample:
        raise InputError("every cell is empty, so there is nothing to cluster.")
    return sample


def _draw(size: int, weights: np.ndarray, seed: int) -> np.ndarray:
    """By cell: whether it is among `size` drawn without replacement."""
    keys = np.random.default_rng(seed).exponential(size=len(weights)) / weights
    return keys <= np.sort(keys)[:size][-1]


def _picks(source: CellSource, chosen: np.ndarray) -> list[Pick]:
    by_block = zip(source.blocks, source.split(chosen), strict=True)
    return [(block, np.flatnonzero(own)) for block, own in by_block if own.any()]


def _read(pick: Pick) -> CellBlock:
    block = pick[0].take(pick[1])
    filled = np.diff(block.store.values().indptr) > 0
    return block if filled.all() else block.take(np.flatnonzero(filled))


def levelling(groups: np.ndarray) -> np.ndarray:
    """Weights that sum to one and give every group the same share."""
    sizes = np.bincount(groups)
    return 1 / (np.count_nonzero(sizes) * sizes[groups])


def _farthest_points(directions: np.ndarray, count: int) -> np.ndarray:
    """Unlike k-means, this gives a distinct population a centre however few its cells."""
    chosen = [0]
    closeness = directions @ directions[0]
    while len(chosen) < count:
        chosen.append(int(closeness.argmin()))
        closeness = np.maximum(closeness, directions @ directions[chosen[-1]])
    return directions[chosen]


def _regions(components: Components, centres: np.ndarray, pick: Pick) -> np.ndarray:
    return (components.transform(pick[0].take(pick[1])) @ centres.T).argmax(axis=1)
