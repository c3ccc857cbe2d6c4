"""What clustering's own routines gain over a library's. Usage: [map | components | batches]...

Times are CPU seconds, and include the library's import and compilation, as a run would.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import pandas as pd
from clustering import cells_by, scores
from clustering_data import DESIGN, clustering_set
from common import COHORT, integrated
from scipy.sparse.linalg import svds

from pancan.cluster.features import components
from pancan.cluster.features.correction import fit_correction
from pancan.cluster.features.sketch import draw_sketch
from pancan.cluster.fitting import NEIGHBOURS, fit
from pancan.cluster.graph.layout import draw_map
from pancan.cluster.graph.neighbours import nearest, neighbour_graph
from pancan.cluster.procedure import DEFAULT
from pancan.cluster.settings import ClusterSettings
from pancan.cluster.stage import cohort_source
from pancan.cohort.manifest import read_manifest
from pancan.core.workers import Workers, start_workers


def timed(routines: dict[str, Callable], judge: Callable) -> Iterator[dict]:
    for name, routine in routines.items():
        start = time.process_time()
        result = routine()
        yield {"routine": name, "seconds": time.process_time() - start, **judge(result)}


def maps(workers: Workers) -> Iterator[dict]:
    with integrated(read_manifest(COHORT)) as cohort:
        cells = fit(
            cohort_source(cohort), ClusterSettings(), DEFAULT, seed=0, workers=workers
        ).model.landmarks
    neighbours = nearest(cells.embedding, 1 + NEIGHBOURS)

    def umap_learn() -> np.ndarray:
        from umap import UMAP

        distances = np.linalg.norm(cells.embedding[neighbours] - cells.embedding[:, None], axis=2)
        known = (neighbours, distances, None)
        return UMAP(1 + NEIGHBOURS, precomputed_knn=known, random_state=0).fit_transform(cells.embedding)

    def igraph_umap() -> np.ndarray:
        from igraph import Graph

        graph = Graph(np.column_stack(neighbour_graph(neighbours).nonzero()).tolist()).simplify()
        return np.array(graph.layout_umap(epochs=200).coords, np.float32)

    def judge(position: np.ndarray) -> dict:
        on_map = nearest(position, 101, position)
        return {
            "neighbours among the 100 nearest": (neighbours[:, 1:, None] == on_map[:, None])
            .any(axis=2)
            .mean(),
            "nearest in the same cluster": (
                cells.community[on_map[:, 1:11]] == cells.community[:, None]
            ).mean(),
        }

    routines = {
        "pancan": lambda: draw_map(cells.embedding, neighbours, cells.community, 0),
        "umap-learn": umap_learn,
        "igraph": igraph_umap,
    }
    return timed(routines, judge)


def principal_components(workers: Workers) -> Iterator[dict]:
    """Of the training cells, and of a pilot sample as larger cohorts need."""
    with integrated(read_manifest(COHORT)) as cohort:
        for name, cells, reduction in (
            ("training", 20_000, components.FULL),
            ("pilot", 10_000, components.PILOT),
        ):
            sample = draw_sketch(cohort_source(cohort), cells, 2000, 0, workers)
            with patch.object(components, "principal_axes", wraps=components.principal_axes) as called:
                components.fit_components(sample, 2000, 0, workers, reduction=reduction)
            yield from ({"sample": name} | row for row in _axes_by_each(*called.call_args.args))


def _axes_by_each(centred, count: int, seed: int, iterations: int) -> Iterator[dict]:
    dense = centred @ np.eye(centred.shape[1], dtype=np.float32)  # scikit-learn takes no operator

    def scikit_learn() -> np.ndarray:
        from sklearn.utils.extmath import randomized_svd

        return randomized_svd(dense, count, n_iter=iterations, random_state=seed)[2].T

    routines = {
        "pancan": lambda: components.principal_axes(centred, count, seed, iterations),
        "scipy, ARPACK": lambda: svds(centred, count, rng=seed)[2].T,
        "scipy, PROPACK": lambda: svds(centred, count, rng=seed, solver="propack")[2].T,
        "scikit-learn": scikit_learn,
    }
    return timed(routines, lambda axes: {"variance kept": ((dense @ axes) ** 2).sum() / len(dense)})


@dataclass(frozen=True)
class Harmonised:
    """Harmony cannot correct further cells, so this serves only where all cells are trained on."""

    before: np.ndarray
    after: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, batches: np.ndarray, _: int, seed: int) -> "Harmonised":
        from harmonypy import run_harmony

        options = {"nclust": min(len(points) // 30, 100), "random_state": seed, "ncores": 1, "verbose": False}
        return cls(
            points, run_harmony(points, {"batch": batches}, "batch", **options).Z_corr.astype(np.float32)
        )

    def apply(self, points: np.ndarray, _: np.ndarray) -> np.ndarray:
        return self.after[nearest(self.before, 1, points)[:, 0]]


def batch_corrections(_: Workers) -> Iterator[dict]:
    for data in map(clustering_set, DESIGN):
        if len(set(data.table.batches)) > 1:
            for name, routine in {"pancan": fit_correction, "harmonypy": Harmonised.fit}.items():
                with patch("pancan.cluster.fitting.fit_correction", routine):
                    yield {"routine": name, "set": data.name, **scores(data, cells_by("G-DESC-E", data, 0))}


TASKS = {"map": maps, "components": principal_components, "batches": batch_corrections}

if __name__ == "__main__":
    with start_workers(1) as pool, warnings.catch_warnings(action="ignore"):
        for task in sys.argv[1:] or TASKS:
            table = pd.DataFrame(TASKS[task](pool))
            if "set" in table:
                table = table.pivot(index="set", columns="routine")
                table.loc["mean"] = table.mean()
            print(table.round(3).to_string(), flush=True)
