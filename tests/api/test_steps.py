import gc

import numpy as np
import pandas as pd
import pytest

import pancan
from pancan import InputError


def answer_to(question, results):
    genes = results.questions.genes
    return genes[genes["question"] == question].reset_index(drop=True)


def assert_same_answer(found, saved):
    columns = ["scope", "rank", "gene", "fate", "log2fc", "p", "fdr", "case_patients", "tier"]
    assert len(found) > 1000
    pd.testing.assert_frame_equal(found[columns], saved[columns], check_dtype=False, check_exact=True)


def test_annotating_alone_gives_a_whole_runs_cells(annotated, whole_run):
    results = pancan.load_results(whole_run)
    pd.testing.assert_frame_equal(annotated.cells, results.cells)
    pd.testing.assert_frame_equal(annotated.annotation.copy_number, results.annotation.copy_number)


def test_the_calls_are_those_simulated(annotated, adata):
    truth = adata.obs["cell_type"][annotated.cells["cell"]].to_numpy() == "malignant"
    called = (annotated.cells["malignant"] == "malignant").to_numpy()
    assert truth[called].mean() > 0.95
    assert called[truth].mean() > 0.8


def test_a_contrast_of_an_anndata_is_a_whole_runs_and_changes_nothing(adata, design, whole_run):
    before = adata.copy()
    answers = pancan.compare_cells(adata, group_column="response", case="yes", cancer="breast", **design)
    assert_same_answer(answers.genes, answer_to("response", pancan.load_results(whole_run)))
    pd.testing.assert_frame_equal(adata.obs, before.obs)
    assert (adata.X != before.X).nnz == 0
    assert list(adata.obsm) == []


def test_markers_are_a_whole_runs_and_the_planted_genes(annotated, adata, whole_run):
    found, saved = pancan.find_markers(annotated), pancan.load_results(whole_run).markers
    for table in ("reported", "evidence"):
        columns = ["scope", "gene", "fate", "log2fc", "p", "fdr", "score", "tier", "stability"]
        pd.testing.assert_frame_equal(
            *(getattr(each, table)[columns].reset_index(drop=True) for each in (found, saved)),
            check_dtype=False,
            check_exact=True,
        )
    best = found.reported.query("fate == 'candidate'").groupby("scope").head(5)
    assert len(best) == 15
    assert best["gene"].isin(adata.uns["planted"].query("kind == 'marker'")["gene"]).all()


def test_a_populations_contrast_is_a_whole_runs(annotated, whole_run):
    answers = pancan.compare_cells(annotated, population="myeloid")
    assert_same_answer(answers.genes, answer_to("myeloid", pancan.load_results(whole_run)))
    assert len(repr(answers)) < 2500


@pytest.mark.parametrize("as_index", [False, True])
def test_a_clinical_table_may_be_in_memory(annotated, adata, whole_run, as_index):
    table = adata.obs[["patient", "response"]].drop_duplicates().rename(columns={"response": "benefit"})
    table = table.set_index("patient").rename_axis(None) if as_index else table.reset_index(drop=True)
    answers = pancan.compare_cells(
        annotated, group_column="benefit", case="yes", cancer="breast", clinical=table
    )
    assert_same_answer(answers.genes, answer_to("response", pancan.load_results(whole_run)))


