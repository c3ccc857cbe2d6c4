import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier

from pancan.cluster.api import ClusterSettings, assign, cluster, load_model, save_model
from pancan.errors import InputError


def test_types_are_recovered_across_batches_and_numbered_by_size(tissue, clustered):
    assert adjusted_rand_score(tissue.obs["type"], clustered.cells["cluster"]) > 0.99
    assert clustered.cells["cluster"].value_counts().index.tolist() == [0, 1, 2, 3, 4]
    assert clustered.cells.index.equals(tissue.obs_names) and clustered.measures["converged"]
    assert list(tissue.obs) == ["type", "batch"]


def test_clusters_are_the_nearest_centroids_of_the_trained_embedding(clustered):
    distances = np.linalg.norm(clustered.embedding[:, None] - clustered.model.centroids, axis=2)
    assert (clustered.model.numbers[distances.argmin(axis=1)] == clustered.cells["cluster"]).all()


def test_the_map_keeps_the_types_apart(tissue, clustered):
    position = clustered.cells[["x", "y"]].to_numpy()
    types = tissue.obs["type"].to_numpy()
    assert KNeighborsClassifier().fit(position[::2], types[::2]).score(position[1::2], types[1::2]) > 0.99


def test_the_thread_count_changes_nothing(tissue, clustered):
    again = cluster(tissue, batch_key="Batch ", threads=1)
    pd.testing.assert_frame_equal(again.cells, clustered.cells, check_exact=True)


@pytest.mark.parametrize(
    ("method", "recipe"),
    [("desc", "default"), ("leiden", "default"), ("gdesce", "paper"), ("leiden", "paper")],
)
def test_every_method_finds_the_types_and_can_be_saved(simulate, tmp_path, method, recipe):
    cells = simulate([[60, 60, 60], [60, 60, 60]], genes=200)
    result = cluster(cells, ClusterSettings(method=method, recipe=recipe), batch_key="batch")
    assert adjusted_rand_score(cells.obs["type"], result.cells["cluster"]) > 0.95
    assert ("grid filter" in result.measures["description"]) == (method == "gdesce")
    parts = result.cells.groupby("subcluster")["cluster"].agg(["min", "max", "size"])
    assert parts.index.tolist() == list(range(len(parts))) and parts["min"].equals(parts["max"])
    assert parts.equals(parts.sort_values(["min", "size"], ascending=[True, False]))
    save_model(result.model, tmp_path)
    pd.testing.assert_frame_equal(
        assign(cells, load_model(tmp_path), batch_key="batch").cells, result.cells.assign(novel=False)
    )


def test_a_model_assigns_a_new_batch_with_genes_shuffled_and_some_missing(simulate, tissue, clustered):
    new = simulate([[0] * 5, [0] * 5, [50, 20, 80, 30, 30]], seed=1)
    new = new[:, np.random.default_rng(0).permutation(400)[:320]].copy()
    cluster_of_type = clustered.cells["cluster"].groupby(tissue.obs["type"]).median()
    assigned = assign(new, clustered.model).cells["cluster"].to_numpy()
    assert (assigned == cluster_of_type[new.obs["type"]]).mean() > 0.98


def test_a_model_refuses_other_genes(tissue, clustered):
    with pytest.raises(InputError, match="only 150 of the model's 400 genes"):
        assign(tissue[:, :150].copy(), clustered.model)


def test_damaged_weights_are_refused(clustered, tmp_path):
    save_model(clustered.model, tmp_path)
    (tmp_path / "weights.npz").write_bytes((tmp_path / "weights.npz").read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path)


def test_a_resolution_replaces_the_choice_from_the_data(tissue):
    fine = cluster(tissue, ClusterSettings(method="leiden", resolution=4), batch_key="batch")
    assert fine.measures["clusters"] > 10


