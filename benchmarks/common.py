"""What the marker benchmarks share: the real data, and the stages up to the profiles."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import anndata
import pandas as pd
from scipy import sparse

from pancan.annotate.stage import annotate
from pancan.cluster.stage import cluster_cohort
from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.manifest import Manifest
from pancan.cohort.stage import integrate
from pancan.core.normalising import log_normalise
from pancan.core.workers import start_workers
from pancan.markers.evidence import weigh_evidence
from pancan.markers.lists import GeneLists
from pancan.markers.profiles import summarise
from pancan.markers.selection import select_markers
from pancan.settings import Settings

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
COHORT = DATA / "tumours" / "cohort.yaml"
SETTINGS = Settings()


@contextmanager
def integrated(manifest: Manifest) -> Iterator:
    with TemporaryDirectory() as folder, start_workers() as workers:
        yield integrate(
            manifest, fingerprint(manifest, workers), SETTINGS.qc, workers=workers, folder=Path(folder)
        )


def annotated(cohort) -> tuple:
    """The cohort's clustering and annotation."""
    with TemporaryDirectory() as folder, start_workers() as workers:
        clustering = cluster_cohort(cohort, SETTINGS.cluster, seed=0, workers=workers, folder=Path(folder))
        return clustering, annotate(cohort, clustering, seed=0, workers=workers)


def markers_of(cohort, clustering, annotation):
    with start_workers() as workers:
        profiles = summarise(cohort, clustering, annotation, workers=workers)
        evidence = weigh_evidence(cohort, annotation, profiles, SETTINGS.markers, seed=0, workers=workers)
    return select_markers(evidence, GeneLists.load(SETTINGS.filters), SETTINGS.markers)


def as_anndata(cohort, dataset: str, transform=log_normalise) -> anndata.AnnData:
    """One dataset's cells and measured genes, for the baselines."""
    panels = cohort.datasets.index[cohort.datasets["entry"] == dataset]
    measured = cohort.measured[cohort.datasets.index.isin(panels)].all(axis=0)
    matrix = sparse.vstack([transform(shard.values()) for shard in cohort.shards if shard.dataset in panels])
    obs = cohort.cells[cohort.cells["dataset"].isin(panels)].rename(index=str)
    return anndata.AnnData(
        sparse.csr_matrix(matrix[:, measured]), obs, pd.DataFrame(index=pd.Index(cohort.genes)[measured])
    )
