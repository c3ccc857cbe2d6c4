"""cells.h5ad, under the calls that an analyst makes first."""

from dataclasses import replace

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from matplotlib import pyplot

import pancan
from pancan.cohort.sections import image_table
from pancan.core.workers import start_workers
from pancan.readers.spatial.images import image_from_array
from pancan.report.cells_file import chosen_genes, write_cells_file


@pytest.fixture
def saved(small_run):
    yield sc.read_h5ad(small_run / "cells.h5ad")
    pyplot.close("all")


def rewritten(results, path):
    with start_workers(1) as workers:
        write_cells_file(
            results, results.cells.drop(columns=["x", "y"]), chosen_genes(results), path, workers
        )
    return path


def test_scanpy_ranks_a_lineages_own_genes_first(saved):
    sc.tl.rank_genes_groups(saved, "lineage", method="wilcoxon")
    assert {"CD3D", "CD3E"} <= set(sc.get.rank_genes_groups_df(saved, "T/NK")["names"].head(20))
    assert saved[::2, ::3].X.sum() > 0


def test_scanpy_draws_the_map(saved):
    for axes in sc.pl.umap(saved, color=["cluster", "malignant", "CD3D"], show=False):
        drawn = np.sort(axes.collections[0].get_offsets(), axis=0)
        np.testing.assert_allclose(drawn, np.sort(saved.obsm["X_map"], axis=0))


def test_scanpy_draws_the_lineages_markers(saved):
    markers = saved.var.groupby("lineage_marker", observed=True).groups
    plot = sc.pl.dotplot(saved, {name: list(markers[name]) for name in markers}, "lineage", return_fig=True)
    plot.make_figure()
    assert plot.dot_size_df["CD3D"].idxmax() == "T/NK"


def test_cells_keep_their_ids_and_clusters_their_best_genes(saved, small_run):
    assert saved.obs_names.is_unique
    assert saved.obs_names[0] == f"{saved.obs['cell'].iloc[0]}-{saved.obs['dataset'].iloc[0]}"
    clusters = saved.obs["cluster"].cat.categories
    assert list(clusters) == [str(number) for number in range(len(clusters))]
    results = pancan.load_results(small_run)
    markers = results.profiles.clusters.markers
    best = markers[markers["cluster"].isin(clusters) & (markers["rank"] == 1)].drop_duplicates("gene")
    assert saved.var["cluster_marker"][best["gene"]].tolist() == best["cluster"].tolist() != []
    assert saved.var["reported"][results.markers.reported["gene"]].all()
    np.testing.assert_array_equal(saved.X.toarray(), results.expression(saved.var_names))


@pytest.mark.skipif(
    pd.__version__ >= "3", reason="anndata saves the text type of pandas 3 in another encoding"
)
def test_anndata_would_have_written_the_same_elements(saved, small_run, tmp_path):
    def described(path):
        found = {}
        with h5py.File(path) as file:
            file.visititems(
                lambda name, node: found.update(
                    {
                        name: (
                            getattr(node, "dtype", None),
                            {key: str(value) for key, value in node.attrs.items()},
                        )
                    }
                )
            )
            return found, dict(file.attrs)

    saved.write_h5ad(tmp_path / "again.h5ad", convert_strings_to_categoricals=False)
    assert described(small_run / "cells.h5ad") == described(tmp_path / "again.h5ad")


def test_very_many_values_widen_both_index_arrays(saved, small_run, tmp_path, monkeypatch):
    monkeypatch.setattr("pancan.report.cells_file.NARROW_INDEX_LIMIT", 1000)
    path = rewritten(pancan.load_results(small_run), tmp_path / "wide.h5ad")
    with h5py.File(path) as file:
        assert file["X/indices"].dtype == file["X/indptr"].dtype == np.int64
    assert (anndata.read_h5ad(path).X != saved.X).nnz == 0


@pytest.mark.filterwarnings("ignore:.*squidpy:FutureWarning")
def test_scanpy_draws_a_section_on_its_picture(small_run, tmp_path):
    results = pancan.load_results(small_run)
    cells, number = results.cohort.cells, np.arange(len(results.cells))
    on_section = cells["patient"] == "breast 1"
    cells = cells.assign(
        section=pd.Series("slide 1/2", cells.index, "category").where(on_section),
        spatial_x=np.where(on_section, 100.0 * (number % 10), np.nan),
        spatial_y=np.where(on_section, 100.0 * (number // 10 % 20), np.nan),
    )
    images = image_table([image_from_array(np.ones((200, 100, 3)), 0.1, "slide 1/2")])
    results = replace(results, cohort=replace(results.cohort, cells=cells, images=images))
    saved = sc.read_h5ad(rewritten(results, tmp_path / "spots.h5ad"))
    (axes,) = sc.pl.spatial(saved[saved.obs["section"] == "slide 1/2"].copy(), color="malignant", show=False)
    assert axes.images[0].get_array().shape == (200, 100, 3)
    assert saved.uns["spatial"]["slide 1_2"]["scalefactors"]["spot_diameter_fullres"] == pytest.approx(65)
    pyplot.close("all")
