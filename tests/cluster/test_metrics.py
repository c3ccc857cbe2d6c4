import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from pancan.cluster.metrics import (
    adjusted_rand,
    batch_divergence,
    batch_mixing,
    label_entropy,
    recovery,
    vote_shares,
)


def test_entropy_runs_from_certain_to_even():
    np.testing.assert_allclose(label_entropy(np.array([[1, 0, 0, 0], [0.25] * 4])), [0, np.log(4)])


def test_a_region_that_lacks_a_batch_has_a_finite_divergence():
    pure = 0.5 * np.log(0.5 / 0.95) + 0.5 * np.log(0.5 / 0.05)
    np.testing.assert_allclose(batch_divergence(np.array([[4, 4], [9, 0]]), np.array([50, 50])), [0, pure])


def test_batch_mixing_is_lower_for_mixed_batches():
    points = np.random.default_rng(0).normal(size=(600, 3)).astype(np.float32)
    batches = np.arange(600) % 2
    assert batch_mixing(points, batches, 0) < 0.02
    assert batch_mixing(points + 50 * batches[:, None], batches, 0) == pytest.approx(1.96, abs=0.01)


def test_unlabelled_cells_are_not_scored():
    assert adjusted_rand(np.array([0, 0, 1, 1, -1, -1]), np.array([1, 1, 0, 0, 0, 1])) == 1


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 100)), min_size=1, max_size=30))
def test_the_rand_index_is_scikit_learns(cells):
    types, clusters = np.array(cells, np.int8).T
    assert adjusted_rand(types, clusters) == pytest.approx(adjusted_rand_score(types, clusters))


def test_recovery_takes_each_types_best_group_at_either_level():
    types = np.repeat([0, 1, 2, -1], [10, 30, 2, 5])
    clusters, subclusters = np.repeat([0, 1], [40, 7]), np.repeat([0, 1, 2, 3], [10, 15, 15, 7])
    assert recovery(types, clusters, subclusters) == pytest.approx((1 + 60 / 70) / 2)


def test_neighbours_vote_for_their_labels():
    shares = vote_shares(np.array([2, 0, 0, 2, 1]), np.array([[0, 1, 2, 3], [1, 2, 1, 4]]))
    np.testing.assert_array_equal(shares, [[0.5, 0, 0.5], [0.75, 0.25, 0]])
