"""Layouts that users reported, with the values that their makers give."""

import pytest

from pancan.cohort.loading import open_source, read_anndata
from pancan.cohort.manifest import read_manifest
from pancan.cohort.summary import summarise
from pancan.errors import InputError
from pancan.readers.spreadsheets import read_gene_list


@pytest.fixture
def misread(shared_data):
    return shared_data / "misread"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("annotation_rows/matrix.txt.gz", (23, 10_338, 281_960.51, "log2")),
        ("scaled_uncentred/processed.h5ad", (100, 800, 72_051.57, "log1p")),
        ("alevin_fry", (80, 800, 77_093, "counts")),
        ("h5mu", (120, 1_500, 104_408, "counts")),
        ("features_header", (80, 800, 77_093, "counts")),
    ],
)
def test_shape_total_and_kind(misread, name, expected):
    found = summarise(misread / name)
    assert (found.cells, found.features, found.total, found.values) == expected


def test_rows_above_the_genes_become_annotations(misread, tmp_path):
    cells = open_source(misread / "annotation_rows/matrix.txt.gz", tmp_path).cells
    assert (cells["tumor"].nunique(), cells.iloc[:, 1].eq("2").sum()) == (5, 17)


def test_scaled_values_are_refused(misread):
    with pytest.raises(InputError, match="scaled gene by gene"):
        summarise(misread / "scaled_uncentred/processed.h5ad", layer="X")


@pytest.mark.filterwarnings("ignore")
def test_factors_of_seuratdisk_have_their_labels(misread, tmp_path):
    paths = [misread / f"seuratdisk_factors/PT_{letter}.h5ad" for letter in "ABC"]
    for tables in (
        [open_source(path, tmp_path).cells for path in paths],
        [read_anndata(path).obs for path in paths],
    ):
        assert [list(table["orig.ident"]) for table in tables] == [[path.stem] * 50 for path in paths]
        assert sum(table["cell_type"].eq("Cancer Epithelial").sum() for table in tables) == 12


@pytest.mark.parametrize("name", ["filtered.yaml", "raw.yaml"])
def test_a_table_of_numbered_samples_gives_each_its_own_rows(misread, kit, name):
    cells = kit.run(read_manifest(misread / "merged_suffix" / name), min_genes=1).cells
    assert list(cells["patient"]) == ["P2"] * 100
    assert cells["cell_type"].eq("Cancer Epithelial").sum() == 7


def test_several_columns_of_genes_need_a_choice(misread):
    with pytest.raises(InputError, match="3 columns of genes: 0_names, 1_names and 2_names"):
        read_gene_list(misread / "enrich_wide/markers_wide.csv")
    assert read_gene_list(misread / "enrich_wide/markers_wide.csv", "1_names")[:2] == ["COL1A1", "COL1A2"]
    assert read_gene_list(misread / "enrich_wide/findallmarkers.csv")[:2] == ["MKI67", "TOP2A"]
