import numpy as np
import pytest

from pancan.contrast.sampling import PSEUDOCOUNT, SPREAD, Noise


@pytest.mark.parametrize(("level", "noise"), [(0.25, 0.5), (1, 1), (1, 4), (4, 0.25), (64, 2)])
def test_the_tables_agree_with_simulated_means(level, noise):
    rng, shape = np.random.default_rng(0), 1 / SPREAD
    size = noise / (shape + 1)
    means = rng.gamma(shape * rng.poisson(level / (shape * size), 200_000), size)
    assert (means.mean(), means.var()) == pytest.approx((level, level * noise), rel=0.03)
    logs = np.log2(means + PSEUDOCOUNT)
    patient, at = Noise(np.array([[noise]], np.float32)), (np.array([[level]], np.float32), [0])
    assert patient.shortfall(*at).item() == pytest.approx(
        np.log2(level + PSEUDOCOUNT) - logs.mean(), abs=0.01
    )
    assert patient.log_variance(*at).item() == pytest.approx(logs.var(), rel=0.03)


def test_an_absent_gene_and_a_huge_sample_need_no_correction():
    assert Noise(np.array([[5, 5, 1e-6]])).shortfall(np.array([[0, np.nan, 3]]), [0]) == pytest.approx(
        0, abs=0.002
    )
