import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from pancan.core.grouping import group_codes, mean_by, sum_cells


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


@given(st.integers(0, 1000))
def test_groups_are_numbered_as_pandas_numbers_them(seed):
    rng = np.random.default_rng(seed)
    texts = rng.choice(np.array(["b", "a", "c", None]), (2, seed % 40))
    labels = {"category": pd.Categorical(texts[0], ["c", "unused", "b", "a"]), "text": texts[1]}
    frame = pd.DataFrame(labels | {"number": rng.choice([2.5, -1, np.nan], seed % 40)})
    keys = list(rng.permutation(frame.columns)[: 1 + seed % 3])
    codes, groups = group_codes(frame, keys)
    assert codes.tolist() == frame.groupby(keys, observed=True, dropna=False).ngroup().tolist()
    pd.testing.assert_frame_equal(groups.iloc[codes].reset_index(drop=True), frame[keys])
