"""Tests a gene list against every GO term at once."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from pancan.core.fdr import benjamini_hochberg
from pancan.enrich.gene_sets import NAMESPACES, GeneSets

_SIZES_AT_ONCE = 32  # neighbouring sizes fill a table of counts with little waste


def overrepresentation(
    sets: GeneSets, listed: np.ndarray, background: np.ndarray, *, min_size: int, max_size: int
) -> pd.DataFrame:
    """A row for each tested term, indexed by its position in `sets`. The arrays are gene masks.

    In each namespace, list and background count only the genes annotated there, so that genes of which
    nothing is known cannot move a p-value. Each term gets two one-sided tests. Each direction is corrected
    over all tested terms, with or without hits, and a term is reported in the direction that it leans.
    """
    listed = listed & background
    sizes, overlaps = sets.members @ background, sets.members @ listed
    testable = (sizes >= min_size) & (sizes <= max_size)
    parts = []
    for namespace in NAMESPACES.values():
        annotated = sets.annotated[namespace]
        drawn, total = (listed & annotated).sum(), (background & annotated).sum()
        rows = np.flatnonzero(testable & (sets.terms["namespace"] == namespace) & (0 < drawn < total))
        counts = {
            "overlap": overlaps[rows],
            "term_size": sizes[rows],
            "list_size": drawn,
            "background_size": total,
        }
        at_least, at_most = hypergeometric_tails(overlaps[rows], sizes[rows], drawn, total)
        parts.append(pd.DataFrame({**counts, "at_least": at_least, "at_most": at_most}, index=rows))
    tests = pd.concat(parts)
    at_least, at_most = tests.pop("at_least").to_numpy(), tests.pop("at_most").to_numpy()
    fold = tests["overlap"] * tests["background_size"] / (tests["term_size"] * tests["list_size"])
    enriched = fold >= 1
    return tests.assign(
        fold=fold,
        direction=np.where(enriched, "enriched", "depleted"),
        p=np.where(enriched, at_least, at_most),
        fdr=np.where(enriched, benjamini_hochberg(at_least), benjamini_hochberg(at_most)),
    )


def hypergeometric_tails(
    overlaps: np.ndarray, sizes: np.ndarray, drawn: int, total: int
) -> tuple[np.ndarray, np.ndarray]:
    """P(X >= overlap) and P(X <= overlap), X being how many of `drawn` genes out of `total` lie in a term.

    Terms of one size share a distribution, which is summed once. `scipy.stats.hypergeom` gives the same
    values, but sums anew for each term, and would take most of the stage's time.
    """
    log_factorial = gammaln(np.arange(total + 1) + 1.0)

    def log_choose(n: int | np.ndarray, k: int | np.ndarray) -> np.ndarray:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    at_least, at_most = np.empty((2, len(sizes)))
    distinct, row_of_term = np.unique(sizes, return_inverse=True)
    for first in range(0, len(distinct), _SIZES_AT_ONCE):
        size = distinct[first : first + _SIZES_AT_ONCE, None]
        counts = np.arange(min(size.max(), drawn) + 1)
        hits = counts.clip(np.maximum(size + drawn - total, 0), size)  # equal to the counts that can occur
        logs = log_choose(size, hits) + log_choose(total - size, drawn - hits) - log_choose(total, drawn)
        mass = np.exp(logs) * (hits == counts)
        terms = np.flatnonzero((row_of_term >= first) & (row_of_term < first + _SIZES_AT_ONCE))
        seen = row_of_term[terms] - first, overlaps[terms]
        at_least[terms] = mass[:, ::-1].cumsum(axis=1)[:, ::-1][seen]
        at_most[terms] = mass.cumsum(axis=1)[seen]
    smallest = np.finfo(float).tiny  # a p-value of zero has no logarithm to draw
    return at_least.clip(smallest, 1), at_most.clip(smallest, 1)
