"""Chooses the genes that vary most between the cells of a batch."""

from collections import defaultdict

import numpy as np
from scipy import sparse

from pancan.cluster.features.cells import CellBlock
from pancan.core.normalising import CELL_TOTAL
from pancan.core.workers import Workers
from pancan.errors import InputError

MIN_CELLS = 3
TREND_BINS, GENES_PER_BIN = 25, 50


def variable_genes(
    sample: list[CellBlock], count: int, workers: Workers, ignored: np.ndarray | bool = False
) -> np.ndarray:
    """The genes whose dispersion most exceeds that of genes with a like mean.

    Half the score comes from the batches one by one, where small ones count for more than their size. Half
    comes from all together, which finds markers too rare to show in any one.
    """
    gene_count = len(sample[0].measured)
    pooled, (score, weight, between) = np.zeros((4, gene_count)), np.zeros((3, gene_count))
    for moments, excess in workers.in_threads(_describe_batch, _by_batch(sample)):
        cells, _, sums, _ = moments
        score += np.sqrt(cells) * excess
        weight += np.sqrt(cells)
        between += sums**2 / cells.clip(1)
        pooled += moments
    cells, detected, sums, squares = pooled
    between -= sums**2 / cells.clip(1)
    score += weight * _excess_dispersion(cells, detected, sums, squares - between)
    genes = detected_genes(np.where(ignored, 0, detected))
    return np.sort(genes[np.argsort(-score[genes], kind="stable")[:count]])


def detected_genes(cells_by_gene: np.ndarray) -> np.ndarray:
    genes = np.flatnonzero(cells_by_gene >= MIN_CELLS)
    if len(genes) < 2:
        raise InputError(
            f"fewer than 2 genes are detected in {MIN_CELLS} cells, so there is nothing to cluster."
        )
    return genes


def _by_batch(sample: list[CellBlock]) -> list[tuple[int, list[CellBlock]]]:
    holders = defaultdict(list)
    for block in sample:
        for batch in np.unique(block.batches):
            holders[batch].append(block)
    return list(holders.items())


def _describe_batch(held: tuple[int, list[CellBlock]]) -> tuple[np.ndarray, np.ndarray]:
    """By gene: the cells that measured it and `_gene_sums`, and the excess dispersion that they give."""
    batch, blocks = held
    moments = np.zeros((4, len(blocks[0].measured)))
    for block in blocks:
        own = block.batches == batch
        moments[0] += own.sum() * block.measured
        moments[1:] += _gene_sums(block.store.values(None if own.all() else np.flatnonzero(own)))
    return moments, _excess_dispersion(*moments)


def _gene_sums(values: sparse.csr_array) -> list[np.ndarray]:
    """By gene: the cells that detected it, and the sums of its normalised values and of their squares."""
    factors = CELL_TOTAL / values.sum(axis=1)  # a sample holds no empty cell
    return [
        factors**power @ sparse.csr_array((data, values.indices, values.indptr), values.shape)
        for power, data in enumerate([np.ones_like(values.data), values.data, np.square(values.data)])
    ]


def _excess_dispersion(
    cells: np.ndarray, detected: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> np.ndarray:
    excess = np.zeros(len(cells))
    usable = np.flatnonzero(detected >= MIN_CELLS)
    if len(usable):
        mean = sums[usable] / cells[usable]
        log_mean, log_dispersion = np.log([mean, (squares[usable] / sums[usable] - mean).clip(1e-9)])
        count = np.clip(len(usable) // GENES_PER_BIN, 1, TREND_BINS)
        bins = np.argsort(mean, kind="stable")[len(usable) % count :].reshape(count, -1)
        trend = np.median(log_mean[bins], axis=1), np.median(log_dispersion[bins], axis=1)
        excess[usable] = log_dispersion - np.interp(log_mean, *trend)
    return excess.clip(0)
