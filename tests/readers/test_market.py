import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from pancan.cohort.loading import read_anndata
from pancan.errors import InputError


def assert_same(found, expected):
    assert (list(found.obs_names), list(found.var_names)) == (
        list(expected.obs_names),
        list(expected.var_names),
    )
    np.testing.assert_array_equal(found.to_df(), expected.to_df())


@pytest.mark.parametrize(
    ("features", "columns", "zipped"),
    [("genes", 1, ()), ("genes", 2, (0,)), ("features", 2, (1,)), ("features", 3, (0, 1, 2))],
)
def test_triplets_of_any_naming_width_and_compression(kit, tmp_path, features, columns, zipped):
    adata = kit.counts()
    assert_same(
        read_anndata(kit.triplet(adata, tmp_path, features=features, columns=columns, zipped=zipped)), adata
    )


@pytest.mark.parametrize("genes", [30, 31, 300])
def test_parse_has_cells_in_rows_even_when_square(kit, tmp_path, genes):
    adata = kit.counts(30, genes)
    mmwrite(tmp_path / "count_matrix.mtx", adata.X)
    pd.DataFrame(
        {"gene_id": [f"ENSG{number:011}" for number in range(genes)], "gene_name": adata.var_names}
    ).to_csv(tmp_path / "all_genes.csv", index=False)
    pd.DataFrame({"bc_wells": adata.obs_names, "sample": "s1"}).to_csv(
        tmp_path / "cell_metadata.csv", index=False
    )
    found = read_anndata(tmp_path)
    assert_same(found, adata)
    assert set(found.obs["sample"]) == {"s1"}


def test_3ca_folder_brings_its_annotations(kit, tmp_path):
    adata = kit.counts()
    mmwrite(tmp_path / "Exp_data_UMIcounts.mtx", adata.X.T)
    (tmp_path / "Genes.txt").write_text("".join(f'"{name}"\n' for name in adata.var_names))
    cells = pd.DataFrame({"sample": 1, "cell_name": adata.obs_names, "patient": ["A", "B"] * 15})
    cells.to_csv(tmp_path / "Cells.csv", index=False)
    assert_same(read_anndata(tmp_path), adata)
    cohort = kit.integrate({"path": tmp_path, "patient_column": "patient"})
    assert list(cohort.cells["patient"]) == ["A", "B"] * 15


def test_lists_as_r_writes_them(kit, tmp_path):
    adata = kit.counts()
    kit.triplet(adata, tmp_path)
    (tmp_path / "features.tsv").write_text(
        '"x"\n' + "".join(f'"{n}" "{name}"\n' for n, name in enumerate(adata.var_names))
    )
    (tmp_path / "barcodes.tsv").write_text(
        '"","x"\n' + "".join(f'"{n}","{name}"\n' for n, name in enumerate(adata.obs_names))
    )
    assert_same(read_anndata(tmp_path), adata)


def test_several_samples_may_share_one_feature_list(kit, tmp_path):
    samples = {"GSM1_P1": kit.counts(20, seed=1), "GSM2_P10": kit.counts(25, seed=2)}
    for name, adata in samples.items():
        kit.triplet(adata, tmp_path, f"{name}_")
        (tmp_path / f"{name}_features.tsv").replace(tmp_path / "GSE9_features.tsv")
    with pytest.raises(InputError, match=r"holds 2 matrices.*GSM1_P1_matrix.mtx and GSM2_P10_matrix.mtx"):
        read_anndata(tmp_path)
    assert_same(read_anndata(tmp_path, member="P1"), samples["GSM1_P1"])
    assert_same(read_anndata(tmp_path / "GSM2_P10"), samples["GSM2_P10"])
    with pytest.raises(InputError, match="no such file"):
        read_anndata(tmp_path / "GSM2_P1")


