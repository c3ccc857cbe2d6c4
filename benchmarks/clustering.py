"""The figures of docs/clustering.md: python benchmarks/clustering.py [TASK...]

Tasks: held-out, design, further, null, published, ablation.
"""

import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
from clustering_data import DESIGN, HELD_OUT, clustering_set, further_sets, single_types

from pancan.benchmark.protocol import ARMS, Labelled
from pancan.cluster.fitting import embed, refine
from pancan.cluster.metrics import adjusted_rand, recovery
from pancan.cluster.network.process import start_training_process
from pancan.cluster.procedure import DEFAULT
from pancan.cluster.settings import ClusterSettings
from pancan.core.workers import Workers, start_workers

SEEDS = range(3)
# Changes after the embedding, and changes before it.
LATE = {
    "default": DEFAULT,
    "no grid filter": replace(DEFAULT, grid=False),
    "DESC loss": replace(DEFAULT, loss="desc"),
    "DESC loss, twice the rate": replace(
        DEFAULT, loss="desc", schedule=replace(DEFAULT.schedule, rate=2 * DEFAULT.schedule.rate)
    ),
    "no self-training": replace(DEFAULT, loss=None),
    "no checks": replace(DEFAULT, checked=False),
    "no checks, resolution 0.8": replace(DEFAULT, checked=False, resolution=0.8),
}
EARLY = {
    "plain totals": ("pancan.cluster.features.depth.TIMES_THE_MEAN", 1e6),
    "directions only": ("pancan.cluster.features.sphere.HEIGHT", 0),
}


def cells_by(method: str, data: Labelled, seed: int) -> pd.DataFrame:
    return ARMS["methods", method](data.table, seed).cells


def scores(data: Labelled, cells: pd.DataFrame, prefix: str = "") -> dict[str, float]:
    clusters, subclusters = cells["cluster"].to_numpy(), cells["subcluster"].to_numpy()
    return {
        f"{prefix}ARI": adjusted_rand(data.types, clusters),
        f"{prefix}recovery": recovery(data.types, clusters, subclusters),
    }


def cpu_seconds() -> float:
    """With those of the training process, also once it has ended."""
    own = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in (own, *own.children()))


def accuracy(sets: Iterable[Labelled]) -> Iterator[dict]:
    for data in sets:
        start = cpu_seconds()
        runs = [cells_by("G-DESC-E", data, seed) for seed in SEEDS]
        seconds = (cpu_seconds() - start) / len(runs)
        types = (np.bincount(data.types[data.types >= 0]) >= 10).sum()
        pairs = combinations((run["cluster"].to_numpy() for run in runs), 2)
        yield {
            "set": data.name,
            **pd.DataFrame(scores(data, run) for run in runs).mean(),
            "subclusters a type": np.mean([run["subcluster"].nunique() for run in runs]) / types,
            "seeds agree": np.mean([adjusted_rand(*pair) for pair in pairs]),
            "cpu seconds": seconds,
            **scores(data, cells_by("Leiden", data, 0), "Leiden "),
            **scores(data, cells_by("Harmony + Leiden", data, 0), "Harmony "),
        }


def null(_: Workers) -> Iterator[dict]:
    for data in single_types():
        cells = cells_by("G-DESC-E", data, 0)
        yield {"set": data.name, "cells": len(cells), **cells[["cluster", "subcluster"]].nunique()}


def published(_: Workers) -> Iterator[dict]:
    for data in map(clustering_set, DESIGN):
        runs = {method: cells_by(method, data, 0) for method in ("DESC", "G-DESC-E, as published")}
        yield {"set": data.name, **{method: scores(data, run)["ARI"] for method, run in runs.items()}}


def ablation(workers: Workers) -> Iterator[dict]:
    for data in map(clustering_set, DESIGN):
        source, settings = data.table.source(), ClusterSettings()
        embedded = embed(source, settings, DEFAULT, 0, workers)
        fits = {name: refine(source, embedded, procedure, 0, workers) for name, procedure in LATE.items()}
        bare = embed(source, settings, replace(DEFAULT, autoencoder=False), 0, workers)
        fits["no network"] = refine(source, bare, replace(DEFAULT, loss=None), 0, workers)
        runs = {name: fit.assignment.cells for name, fit in fits.items()}
        for name, change in EARLY.items():
            with patch(*change):
                runs[name] = cells_by("G-DESC-E", data, 0)
        pooled = replace(data.table, batches=np.zeros(len(source)))
        runs["no batch correction"] = cells_by("G-DESC-E", replace(data, table=pooled), 0)
        yield from ({"set": name, **scores(data, run)} for name, run in runs.items())


TASKS = {
    "held-out": lambda _: accuracy(map(clustering_set, HELD_OUT)),
    "design": lambda _: accuracy(map(clustering_set, DESIGN)),
    "further": lambda _: accuracy([clustering_set("rare_jurkat"), *further_sets()]),
    "null": null,
    "published": published,
    "ablation": ablation,
}

if __name__ == "__main__":
    start_training_process()
    with start_workers(1) as pool, warnings.catch_warnings(action="ignore"):
        for task in sys.argv[1:] or TASKS:
            table = pd.DataFrame(TASKS[task](pool)).groupby("set", sort=False).mean()
            if task != "ablation":
                table.loc["mean"] = table.mean()
            print(table.round(3).to_string(), flush=True)
