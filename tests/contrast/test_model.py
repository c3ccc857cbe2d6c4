import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from pancan.contrast.model import PATIENT_VARIANCE, BlockedModel, Estimate
from pancan.contrast.moderation import moderate
from pancan.core.fdr import benjamini_hochberg


def unweighted(levels, blocks):
    return BlockedModel(levels, np.zeros(levels.shape), blocks)


@given(st.integers(0, 10_000), st.integers(1, 3), st.integers(0, 2))
def test_least_squares_agrees_with_statsmodels_where_values_are_missing(seed, block_count, covariate_count):
    rng = np.random.default_rng(seed)
    blocks, cases = np.arange(21) % block_count, np.arange(21) < 9
    levels, noise = rng.normal(blocks + cases, 1, (4, 21)).T, rng.uniform(0, 1, (21, 4))
    levels[rng.choice(21, 2), rng.choice(4, 2)] = np.nan
    covariates = rng.normal(cases, 1, (covariate_count, 21)).T

    fit, _ = BlockedModel(levels, noise, blocks, covariates).least_squares(cases)

    design = np.column_stack([cases, np.eye(block_count)[blocks], covariates]).astype(float)
    for gene in range(4):
        expected = sm.WLS(
            levels[:, gene], design, 1 / (noise[:, gene] + PATIENT_VARIANCE), missing="drop"
        ).fit()
        assert fit.effect[gene] == pytest.approx(expected.params[0])
        assert fit.p[gene] == pytest.approx(expected.pvalues[0])
        assert [bound[gene] for bound in fit.interval] == pytest.approx(expected.conf_int()[0])


def test_patients_as_blocks_give_the_paired_t_test():
    levels = np.random.default_rng(0).normal(size=(10, 6))
    fit, _ = unweighted(levels, np.tile(np.arange(5), 2)).least_squares(np.arange(10) < 5)
    assert fit.p == pytest.approx(stats.ttest_rel(levels[:5], levels[5:]).pvalue)


def test_moderation_agrees_with_edgepython():
    from edgepython import squeeze_var

    rng = np.random.default_rng(0)
    level, df = rng.gamma(2, 1, 3000), rng.integers(3, 9, 3000).astype(float)
    variance = (0.1 + np.exp(-level)) * rng.f(df, 5)
    variance[0] = 1000
    expected = squeeze_var(variance, df, covariate=level, legacy=True)
    moderated, lent = moderate(variance, df, level)
    assert (moderated[0], lent[0]) == (1000, 0)
    assert np.mean(lent > 0) > 0.99
    assert lent[lent > 0] == pytest.approx(expected["df_prior"], rel=1e-3)
    assert moderated[lent > 0] == pytest.approx(expected["var_post"][lent > 0], rel=1e-3)


def test_moderated_p_values_are_uniform_and_intervals_cover_under_the_null():
    rng = np.random.default_rng(1)
    spread = np.sqrt(6 / rng.chisquare(6, 8000))
    levels = rng.normal(rng.uniform(0, 5, 8000), spread, (6, 8000))
    fit = unweighted(levels, np.zeros(6, int)).fit(np.arange(6) < 3)
    low, high = fit.interval
    assert stats.kstest(fit.p, "uniform").pvalue > 0.01
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.01)
    assert fit.df[0] == pytest.approx(4 + 6, abs=1)


def test_a_gene_measured_in_two_patients_of_a_side_gets_no_p_value():
    levels = np.random.default_rng(2).normal(size=(6, 50))
    levels[0, 7] = np.nan
    p = unweighted(levels, np.zeros(6, int)).fit(np.arange(6) < 3).p
    assert np.flatnonzero(np.isnan(p)).tolist() == [7]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_fdr_agrees_with_statsmodels_and_skips_untested_genes(p):
    fdr = benjamini_hochberg(np.array([np.nan, *p]))
    assert np.isnan(fdr[0])
    assert fdr[1:] == pytest.approx(multipletests(p, method="fdr_bh")[1])


@pytest.mark.parametrize("fdr", [0.001, 0.05, 0.6])
def test_significant_genes_are_those_whose_adjusted_p_passes(fdr):
    rng = np.random.default_rng(0)
    error = np.where(rng.random(2000) < 0.1, np.nan, 1)
    estimate = Estimate(rng.normal(0, 3, 2000), error, rng.choice([2.0, 9.0, 1e6], 2000))
    expected = benjamini_hochberg(estimate.p) <= fdr
    assert expected.any()
    assert (estimate.significant(fdr) == expected).all()
