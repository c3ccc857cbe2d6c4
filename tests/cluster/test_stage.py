import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pancan.cluster.features.sketch import draw_sketch
from pancan.cluster.result import Clustering
from pancan.cluster.saving import load_model
from pancan.cluster.settings import ClusterSettings
from pancan.cluster.stage import cluster_cohort, cohort_source
from pancan.cohort.result import Cohort
from pancan.cohort.shards import PackedCells, write_shard
from pancan.core.workers import start_workers
from pancan.runs.records import load_record, save_record

SETTINGS = ClusterSettings(training_cells=2000)


@pytest.fixture(scope="module")
def cohort(simulate, tmp_path_factory):
    """Type 3 is 0.2% of the cells. The last dataset is tiny, and lacks a tenth of the genes."""
    adata = simulate([[3000, 1500, 490, 10]] * 4 + [[10, 10, 10, 0]], genes=200, batch_effect=0.2)
    measured = np.ones((5, 200), bool)
    measured[4, :20] = False
    folder = tmp_path_factory.mktemp("cohort")
    (folder / "shards").mkdir()
    names = adata.obs["batch"]
    for name, panel in zip(names.unique(), measured, strict=True):
        write_shard(
            [PackedCells.of(sparse.csr_array(adata[names == name].X.toarray() * panel))],
            folder / "shards" / name,
        )
    cells = pd.DataFrame(
        {"dataset": names, "batch": names, "cell_type": adata.obs["type"].where(names != "b1")}
    )
    placement = pd.DataFrame({"shard": names, "row": names.groupby(names).cumcount()})
    datasets = pd.DataFrame(index=names.unique())
    return Cohort(
        folder, "test", list(adata.var_names), measured, datasets, cells.astype("category"), placement
    )


@pytest.fixture(scope="module")
def clustering(cohort, tmp_path_factory):
    with start_workers(2) as workers:
        return cluster_cohort(
            cohort, SETTINGS, seed=0, workers=workers, folder=tmp_path_factory.mktemp("stage")
        )


def test_the_sketch_is_bounded_and_keeps_a_tiny_dataset_whole(cohort, workers):
    sketch = draw_sketch(cohort_source(cohort), 2000, 200, 0, workers)
    assert sum(map(len, sketch)) == 2000 and len(sketch[-1]) == 30


def test_a_rare_type_that_a_plain_sample_would_miss_gets_its_own_cluster(cohort, clustering):
    rare = (cohort.cells["cell_type"] == 3).to_numpy()
    assert clustering.cells["cluster"][rare].value_counts().to_dict() == {3: 30}
    assert clustering.clusters["cells"].tolist() == pytest.approx([12010, 6010, 1970, 40], abs=5)


def test_agreement_is_given_for_each_labelled_dataset(clustering):
    assert clustering.measures["ari"] == pytest.approx({"b0": 1, "b2": 1, "b3": 1, "b4": 1}, abs=0.01)


def test_training_is_recorded_and_ends_at_the_published_stop(clustering):
    history = clustering.history
    assert history["phase"].unique().tolist() == ["autoencoder", "warm start", "self-training"]
    assert history["changed"].iloc[-1] < 0.005 and history["step"].is_monotonic_increasing
    losses = history.loc[history["phase"] == "autoencoder", "loss"]
    assert losses.iloc[-1] < losses.iloc[0] / 2


def test_the_result_and_the_model_are_saved(cohort, clustering):
    save_record(clustering, clustering.folder)
    assert load_record(Clustering, clustering.folder).measures == clustering.measures
    assert load_model(clustering.folder / "model").genes == cohort.genes
    assert len(clustering.grid_points) == 2000 and clustering.embedding.shape == (20030, 51)
