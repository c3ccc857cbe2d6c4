import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from pancan.markers.recurrence import recurrence_p
from pancan.markers.statistics import BlockedModel, benjamini_hochberg


@given(st.integers(0, 10_000), st.integers(1, 3))
def test_least_squares_agrees_with_statsmodels_where_values_are_missing(seed, block_count):
    rng = np.random.default_rng(seed)
    blocks = np.arange(21) % block_count
    cases = np.arange(21) < 9
    levels = rng.normal(blocks + cases, 1, (4, 21)).T
    levels[rng.choice(21, 2), rng.choice(4, 2)] = np.nan

    fit, _ = BlockedModel(levels, blocks).least_squares(cases)

    design = np.column_stack([cases, np.eye(block_count)[blocks]]).astype(float)
    for gene in range(4):
        expected = sm.OLS(levels[:, gene], design, missing="drop").fit()
        assert fit.effect[gene] == pytest.approx(expected.params[0])
        assert fit.p[gene] == pytest.approx(expected.pvalues[0])
        assert [bound[gene] for bound in fit.interval] == pytest.approx(expected.conf_int()[0])


def test_patients_as_blocks_give_the_paired_t_test():
    levels = np.random.default_rng(0).normal(size=(10, 6))
    fit, _ = BlockedModel(levels, np.tile(np.arange(5), 2)).least_squares(np.arange(10) < 5)
    assert fit.p == pytest.approx(stats.ttest_rel(levels[:5], levels[5:]).pvalue)


def test_moderated_p_values_are_uniform_and_intervals_cover_under_the_null():
    rng = np.random.default_rng(1)
    spread = np.sqrt(6 / rng.chisquare(6, 8000))
    levels = rng.normal(rng.uniform(0, 5, 8000), spread, (6, 8000))
    fit = BlockedModel(levels, np.zeros(6, int)).fit(np.arange(6) < 3)
    low, high = fit.interval
    assert stats.kstest(fit.p, "uniform").pvalue > 0.01
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.01)
    assert fit.df[0] == pytest.approx(4 + 6, abs=1)


def test_a_gene_measured_in_two_patients_of_a_side_gets_no_p_value():
    levels = np.random.default_rng(2).normal(size=(6, 50))
    levels[0, 7] = np.nan
    p = BlockedModel(levels, np.zeros(6, int)).fit(np.arange(6) < 3).p
    assert np.flatnonzero(np.isnan(p)).tolist() == [7]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_fdr_agrees_with_statsmodels_and_skips_untested_genes(p):
    fdr = benjamini_hochberg(np.array([np.nan, *p]))
    assert np.isnan(fdr[0])
    assert fdr[1:] == pytest.approx(multipletests(p, method="fdr_bh")[1])


def test_recurrence_needs_a_rise_in_enough_cancers():
    p = np.array([[1e-9, 0.002, 1e-9], [0.8, 0.004, 1e-9], [0.6, 0.9, np.nan]])
    effects = np.array([[1, 1, 1], [1, 1, -1], [1, 1, 1]])
    assert recurrence_p(p, effects, 2) == pytest.approx([2 * 0.3, 2 * 0.002, 1])
