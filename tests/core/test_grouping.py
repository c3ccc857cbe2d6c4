import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from pancan.core.grouping import mean_by, sum_cells


@given(st.integers(0, 1000))
def test_sums_and_means_agree_with_pandas(seed):
    rng = np.random.default_rng(seed)
    values = rng.poisson(0.7, (30, 5)).astype(float)
    codes = rng.choice([-1, 0, 3, 4], 30)
    present, sums = sum_cells(sparse.csr_array(values), codes)
    expected = pd.DataFrame(values).groupby(codes).sum().drop(-1, errors="ignore")
    assert present.tolist() == expected.index.tolist()
    np.testing.assert_allclose(sums, expected)

    values[rng.random(values.shape) < 0.5] = np.nan
    codes = np.arange(30) % 7
    np.testing.assert_allclose(mean_by(codes, values), pd.DataFrame(values).groupby(codes).mean())
