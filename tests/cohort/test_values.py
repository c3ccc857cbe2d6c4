import anndata
import numpy as np
import pytest
from scipy import sparse

from pancan.cohort.kinds import detect_kind
from pancan.cohort.values import linear_matrix
from pancan.errors import InputError

LOGS = {"log1p": np.log1p, "log2": lambda x: np.log2(x + 1), "log10": lambda x: np.log10(x + 1)}


def scaled_to(counts, total):
    return counts / counts.sum(axis=1, keepdims=True) * total


@pytest.fixture(scope="module")
def counts(kit):
    return kit.counts(60, 2_000, depth=0.7).X.toarray()


@pytest.mark.parametrize("kind", LOGS)
@pytest.mark.parametrize("total", [None, 1e3, 1e4, 1e6])
@pytest.mark.parametrize("genes", [2_000, 200])
def test_a_logarithm_of_any_base_is_undone_once(counts, kind, total, genes):
    linear = (scaled_to(counts, total) if total else counts)[:, :genes]
    logged = LOGS[kind](linear).astype(np.float32)
    assert detect_kind(sparse.csr_array(logged)) == (kind, [])
    np.testing.assert_allclose(linear_matrix(anndata.AnnData(logged)).toarray(), linear, rtol=1e-4)


def test_log_values_rounded_for_a_text_file(counts):
    assert detect_kind(sparse.csr_array(np.log2(1 + scaled_to(counts, 1e4)).round(2)))[0] == "log2"


@pytest.mark.parametrize(("kind", "total"), [("log2", 1e5), ("log2", 1e4), ("log1p", 1e4), ("log1p", 1e6)])
def test_log_tpm_without_its_rarest_genes(kind, total):
    rng = np.random.default_rng(0)
    tpm = scaled_to(rng.lognormal(0, 2, (60, 3_000)) * (rng.random((60, 3_000)) < 0.4), total)
    found, notes = detect_kind(sparse.csr_array(LOGS[kind](tpm[:, :2_600])))
    assert (found, len(notes)) == (kind, 1)


def test_linear_kinds(counts):
    reads = counts * 37 + (counts == 1) * (np.arange(2_000) % 5 == 0) * 0.31
    kinds = [
        detect_kind(sparse.csr_array(x))[0]
        for x in (counts, reads, scaled_to(counts, 1e6), scaled_to(counts, 50))
    ]
    assert kinds == ["counts", "counts", "TPM-like", "TPM-like"]


@pytest.mark.parametrize(
    ("declared", "transform"), [("log", lambda x: x), ("counts", np.log1p), ("log2", np.log1p)]
)
def test_a_declared_kind_that_the_values_contradict(counts, declared, transform):
    with pytest.raises(InputError, match="`values` says"):
        linear_matrix(anndata.AnnData(transform(counts)), values=declared)


def test_a_declared_kind_settles_what_the_values_leave_open():
    logged = np.random.default_rng(0).uniform(0, 3, (20, 30))
    np.testing.assert_allclose(
        linear_matrix(anndata.AnnData(logged), values="log10").toarray(), 10**logged - 1, rtol=1e-4
    )


@pytest.mark.parametrize("place", ["raw", "counts"])
def test_counts_are_used_in_place_of_scaled_values(kit, place):
    source = kit.counts()
    adata = anndata.AnnData(source.to_df() - source.to_df().mean())
    if place == "raw":
        adata.raw = source
        adata = adata[:, 100:10:-1].copy()
    else:
        adata.layers.update(counts=source.X, spliced=source.X * 2)
    np.testing.assert_array_equal(linear_matrix(adata).toarray(), source[:, adata.var_names].X.toarray())
    cohort = kit.integrate({"path": kit.write(adata, "csr.h5ad")})
    np.testing.assert_array_equal(kit.values(cohort), source.to_df())
    assert f"taken from '{place}'" in cohort.datasets.at["d0", "notes"]


@pytest.mark.parametrize(("layer", "x_is_scaled"), [("RNA_counts", False), ("lognorm", True)])
def test_layers_of_other_names(kit, layer, x_is_scaled):
    counts = kit.counts().X.toarray()
    stored = {"RNA_counts": counts, "lognorm": np.log1p(counts)}
    x = counts - 1 if x_is_scaled else np.log1p(scaled_to(counts, 1e4))
    adata = anndata.AnnData(x, layers={"unspliced": counts * 2, layer: stored[layer]})
    np.testing.assert_allclose(linear_matrix(adata).toarray(), counts, rtol=1e-5)


def test_markers_prefer_all_genes_logged_to_a_few_as_counts(kit):
    source = kit.counts()
    adata = source[:, :50].copy()
    adata.raw = anndata.AnnData(np.log1p(source.to_df()))
    np.testing.assert_allclose(kit.values(kit.integrate({"data": adata})), source.to_df(), rtol=1e-5)


@pytest.mark.parametrize(("value", "message"), [(np.nan, "NaN"), (np.inf, "infinite"), (-1, "negative")])
def test_one_bad_value_anywhere_is_refused(kit, value, message):
    adata = kit.counts(700)
    adata.X.data[-1] = value
    with pytest.raises(InputError, match=message):
        linear_matrix(adata)
    with pytest.raises(InputError, match=f"csr.h5ad: .*{message}"):
        kit.integrate({"path": kit.write(adata, "csr.h5ad")})


def test_a_misspelt_layer(kit):
    adata = kit.counts()
    adata.layers["counts"] = adata.X
    with pytest.raises(InputError, match="Did you mean 'counts'"):
        linear_matrix(adata, layer="cuonts")


def test_cells_on_two_scales_in_one_file_are_refused(kit):
    table = kit.counts(40, 1_000).to_df()
    table.iloc[20:] = np.log1p(scaled_to(table.iloc[20:].to_numpy(), 1e4))
    with pytest.raises(InputError, match="20 cells hold counts and 20 seem to hold log values"):
        kit.integrate({"data": anndata.AnnData(table)})


def test_the_callers_matrix_is_not_changed(kit):
    adata = kit.counts()
    adata.X = adata.X.log1p()
    before = adata.X.copy()
    linear_matrix(adata).data[:] = 0
    kit.integrate({"data": adata})
    assert (before != adata.X).nnz == 0
