"""Steadies each gene's variance with those of genes at the same level, as limma-trend does.

The method is Smyth's (2004), with the trend of Law and others (2014).
"""

import numpy as np
from scipy import special

TREND_KNOTS = 4  # limma's
GENES_PER_KNOT = 10
SMALLEST_SHARE = 1e-5  # of the median variance; a smaller one would dominate on the log scale
OUTLYING = 0.001  # a variance less likely than this is the gene's own
MOST_PRIOR_DF = 1e6


def moderate(variance: np.ndarray, df: np.ndarray, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The moderated variances, and the degrees of freedom that the other genes lend to each.

    A gene that varies far more than its peers, such as one that is on in some tumours, borrows nothing.
    """
    prior, prior_df = fit_prior(variance, df, level)
    distinct, position = np.unique(df, return_inverse=True)
    highest_ratio = special.fdtri(distinct, prior_df, 1 - OUTLYING)[position]
    lent = np.where(variance / prior > highest_ratio, 0, prior_df)
    return (df * variance + lent * prior) / (df + lent), lent


def fit_prior(variance: np.ndarray, df: np.ndarray, level: np.ndarray) -> tuple[np.ndarray, float]:
    """The variance expected at each gene's level, and its degrees of freedom, by moments of the logs."""
    distinct, position = np.unique(df / 2, return_inverse=True)
    log_bias = (special.digamma(distinct) - np.log(distinct))[position]
    log_noise = _trigamma(distinct)[position]
    logs = np.log(variance.clip(min=SMALLEST_SHARE * np.median(variance))) - log_bias

    basis = _natural_spline(level)
    coefficients, _, rank, _ = np.linalg.lstsq(basis, logs)
    if len(logs) <= rank:
        return variance, 0.0
    trend = basis @ coefficients
    true_spread = ((logs - trend) ** 2).sum() / (len(logs) - rank) - log_noise.mean()
    if true_spread < 2 / MOST_PRIOR_DF:  # genes differ no more than chance makes them
        return np.exp(trend), MOST_PRIOR_DF
    from scipy.optimize import brentq  # slow to import, and most commands fit nothing

    half_df = brentq(lambda half: _trigamma(half) - true_spread, 1e-6, MOST_PRIOR_DF)
    return np.exp(trend + special.digamma(half_df) - np.log(half_df)), 2 * half_df


def _trigamma(values: np.ndarray | float) -> np.ndarray:
    return special.zeta(2, values)  # what `polygamma(1, values)` comes to, without its cost for each call


def _natural_spline(level: np.ndarray) -> np.ndarray:
    """Genes x terms: cubic between knots at the quantiles, and straight beyond them."""
    count = min(TREND_KNOTS, len(level) // GENES_PER_KNOT)
    level = level.astype(float)
    knots = np.unique(np.quantile(level, np.linspace(0, 1, count)))
    if len(knots) < 2:
        return np.ones((len(level), 1))
    beyond = (level[:, None] - knots[:-1]).clip(min=0)
    cubes = beyond * beyond * beyond / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(level)), level, cubes[:, :-1] - cubes[:, -1:]])