def test_a_sample_never_borrows_the_barcodes_of_another(kit, tmp_path):
    for name in ("a_", "b_"):
        kit.triplet(kit.counts(), tmp_path, name)
    (tmp_path / "b_barcodes.tsv").unlink()
    with pytest.raises(
        InputError, match=r"Sought: .*barcodes or cells.*Found: a_barcodes.tsv, a_features.tsv"
    ):
        read_anndata(tmp_path / "b_matrix.mtx")


def test_the_filtered_matrix_of_a_run_is_chosen(kit, tmp_path):
    kit.triplet(kit.counts(50), tmp_path / "outs/raw_feature_bc_matrix")
    kit.triplet(kit.counts(20), tmp_path / "outs/filtered_feature_bc_matrix")
    kit.write(kit.counts(20), "tenx.h5").rename(tmp_path / "outs/filtered_feature_bc_matrix.h5")
    (tmp_path / "outs/metrics_summary.csv").write_text("Cells,Reads\n20,100\n")
    assert read_anndata(tmp_path).n_obs == 20


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("matrix.mtx", lambda lines: lines[:-3], "may be cut short"),
        ("matrix.mtx", lambda lines: [*lines[:-1], "9999 1 1"], "damaged"),
        ("matrix.mtx", lambda lines: [lines[0], "300 999999999999 5"], "the limits are"),
        ("matrix.mtx", lambda lines: [lines[0], "300 30 999999999999"], "cannot hold"),
        ("barcodes.tsv", lambda lines: [*lines, "ACGT-1"], "barcodes.tsv has 31"),
    ],
)
def test_parts_that_do_not_fit_are_refused(kit, tmp_path, name, change, message):
    path = kit.triplet(kit.counts(), tmp_path) / name
    path.write_text("\n".join(change(path.read_text().splitlines())))
    with pytest.raises(InputError, match=message):
        read_anndata(tmp_path)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("dtype", ["int64", "uint64", "float32", "complex128", "pattern"])
def test_every_form_that_scipy_writes(kit, tmp_path, small_blocks, dtype, symmetric, dense):
    adata = kit.counts(70, 70)
    values = adata.X.toarray().T
    values = values + values.T if symmetric else values
    values = (values > 0).astype(int) if dtype == "pattern" else values.astype(dtype)
    field = "pattern" if dtype == "pattern" and not dense else None
    written = values if dense else sparse.coo_array(values)
    mmwrite(kit.triplet(adata, tmp_path) / "matrix.mtx", written, field=field)
    assert (b"symmetric" in (tmp_path / "matrix.mtx").read_bytes()[:70]) == symmetric
    np.testing.assert_array_equal(read_anndata(tmp_path).X.toarray(), values.T.real)


@pytest.mark.parametrize(("genes", "cells"), [("HUGO", "Zelle"), ("ENSEMBL\tGen", "tag"), ("Merkmal", "x")])
def test_headers_of_any_wording(kit, tmp_path, genes, cells):
    kit.triplet(adata := kit.counts(), tmp_path, columns=1 + genes.count("\t"))
    for name, header in (("features.tsv", genes), ("barcodes.tsv", cells)):
        (tmp_path / name).write_text(f"{header}\n{(tmp_path / name).read_text()}")
    assert_same(read_anndata(tmp_path), adata)


@pytest.mark.parametrize("states", [1, 3])
def test_alevins_splicing_states_are_summed(kit, tmp_path, states):
    adata = kit.counts(3, ["HLA-A", "CD3E", "EPCAM"], depth=30)
    mmwrite(tmp_path / "quants_mat.mtx", sparse.hstack([adata.X] * states))
    names = [gene + suffix for suffix in ("", "-U", "-A")[:states] for gene in adata.var_names]
    (tmp_path / "quants_mat_cols.txt").write_text("\n".join(names))
    (tmp_path / "quants_mat_rows.txt").write_text("\n".join(adata.obs_names))
    assert read_anndata(tmp_path).to_df().equals(states * adata.to_df())
