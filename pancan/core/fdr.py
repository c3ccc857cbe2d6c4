"""The false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike


def benjamini_hochberg(p: ArrayLike) -> np.ndarray:
    """Over the p-values that are not missing.

    `scipy.stats.false_discovery_control` gives the same, but importing it takes a tenth of a rerun.
    """
    p = np.asarray(p, float)
    tested = np.flatnonzero(~np.isnan(p))
    best_first = tested[np.argsort(p[tested])]
    scaled = p[best_first] * (len(tested) / np.arange(1, len(tested) + 1))
    fdr = np.full(len(p), np.nan)
    fdr[best_first] = np.minimum.accumulate(scaled[::-1])[::-1]
    return fdr
