import numpy as np
import pandas as pd

from pancan.markers.pseudobulk import PSEUDOCOUNT, small_sample_bias
from pancan.markers.result import Profile


def profile(cells):
    groups = pd.DataFrame({"study": "S", "platform": "counts", "patient": ["a"], "cells": len(cells)})
    return Profile(groups, cells.mean(axis=0, keepdims=True), (cells > 0).mean(axis=0, keepdims=True))


def test_ten_cells_drawn_from_a_tumour_read_as_high_as_the_tumour():
    rng = np.random.default_rng(0)
    depth = rng.lognormal(np.log(2000), 0.6, (2000, 1))
    levels = rng.gamma(2, 0.5, (2000, 1500)) * np.geomspace(0.3, 3, 1500)
    cells = rng.poisson(levels * depth / 1e4) / depth * 1e4
    whole, parts = profile(cells), [profile(ten) for ten in np.split(cells, 200)]
    error = np.log2([part.mean + PSEUDOCOUNT for part in parts]) - np.log2(whole.mean + PSEUDOCOUNT)
    assert error.mean() < -0.25
    assert abs((error + small_sample_bias(parts[0], whole)).mean()) < 0.1
