import pytest

from pancan.annotate.stage import annotate
from pancan.cluster.stage import cluster_cohort
from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.manifest import read_manifest
from pancan.cohort.stage import integrate
from pancan.core.workers import start_workers
from pancan.settings import Settings


@pytest.fixture(scope="session")
def annotated(tmp_path_factory):
    """Runs a manifest's text up to the annotation; gives the cells, with all their columns, and that."""

    def run(text):
        folder, settings = tmp_path_factory.mktemp("annotated"), Settings()
        (folder / "manifest.yaml").write_text(text, encoding="utf-8")
        manifest = read_manifest(folder / "manifest.yaml")
        with start_workers(1) as workers:
            inputs = fingerprint(manifest, workers)
            cohort = integrate(manifest, inputs, settings.qc, workers=workers, folder=folder)
            clustering = cluster_cohort(cohort, settings.cluster, seed=0, workers=workers, folder=folder)
            annotation = annotate(cohort, clustering, seed=0, workers=workers)
        return cohort.cells.join(annotation.cells), annotation

    return run