def test_empty_cells_constant_genes_and_a_batch_of_one_give_finite_results(tissue):
    awkward = tissue[::3].copy()
    counts = awkward.X.toarray()
    counts[:, 0], counts[[0, 7]] = 5, 0
    awkward.X = sparse.csr_matrix(counts)
    awkward.obs["batch"] = ["empty", "alone", None, *awkward.obs["batch"][3:]]
    result = cluster(awkward, batch_key="batch")
    assert np.isfinite(result.cells.to_numpy(float)).all() and np.isfinite(result.embedding).all()
    assert result.cells["outlier"].iloc[[0, 7]].all()
    assert adjusted_rand_score(awkward.obs["type"], result.cells["cluster"]) > 0.9


@pytest.mark.parametrize(
    "rows", [np.arange(3), np.zeros(40, int), np.arange(200)], ids=["three", "copies", "one type"]
)
def test_cells_of_one_kind_are_one_cluster(tissue, rows):
    cells = anndata.AnnData(tissue.X[rows])
    result = cluster(cells)
    assert result.measures["clusters"] == 1 and np.isfinite(result.cells.to_numpy(float)).all()


def test_bad_batches_are_named(tissue):
    with pytest.raises(InputError, match="Did you mean 'batch'"):
        cluster(tissue, batch_key="btach")
    numbered = tissue.copy()
    numbered.obs["id"] = range(tissue.n_obs)
    with pytest.raises(InputError, match="'id' has 820 values"):
        cluster(numbered, batch_key="id")


@pytest.mark.parametrize(
    ("name", "least"), [("lupus_ifnb", 0.7), ("rna_mixtures", 0.8), ("dendritic", 0.8), ("pan_cancer", 0.6)]
)
def test_real_sets(shared_data, name, least):
    adata = anndata.read_h5ad(shared_data / "clustering" / f"{name}.h5ad")
    clusters = cluster(adata, batch_key="batch").cells["cluster"]
    assert adjusted_rand_score(adata.obs["cell_type"], clusters) > least
    table = pd.crosstab(adata.obs["cell_type"], clusters)
    unshared = table[table.index.str.contains("epithelial|CD141|CD1C")]
    assert unshared.idxmax(axis=1).is_unique


@pytest.mark.parametrize(("cells", "most_subclusters"), [(60, 1), (1000, 5)])
def test_real_cells_of_one_type_are_one_cluster(shared_data, cells, most_subclusters):
    adata = anndata.read_h5ad(shared_data / "clustering" / "sorted_pbmc.h5ad")
    one_type = adata[adata.obs["cell_type"] == "CD56+ NK"][:cells].copy()
    found = cluster(one_type).cells
    assert found["subcluster"].nunique() <= most_subclusters
    # The CD56-bright NK cells, which have GZMK, are a cluster of their own for about half the seeds.
    apart, has_gzmk = (found["cluster"] > 0).to_numpy(), one_type[:, "GZMK"].X.toarray().ravel() > 0
    assert apart.mean() < 0.1 and (apart & has_gzmk).sum() >= apart.sum() / 2 and has_gzmk.mean() < 0.2


def test_the_rare_jurkat_cells_form_a_cluster(shared_data):
    adata = anndata.read_h5ad(shared_data / "clustering" / "rare_jurkat.h5ad")
    table = pd.crosstab(adata.obs["cell_type"], cluster(adata).cells["cluster"])
    assert (2 * table.loc["Jurkat"] / (40 + table.sum())).max() >= 0.9


@pytest.mark.parametrize("tidy", [True, False])
def test_the_callers_arrays_are_never_written_to(tissue, clustered, tidy):
    cells = tissue.copy()
    if not tidy:
        cells.X.data[::50] = 0
    for array in (cells.X.data, cells.X.indices, cells.X.indptr):
        array.flags.writeable = False
    found = cluster(cells, batch_key="batch")
    assert found.measures["clusters"] == clustered.measures["clusters"]
    assert not assign(cells, found.model, batch_key="batch").cells["novel"].any()
