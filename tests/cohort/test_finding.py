import zipfile

import h5py
import pytest
from sample_files import write_tenx

from pancan.cohort.finding import find_matrices, find_matrix
from pancan.cohort.summary import summarise
from pancan.errors import InputError

COUNT = ["filtered_feature_bc_matrix.h5", "filtered_feature_bc_matrix/", "raw_feature_bc_matrix.h5"]
FLEX = [f"sample_{name}" for name in (*COUNT, "raw_feature_bc_matrix/", "raw_probe_bc_matrix.h5")]
PARSE = ["DGE_filtered/count_matrix.mtx", "DGE_filtered/anndata.h5ad", "DGE_unfiltered/count_matrix.mtx"]
BD = ["RSEC_MolsPerCell_MEX.zip", "DBEC_MolsPerCell_MEX.zip", "RSEC_MolsPerCell_Unfiltered_MEX.zip"]


def under(prefixes, names):
    return [prefix + name for prefix in prefixes.split() for name in names]


# A star marks the main matrices, and an exclamation mark what CellBender wrote.
LAYOUTS = {
    "count": [
        *("*outs/filtered_feature_bc_matrix.h5", *under("outs/", COUNT), "velocyto/S1.loom"),
        "SC_RNA_COUNTER_CS/SC_MULTI_CORE/fork0/files/filtered_matrices_h5.h5",
    ],
    "version 2": ["*filtered_gene_bc_matrices_h5.h5", *under("raw_ filtered_", ["gene_bc_matrices/hg19/"])],
    "flex": [
        *under("*outs/per_sample_outs/A/count/ *outs/per_sample_outs/B/count/", FLEX[:1]),
        *under("outs/per_sample_outs/A/count/ outs/per_sample_outs/B/count/", FLEX),
        *under("outs/multi/count/", ["raw_feature_bc_matrix.h5", "raw_probe_bc_matrix.h5"]),
    ],
    "multi 10": [*COUNT, f"*per_sample_outs/A/{FLEX[0]}", *under("per_sample_outs/A/", FLEX)],
    "cytassist": [
        *(f"*{COUNT[0]}", *COUNT, "raw_probe_bc_matrix.h5", "spatial/spatial_enrichment.csv"),
        "deconvolution/deconvolution_k2/deconvolution_topic_features_k2.csv",
    ],
    "downloaded section": [
        f"*Lung_{COUNT[0]}",
        *under("Lung_", ["raw_feature_bc_matrix.tar.gz", "spatial.tar.gz", "analysis.tar.gz"]),
    ],
    "visium hd": [
        f"*binned_outputs/square_008um/{COUNT[0]}",
        *under(" ".join(f"binned_outputs/square_{size:03}um/" for size in (2, 8, 16)), COUNT),
        *under("segmented_outputs/", ["filtered_feature_cell_matrix.h5", "raw_feature_cell_matrix.h5"]),
    ],
    "xenium": [
        *("*cell_feature_matrix.h5", "cell_feature_matrix/", "cell_feature_matrix.tar.gz"),
        *(f"{name}.zarr.zip" for name in ("cell_feature_matrix", "cells", "transcripts", "analysis")),
    ],
    "cellbender": ["*!clean_filtered.h5", "!clean.h5", "!clean_filtered_seurat.h5", "ckpt.tar.gz"],
    "cellbender in outs": ["*!outs/clean_filtered.h5", "!outs/clean.h5", *under("outs/", COUNT)],
    "cellbender by name": ["*cellbender/out_filtered.h5", "cellbender/out.h5", "raw_feature_bc_matrix.h5"],
    "cellbender of two": under("*!A_cb *!B_cb", ["_filtered.h5"]) + under("A_ B_", COUNT[2:]),
    "cellbender at two rates": [
        *("*!outs/clean_FPR_0.01_filtered.h5", "!outs/clean_FPR_0.05_filtered.h5"),
        *under("outs/", COUNT),
    ],
    "cellbender in its own tree": [
        "*!cellbender/S1/S1_out_filtered.h5",
        *under("cellranger/S1/outs/", COUNT),
    ],
    "starsolo": [
        *("*S1Solo.out/GeneFull/filtered/", "S1Solo.out/GeneFull/raw/UniqueAndMult-EM.mtx"),
        *under("S1Solo.out/", ["Gene/raw/", "Gene/filtered/", "GeneFull/raw/", "SJ/raw/"]),
        *under("S1Solo.out/Velocyto/filtered/", ["spliced.mtx", "unspliced.mtx", "ambiguous.mtx"]),
    ],
    "parse": [
        *under("*A/ *B/", PARSE[:1]),
        *under("A/ B/ all-sample/", [*PARSE, "report/cluster_diff_exp.csv"]),
        "all_summaries.zip",
    ],
    "parse, pooled": [f"*all-well/{PARSE[0]}", *under("all-well/", PARSE)],
    "bd": [f"*run_{BD[0]}", *under("run_", BD), "run_Bioproduct_Stats.csv", "run_Seurat.rds", "run.h5mu"],
    "bd 1": [
        "*run_RSEC_MolsPerCell.csv",
        *under("run_", ["DBEC_MolsPerCell.csv", "RSEC_ReadsPerCell.csv", "Expression_Data.st"]),
    ],
    "bd with tags": [
        *under("run_", [*BD, "Multiplet_and_Undetermined.zip"]),
        *under("*run_SampleTag01 *run_SampleTag02", ["_hs.zip"]),
    ],
    "counts and tpm": ["*GSE1_raw_UMI_matrix.csv", "GSE1_normalized_log2TPM_matrix.csv"],
    "samples that only sound like outputs": [
        *under("*spatial/", ["B1.csv", "D1.csv"]),
        *under(
            "*",
            [
                "CB.h5",
                "SJ.h5",
                "norm.h5",
                "CD45.h5",
                "CD45-.h5",
                "CD45+.h5",
                "tumour_cells.zip",
                "A/outs/",
                "B/outs/",
            ],
        ),
    ],
}


