import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from pancan.report.thinning import thin


@given(sizes=st.lists(st.integers(1, 300), min_size=1, max_size=8), limit=st.integers(20, 600))
def test_every_group_is_drawn_within_the_limit(sizes, limit):
    groups = pd.DataFrame({"cluster": np.repeat(np.arange(len(sizes)), sizes)})
    drawn = thin(groups, limit)
    assert len(drawn) == min(limit, len(groups))
    assert (np.diff(drawn) > 0).all()
    assert groups["cluster"].iloc[drawn].nunique() == len(sizes)


def test_a_rare_cluster_is_kept_among_thousands_of_patients_and_large_ones_keep_their_order():
    rng = np.random.default_rng(1)
    clusters = np.repeat([0, 1, 2], [150_000, 50_000, 40])
    groups = pd.DataFrame({"cluster": clusters, "patient": rng.integers(5000, size=len(clusters))})
    large, middling, rare = np.bincount(clusters[thin(groups, 2000)])
    assert rare == 40
    assert large > 1.5 * middling