def test_a_misspelt_group_is_refused_before_training_and_leaves_no_files(
    adata, design, monkeypatch, tmp_path
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(
        "pancan.cluster.stage.cluster_cohort", lambda *_, **__: pytest.fail("it began to train")
    )
    with pytest.raises(InputError, match="Did you mean 'response'"):
        pancan.compare_cells(adata, group_column="responce", case="yes", **design)
    assert not list(tmp_path.glob("pancan-*"))


def test_the_cells_files_go_with_the_result(adata):
    one = adata[(adata.obs["patient"] == "breast 1") & (adata.obs["tissue"] == "tumour")]
    cells = pancan.annotate_cells(one, cancer="breast", settings={"cluster": {"method": "leiden"}})
    folder = cells.cohort.folder.parent
    assert folder.is_dir()
    del cells
    gc.collect()
    assert not folder.exists()


def test_expression_is_the_input_normalised_under_any_name(annotated, adata):
    counts = adata[annotated.cells["cell"].tolist()]
    expected = np.log1p(1e4 * counts[:, ["ERBB2", "PTPRC"]].X.toarray() / np.asarray(counts.X.sum(axis=1)))
    found = annotated.expression(["her2", "ENSG00000081237", "ERBB2"])
    assert list(found) == ["ERBB2", "PTPRC"]
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    normal = annotated.cells["tissue"] == "normal"
    pd.testing.assert_frame_equal(annotated.expression("CD45", where=normal), found.loc[normal, ["PTPRC"]])


@pytest.mark.parametrize(
    ("genes", "message"),
    [
        ("ERBB22", "Did you mean 'ERBB2'"),
        (["ERBB2", None], "item 2"),
        ("OR4F5", "No dataset measured OR4F5"),
        ([], "empty"),
    ],
)
def test_expression_refuses_what_it_cannot_read(annotated, genes, message):
    with pytest.raises(InputError, match=message):
        annotated.expression(genes)


def test_expression_refuses_a_mask_of_other_cells_and_more_than_fits(annotated, adata, monkeypatch):
    with pytest.raises(InputError, match="for each of the"):
        annotated.expression("ERBB2", where=adata.obs["tissue"] == "normal")
    monkeypatch.setattr("pancan.runs.annotated.available_memory", lambda: 1000)
    with pytest.raises(InputError, match="more than is free"):
        annotated.expression("ERBB2")


def test_results_go_back_onto_cells_in_any_order(annotated, adata):
    own = adata[np.random.default_rng(0).permutation(adata.n_obs)].copy()
    own.obs["cluster"] = "mine"
    annotated.add_to(own)
    expected = annotated.cells.set_index("cell")
    kept, failed = own[expected.index.tolist()], own[adata.obs_names[:10]]
    for name in ("cluster", "subcluster", "lineage", "malignant", "doublet"):
        assert kept.obs[f"pancan_{name}"].astype(str).tolist() == expected[name].astype(str).tolist()
    np.testing.assert_array_equal(kept.obsm["X_pancan_map"], expected[["x", "y"]])
    np.testing.assert_array_equal(kept.obsm["X_pancan_latent"], annotated.clustering.embedding)
    assert kept.obs["pancan_kept"].all()
    assert not failed.obs[["pancan_kept", "pancan_doublet"]].any(axis=None)
    assert failed.obs[["pancan_cluster", "pancan_malignant", "pancan_cnv_score"]].isna().all(axis=None)
    assert np.isnan(failed.obsm["X_pancan_map"]).all()
    assert set(own.obs["cluster"]) == {"mine"}


def test_scanpy_draws_and_saves_what_was_added(annotated, adata, tmp_path):
    import scanpy as sc
    from matplotlib import pyplot

    own = adata.copy()
    del own.obs["clones"]
    annotated.add_to(own)
    for column in ("pancan_cluster_name", "pancan_doublet", "pancan_cnv_score"):
        axes = sc.pl.embedding(own, "pancan_map", color=column, show=False)
        assert len(axes.collections[0].get_offsets()) == own.n_obs
    pyplot.close("all")
    own.write_h5ad(tmp_path / "own.h5ad")
    assert sc.read_h5ad(tmp_path / "own.h5ad").obs["pancan_lineage"].equals(own.obs["pancan_lineage"])


def test_results_show_a_short_summary(demo_run, annotated):
    results = pancan.load_results(demo_run)
    assert len(repr(results)) < 800
    best = results.markers.reported.query("scope == 'pan-cancer' and fate == 'candidate'")["gene"].iloc[0]
    for fact in ("simulated", f"cells: {len(results.cells):,}", "patients: 20", f"pan-cancer: {best}"):
        assert fact in repr(results)
    assert repr(annotated).startswith("AnnotatedCells (simulated data)")
