"""What the statistics' own routines, and one private call, gain over a library's public call.

Usage: python benchmarks/gene_stand_ins.py. Times are CPU seconds. enrichment.py sets GO against goatools.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import gseapy
import numpy as np
from enrichment import scope
from scipy import sparse, stats
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.regression.linear_model import WLS

from pancan.confirm.bulk.cox import fit_cox
from pancan.contrast.model import PATIENT_VARIANCE, BlockedModel
from pancan.core.grouping import membership, sum_cells
from pancan.enrich import ranked
from pancan.enrich.overrepresentation import hypergeometric_tails
from pancan.enrich.settings import EnrichSettings
from pancan.enrich.stage import _ranked_collections

RNG = np.random.default_rng(0)


def compare(work: str, ours: Callable, library: str, theirs: Callable, *, calls: int = 1) -> None:
    """Both give an array, and the two must agree."""
    seconds, results = [], []
    for function in (ours, theirs):
        start = time.process_time()
        results.append([function() for _ in range(calls)][-1])
        seconds.append(time.process_time() - start)
    np.testing.assert_allclose(*results, rtol=1e-4, atol=1e-8)
    print(f"{work}: pancan {seconds[0]:.3f} s, {library} {seconds[1]:.3f} s", flush=True)


def ranked_enrichment() -> None:
    ranking = ranked.normal_scores(scope("Alveolar cells type 2")[0], 0)
    sets = ranked._testable_sets(ranking, _ranked_collections(EnrichSettings()))

    def public() -> np.ndarray:
        table = gseapy.prerank(
            ranking,
            {str(row): genes for row, genes in sets["genes"].items()},
            min_size=ranked.MIN_SIZE,
            max_size=ranked.MAX_SIZE,
            permutation_num=ranked.PERMUTATIONS,
            method="multilevel",
            sample_size=ranked.TAIL_SAMPLE,
            eps=ranked.RESOLVED_FDR / sets["collection"].value_counts().max(),
            threads=1,
            seed=0,
            no_plot=True,
        ).res2d
        return table.set_index(table["Term"].astype(int)).sort_index()["NOM p-val"].to_numpy(float)

    def private() -> np.ndarray:
        return ranked._run_fgsea(ranking, sets, 0).sort_index()["p"].to_numpy()

    compare(f"3 rankings of {len(sets)} gene sets", private, "gseapy.prerank", public, calls=3)


def hypergeometric() -> None:
    sizes = RNG.lognormal(3, 1.2, 6000).astype(int).clip(5, 2000)
    overlaps = RNG.hypergeometric(sizes, 15_000 - sizes, 3000)
    null = stats.hypergeom(15_000, sizes, 3000)
    ours = partial(hypergeometric_tails, overlaps, sizes, 3000, 15_000)
    compare("Both tails of 6,000 terms", ours, "SciPy", lambda: (null.sf(overlaps - 1), null.cdf(overlaps)))


def least_squares() -> None:
    levels, noise = RNG.normal(size=(20, 2000)), RNG.random((20, 2000))
    blocks, is_case = np.arange(20) % 10, np.arange(20) < 10
    design = np.column_stack([is_case, np.eye(10)[blocks]])
    compare(
        "2,000 genes in 10 pairs",
        lambda: BlockedModel(levels, noise, blocks).least_squares(is_case)[0].effect,
        "statsmodels",
        lambda: [
            WLS(level, design, 1 / (own + PATIENT_VARIANCE)).fit().params[0]
            for level, own in zip(levels.T, noise.T, strict=True)
        ],
    )


def survival() -> None:
    levels, age = RNG.normal(size=(500, 20)), RNG.normal(size=(500, 1))
    days, died = RNG.integers(1, 2000, 500), RNG.random(500) < 0.4
    compare(
        "Cox models of 20 genes in 500 patients",
        lambda: fit_cox(levels, days, died, age).estimate,
        "statsmodels",
        lambda: [PHReg(days, np.c_[level, age], died, ties="efron").fit().params[0] for level in levels.T],
    )


def pooling() -> None:
    cells = sparse.random_array((2500, 45_000), density=0.03, format="csr", dtype=np.float32, rng=RNG)
    pools = RNG.integers(0, 20, 2500)
    compare(
        "Summing 2,500 cells into 20 pools, 40 times",
        lambda: sum_cells(cells, pools)[1],
        "a sparse product",
        lambda: (membership(pools) @ cells).toarray(),
        calls=40,
    )


def spared_imports() -> None:
    """The false discovery rate, a median deviation and the moderation of variances need no more than this."""
    for module in ("scipy.stats", "edgepython"):
        timing = f"start = time.process_time(); import {module}; print(time.process_time() - start)"
        code = f"import time, pandas, scipy.sparse, scipy.special; {timing}"
        print(f"Importing {module}: {float(subprocess.check_output([sys.executable, '-c', code])):.2f} s")


if __name__ == "__main__":
    for benchmark in (ranked_enrichment, hypergeometric, least_squares, survival, pooling, spared_imports):
        benchmark()