def lay_out(kit, folder, names):
    adata = kit.counts(8, 20)
    for name in names:
        path = folder / (name.lstrip("*!") + "matrix.mtx" * name.endswith("/"))
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".h5":
            write_tenx(adata, path)
            with h5py.File(path, "a") as file:
                file.create_group("droplet_latents" if "!" in name else "other")
        elif path.suffix == ".zip":
            zipfile.ZipFile(path, "w").close()
        else:
            adata.to_df().T.to_csv(path, compression=None)
        if name.startswith("*"):
            yield path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_sample_of_an_output_folder_gives_its_main_matrix(kit, tmp_path, layout):
    main = sorted(lay_out(kit, tmp_path, LAYOUTS[layout]))
    assert [found.path for found in find_matrices(tmp_path)] == main


@pytest.mark.parametrize(
    ("layout", "member", "expected"),
    [
        ("visium hd", "016um", f"binned_outputs/square_016um/{COUNT[0]}"),
        ("starsolo", "Gene", "S1Solo.out/Gene/filtered/matrix.mtx"),
        ("cytassist", "raw", "raw_feature_bc_matrix.h5"),
        ("flex", "B", f"outs/per_sample_outs/B/count/{FLEX[0]}"),
        ("parse", "all-sample", f"all-sample/{PARSE[0]}"),
    ],
)
def test_member_reaches_every_matrix(kit, tmp_path, layout, member, expected):
    list(lay_out(kit, tmp_path, LAYOUTS[layout]))
    assert find_matrix(tmp_path, member).path == tmp_path / expected


def test_a_multiplexed_run_asks_for_one_of_its_samples(kit, tmp_path):
    list(lay_out(kit, tmp_path, LAYOUTS["flex"]))
    with pytest.raises(InputError, match=r"holds 2 matrices.*/A/.*/B/"):
        find_matrix(tmp_path)


@pytest.mark.parametrize(("layout", "note"), [("visium hd", "The 8 µm bins"), ("cellbender", "CellBender's")])
def test_a_choice_that_changes_the_values_is_noted(kit, tmp_path, layout, note):
    list(lay_out(kit, tmp_path, LAYOUTS[layout]))
    assert summarise(tmp_path).notes[0].startswith(note)


def test_a_table_of_markers_is_no_matrix(kit, tmp_path):
    rows = "".join(f"{gene},0,1.5,0.9,0.1,0,3,{gene}\n" for gene in kit.genes(30))
    (tmp_path / "markers.csv").write_text(",p_val,avg_log2FC,pct.1,pct.2,p_val_adj,cluster,gene\n" + rows)
    assert find_matrices(tmp_path) == []


def test_a_member_is_found_without_opening_the_other_samples(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(
        "pancan.readers.text.matrix.is_text_matrix", lambda path, _: not opened.append(path.name)
    )
    for number in range(12):
        (tmp_path / f"P{number}_counts.csv").write_text("a")
    assert [find_matrix(tmp_path, "P1").path.name] == opened == ["P1_counts.csv"]


@pytest.mark.parametrize(
    "left", [["pancan-store/partial-1/x.h5ad"], ["pancan-store/published.json", "cells.h5ad"]]
)
def test_what_a_killed_run_left_in_a_datasets_folder_is_no_input(tmp_path, left):
    for name in ["sample.h5ad", *(f"run/{name}" for name in left)]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_matrix(tmp_path).path.name == "sample.h5ad"
