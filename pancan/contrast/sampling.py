"""What it does to a log level that a sample holds only so many cells and molecules.

A gene at 1 per 10,000 is often not seen at all in ten shallow cells. The mean is still right on
average, but its logarithm is too low.
"""

from functools import cache

import numpy as np

from pancan.core.grouping import mean_rows, ratio, weighted_mean

PSEUDOCOUNT = 0.2  # per 10,000: a gene that is off on one side gets a finite, sober fold change
SPREAD = 0.5  # squared coefficient of variation of a gene's level among the cells that detect it
RARELY_DETECTED = 0.15  # of the cells: such a gene is mostly seen as single molecules
_GRID = np.linspace(-12, 12, 289)  # log2 of levels and of noise, per 10,000


def molecule_sizes(levels: np.ndarray, detected: np.ndarray) -> np.ndarray:
    """Patients x 1: the level that one molecule gives a cell. It is large in shallow samples."""
    is_rare = (mean_rows(detected) < RARELY_DETECTED) & ~np.isnan(levels)
    return np.nan_to_num(ratio(levels.sum(axis=1, where=is_rare), detected.sum(axis=1, where=is_rare)))[
        :, None
    ]


def variance_per_level(levels: np.ndarray, detected: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Patients x genes: the variance between cells, over the mean.

    Counting molecules adds a part that follows each patient's own depth. The rest, from bursts and from
    differences between cells, is the gene's, and is read from all patients.
    """
    counting = (1 + SPREAD) * molecule_sizes(levels, detected)
    weights = np.sqrt(cells.T)
    level, share = weighted_mean(weights, levels), weighted_mean(weights, detected)
    overall = np.nan_to_num(ratio(level, share)) * (1 + SPREAD - share)
    return counting + (overall - weighted_mean(weights, counting)).clip(min=0)


class Noise:
    """Patients x genes, for means whose variance is their level times this noise.

    Patients often share their levels, so these are given once: `rows` has each patient's row of `levels`.
    """

    def __init__(self, noise: np.ndarray) -> None:
        self._places = [_grid_place(patient) for patient in noise]

    def shortfall(self, levels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """By how much log2(mean + pseudocount) reads low."""
        return self._look_up(log_moments()[0], levels, rows)

    def log_variance(self, levels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The variance of that logarithm."""
        return self._look_up(log_moments()[1], levels, rows)

    def _look_up(self, table: np.ndarray, levels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        starts = _grid_place(levels).astype(np.intp) * len(_GRID)
        found = np.empty((len(rows), levels.shape[1]), np.float32)
        for patient, row in enumerate(rows):
            found[patient] = table.take(starts[row] + self._places[patient])
        return found


def _grid_place(values: np.ndarray) -> np.ndarray:
    logs = np.log2(np.fmax(values, np.float32(2 ** _GRID[0])))
    places = (logs - np.float32(_GRID[0])) / np.float32(_GRID[1] - _GRID[0])
    return np.rint(places).clip(max=len(_GRID) - 1).astype(np.int16)


@cache
def log_moments() -> tuple[np.ndarray, np.ndarray]:
    """Two tables of levels x noise. The mean X is a Poisson number of detections of gamma-distributed size.

    For Y = (X + c) / (E X + c), with D(t) = e^-t - E e^-tY and Euler's constant g:
        E ln Y = integral of D(t) / t,  and  E (ln Y)^2 = -2 x integral of (ln t + g) D(t) / t.
    """
    level, noise, shape = np.exp2(_GRID)[:, None], np.exp2(_GRID)[None, :], 1 / SPREAD
    size, centre = noise / (shape + 1), level + PSEUDOCOUNT
    step = 0.5  # of ln t
    mean, square = np.zeros((2, len(_GRID), len(_GRID)))
    for log_t in np.arange(-18, 13, step):
        t = np.exp(log_t)
        of_detections = level / (shape * size) * np.expm1(-shape * np.log1p(size * t / centre))
        difference = step * (np.exp(-t) - np.exp(of_detections - PSEUDOCOUNT * t / centre))
        mean += difference
        square -= 2 * (log_t + np.euler_gamma) * difference
    return (-mean / np.log(2)).astype(np.float32), ((square - mean**2).clip(min=0) / np.log(2) ** 2).astype(
        np.float32
    )
