import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from pancan.core.fdr import benjamini_hochberg


@given(st.lists(st.floats(0, 1) | st.sampled_from([np.nan, 0.05, 1.0])))
def test_it_equals_scipys_over_the_values_that_are_there(values):
    p = np.array(values)
    fdr, there = benjamini_hochberg(p), ~np.isnan(p)
    assert np.isnan(fdr[~there]).all()
    assert fdr[there].tolist() == false_discovery_control(p[there]).tolist()
