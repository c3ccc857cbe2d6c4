"""The paper's comparison of methods and of preprocessing, on any labelled file."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import f_oneway
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

from pancan.benchmark import baselines
from pancan.cluster.annotated import Table, cell_table, naming, read_labels
from pancan.cluster.fitting import fit
from pancan.cluster.metrics import adjusted_rand
from pancan.cluster.model import Assignment
from pancan.cluster.network.process import start_training_process
from pancan.cluster.procedure import procedure_for
from pancan.cluster.settings import ClusterSettings
from pancan.cluster.summary import assignment_measures
from pancan.cohort.loading import read_anndata
from pancan.core.progress import console, progress
from pancan.core.workers import start_workers
from pancan.errors import InputError

FEWEST_CELLS, MOST_CELLS = 50, 100_000
MEASURES = ["ari", "nmi", "batch_mixing", "entropy", "seconds", "clusters"]
GROUP = ["dataset", "comparison"]


@dataclass(frozen=True)
class Labelled:
    name: str
    table: Table
    types: np.ndarray  # −1 where a cell has no label


def _pancan(settings: ClusterSettings, table: Table, seed: int) -> Assignment:
    with start_workers(1) as workers:
        return fit(table.source(), settings, procedure_for(settings), seed=seed, workers=workers).assignment


ARMS: dict[tuple[str, str], Callable[[Table, int], Assignment]] = {
    ("methods", "Leiden"): baselines.plain_leiden,
    ("methods", "Harmony + Leiden"): baselines.harmony_leiden,
    ("methods", "DESC"): partial(_pancan, ClusterSettings(method="desc", recipe="paper")),
    ("methods", "G-DESC-E, as published"): partial(_pancan, ClusterSettings(recipe="paper")),
    ("methods", "G-DESC-E"): partial(_pancan, ClusterSettings()),
    ("preprocessing", "none"): baselines.unprocessed_leiden,
    ("preprocessing", "standard"): baselines.standard_leiden,
    ("preprocessing", "grid"): partial(baselines.standard_leiden, grid=True),
}


def read_labelled(paths: Sequence[Path], label_key: str, batch_key: str | None) -> Iterator[Labelled]:
    stems = [path.stem for path in paths]
    for path in paths:
        adata = read_anndata(path)
        with naming(path):
            if not FEWEST_CELLS <= adata.n_obs <= MOST_CELLS:
                raise InputError(
                    f"has {adata.n_obs:,} cells; a benchmark takes {FEWEST_CELLS} to {MOST_CELLS:,}."
                )
            types = read_labels(adata, label_key).codes
            table = cell_table(adata, batch_key, None)
        yield Labelled(path.stem if stems.count(path.stem) == 1 else str(path), table, types)


def run_benchmark(datasets: Sequence[Labelled], repeats: int) -> pd.DataFrame:
    """A row for each dataset, arm and seed. Every arm runs on one thread, after imports and compilation."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        start_training_process()
        baselines.warm_up()
        runs = list(product(datasets, _available_arms(), range(repeats)))
        return pd.DataFrame(_score(*run) for run in progress(runs, "Benchmarking"))


def _available_arms() -> list[tuple[str, str]]:
    if find_spec("harmonypy"):
        return list(ARMS)
    console.print("Note: Harmony is left out. To include it, install pancan with its 'benchmark' extra.")
    return [arm for arm in ARMS if ARMS[arm] is not baselines.harmony_leiden]


def _score(data: Labelled, arm: tuple[str, str], seed: int) -> dict[str, object]:
    start = time.perf_counter()
    with naming(data.name):
        assignment = ARMS[arm](data.table, seed)
    seconds = time.perf_counter() - start
    clusters, labelled = assignment.cells["cluster"].to_numpy(), data.types >= 0
    return {
        "dataset": data.name,
        "comparison": arm[0],
        "method": arm[1],
        "seed": seed,
        "ari": adjusted_rand(data.types, clusters),
        "nmi": normalized_mutual_info_score(data.types[labelled], clusters[labelled]),
        "seconds": seconds,
        **assignment_measures(assignment, pd.factorize(data.table.batches)[0], seed),
    }


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Each measure's mean and standard deviation over the repeats."""
    table = scores.groupby([*GROUP, "method"], sort=False)[MEASURES].agg(["mean", "std"])
    return table.set_axis([f"{measure}_{kind}" for measure, kind in table.columns], axis=1).reset_index()


def anova(scores: pd.DataFrame) -> pd.DataFrame:
    """One-way, between the arms of each comparison. Empty where the repeats do not vary."""
    rows = []
    for key, group in scores.groupby(GROUP, sort=False):
        for measure in MEASURES:
            samples = [values for _, values in group.groupby("method")[measure]]
            varies = any(np.ptp(values) > 0 for values in samples)
            rows.append([*key, measure, *(f_oneway(*samples) if varies else (np.nan, np.nan))])
    return pd.DataFrame(rows, columns=[*GROUP, "measure", "f", "p"])
