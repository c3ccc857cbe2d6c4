"""How much the cells of two samples differ, against the difference between random halves of one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pancan.cohort.patients.sketches import Moments

# The ratio is about 1 between random halves of real samples, and strays from it by up to this much.
HALVES_SPREAD = 0.3
FEWEST_OF_A_KIND = 8  # fewer give no usable variance
FEWEST_CARRIERS = 5  # cells of the smaller sample that carry a gene, for its mean to be near normal
FEWEST_GENES, MOST_GENES = 50, 1_000


@dataclass(frozen=True)
class Difference:
    """cells: of the smaller sample. By gene: the squared difference, and squared mean, over its variance."""

    cells: int
    squares: np.ndarray
    precisions: np.ndarray

    @property
    def ratio(self) -> float:
        """How many times the difference between random halves."""
        return float(self.squares[self._surest].mean())

    @property
    def largest_spread(self) -> float:
        """The most that the true log fold changes can spread: each adds its square, times the precision."""
        excess = max(self.ratio - 1, 0) + HALVES_SPREAD
        return float(np.sqrt(excess / self.precisions[self._surest].mean()))

    @cached_property
    def _surest(self) -> np.ndarray:
        return np.argsort(-self.precisions, kind="stable")[:MOST_GENES]

    def is_of_halves(self, fewest_cells: int, spread: float) -> bool:
        return (
            self.ratio <= 1 + HALVES_SPREAD and self.cells >= fewest_cells and self.largest_spread <= spread
        )


def compare_cells(one: Moments, other: Moments, measured: np.ndarray) -> Difference | None:
    """Student's t for each gene's share of a cell; None where cells or genes are too few."""
    fewer, both = min(one.cells, other.cells), one.cells + other.cells
    if fewer < FEWEST_OF_A_KIND:
        return None
    sums, squares = np.array([one.sums, other.sums], float), np.array([one.squares, other.squares], float)
    # A gene that one cell dominates is carried by one cell, however many hold a trace of it.
    carriers = sums.sum(axis=0) ** 2 / np.maximum(squares.sum(axis=0), np.finfo(float).tiny)
    genes = measured & (carriers * fewer / both >= FEWEST_CARRIERS)
    if (genes & sums.all(axis=0)).sum() < FEWEST_GENES:
        return None
    cells = np.array([[one.cells], [other.cells]])
    means, mean_squares = sums[:, genes] / cells, squares[:, genes] / cells
    # Shares of two panels differ by a factor, which is taken from the typical gene.
    in_both = means.all(axis=0)
    scale = np.array([[1], [np.median(means[0, in_both] / means[1, in_both])]])
    means, mean_squares = means * scale, mean_squares * scale**2
    within = (cells * (mean_squares - means**2)).sum(axis=0) / (both - 2)
    variance = np.maximum(within * (1 / cells).sum(), np.finfo(np.float32).tiny)
    level = (cells * means).sum(axis=0) / both
    return Difference(fewer, (means[0] - means[1]) ** 2 / variance, level**2 / variance)


def together(parts: list[Difference]) -> Difference:
    return Difference(
        sum(part.cells for part in parts),
        np.concatenate([part.squares for part in parts]),
        np.concatenate([part.precisions for part in parts]),
    )
