import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score

from pancan.cluster.graph.neighbours import consensus_louvain, nearest, shared_neighbour_graph
from pancan.cluster.levels.dividing import check_communities, promote_distinct
from pancan.cluster.levels.separation import Cloud, discriminants, separation
from pancan.cluster.levels.states import join_states


def clouds(centres, sizes, width=40, seed=0):
    kind = np.repeat(np.arange(len(sizes)), sizes)
    points = np.random.default_rng(seed).normal(size=(len(kind), width))
    points[:, : len(centres[0])] += np.array(centres)[kind]
    return kind, (points - points.mean(axis=0)).astype(np.float32)


def graph_of(points):
    return shared_neighbour_graph(nearest(points, 11))


def levels(points):
    graph = graph_of(points)
    return check_communities(consensus_louvain(graph, 0.2, 0), points, graph, np.zeros(len(points), int), 0)


def test_the_search_by_region_finds_the_true_neighbours_of_common_and_rare_cells():
    kind, points = clouds(6 * np.eye(4), [3000, 2000, 1000, 20], width=6)
    found, exact = nearest(points, 16), nearest(points, 16, points)
    right = (found[:, :, None] == exact[:, None]).any(axis=2)
    assert right.mean() > 0.98 and right[kind == 3].mean() > 0.98


def test_copies_of_a_few_cells_still_get_neighbours():
    points = np.repeat(np.eye(40, dtype=np.float32), [5000, *[2] * 39], axis=0)
    assert nearest(points, 16).min() >= 0


def test_edges_weigh_the_overlap_of_neighbourhoods():
    graph = shared_neighbour_graph(np.array([[0, 1], [1, 0], [2, 1]]))
    np.testing.assert_allclose(graph.toarray(), [[0, 1, 0], [1, 0, 1 / 3], [0, 1 / 3, 0]])


@pytest.mark.parametrize(("draw", "expected"), [("normal", 2.647), ("uniform", 12**0.5)])
def test_the_separation_of_two_halves_is_the_textbook_value(draw, expected):
    points = np.sort(getattr(np.random.default_rng(0), draw)(size=(100_000, 1)), axis=0)
    halves = map(Cloud.of, np.split(points, 2))
    assert separation(*halves) * np.sqrt(1.1) == pytest.approx(expected, abs=0.02)  # 1.1 is the ridge


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 1000), st.integers(2, 30), st.floats(0.1, 100))
def test_separation_ignores_order_rotation_and_units(seed, cells, unit):
    rng = np.random.default_rng(seed)
    first, second = rng.normal(size=(cells, 6)), rng.normal(1, 2, size=(40, 6))
    turn = unit * np.linalg.qr(rng.normal(size=(6, 6)))[0]
    by_difference = Cloud.of(np.vstack([first, second]) @ turn + 3) - Cloud.of(second @ turn + 3)
    assert separation(Cloud.of(second @ turn + 3), by_difference) == pytest.approx(
        separation(Cloud.of(first), Cloud.of(second))
    )


def test_discriminants_agree_with_scikit_learn():
    kind, points = clouds([[0, 0], [2, 0], [0, 3]], [2000, 700, 300], width=4)
    slopes, intercepts = discriminants(points + 5, kind)
    expected = LinearDiscriminantAnalysis().fit(points, kind).predict(points)
    assert (((points + 5) @ slopes + intercepts).argmax(axis=1) == expected).mean() > 0.985


@pytest.mark.parametrize("sizes", [[900, 600], [800, 400, 200, 20], np.geomspace(20, 500, 20).astype(int)])
def test_the_number_of_clusters_comes_from_the_data(sizes):
    kind, points = clouds(10 * np.eye(len(sizes)), sizes)
    for labels in levels(points):
        assert labels.max() + 1 == len(sizes) and adjusted_rand_score(kind, labels) > 0.99


@pytest.mark.parametrize("cells", [20, 60, 300, 3000])
@pytest.mark.parametrize("width", [10, 50])
def test_noise_is_not_divided(cells, width):
    assert not np.any(levels(clouds([[0]], [cells], width)[1]))


def test_a_long_bell_shaped_cloud_is_one_cluster():
    points = clouds([[0]], [3000], width=10)[1] * np.float32([6, *[1] * 9])
    assert consensus_louvain(graph_of(points), 0.2, 0).any() and not levels(points)[0].any()


def two_states_and_six_types():
    centres = 16 * np.eye(8)
    centres[:2, :2] = [[16, 2.5], [16, -2.5]]
    return clouds(centres, [200] * 8)


def test_states_are_subclusters_of_one_cluster():
    kind, points = two_states_and_six_types()
    clusters, parts = levels(points)
    assert adjusted_rand_score(kind.clip(1), clusters) == 1 and adjusted_rand_score(kind, parts) > 0.95


def test_like_groups_stay_apart_in_different_batches_or_at_different_doses():
    kind, points = two_states_and_six_types()
    assert join_states(kind, points, graph_of(points), 0 * kind).max() == 6
    assert join_states(kind, points, graph_of(points), kind).max() == 7
    kind, points = clouds([[4], [8], [-6]], [200, 200, 400])
    assert join_states(kind, points, graph_of(points), 0 * kind).max() == 2


def test_doublets_do_not_tie_two_types_together():
    kind, points = clouds([[0], [7], [3.5]], [500, 200, 30])
    promoted = promote_distinct(0 * kind, kind, points, graph_of(points), 0 * kind)
    assert promoted[kind == 0][0] != promoted[kind == 1][0] and promoted.max() == 1
