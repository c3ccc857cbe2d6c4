"""A null from real cells, for a benchmark and for the tests: nothing differs between sides."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse

from pancan.contrast.comparison import COHORT, Comparison, Side
from pancan.contrast.engine import carry_out, figures
from pancan.contrast.profile import Profile

PATIENTS = 20


def null_figures(counts: sparse.csr_array, cells, depths, *, paired: bool, seed: int, replace: bool):
    """The tested genes of patients drawn from `counts`, each with its own capture rate for every gene.

    cells, depths: of each side's samples; a depth is the share of molecules kept.
    replace: a sample may hold one cell twice, so that it can be larger than `counts`.
    """
    rng, rows, means, shares = np.random.default_rng(seed), [], [], []
    for patient, (side, size, depth) in product(range(PATIENTS), zip("ab", cells, depths, strict=True)):
        if side == "a" or not paired:
            capture = rng.uniform(0.3, 1, counts.shape[1])
        drawn = counts[rng.choice(counts.shape[0], size, replace)]
        drawn.data = rng.binomial(drawn.data.astype(int), depth * capture[drawn.indices])
        means.append((1e4 / drawn.sum(axis=1)) @ drawn / size)
        shares.append((drawn > 0).sum(axis=0) / size)
        rows.append({"patient": f"{patient}{'' if paired else side}", "side": side, "cells": size})
    groups = pd.DataFrame(rows).assign(study="one", platform="one")
    profile = Profile(groups, np.array(means, np.float32), np.array(shares, np.float32))
    comparison = Comparison("null", "null", Side({"side": ["a"]}), Side({"side": ["b"]}))
    return figures(carry_out(comparison, {COHORT: profile}, 10)).dropna(subset="p")
