"""On files that R itself wrote: see r_files/make.R."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest

from pancan.cohort.finding import find_matrices, find_matrix
from pancan.cohort.loading import open_source, read_anndata
from pancan.cohort.summary import summarise
from pancan.errors import InputError

FILES = Path(__file__).with_name("r_files")
GENES = ["EPCAM", "KRT8", "KRT18", "CD3D", "CD3E", "PTPRC", "COL1A1", "DCN", "LYZ", "CD68", "ACTB", "B2M"]
COUNTS = np.outer(range(1, 9), range(1, 13)) % 5
ANNOTATED = [
    "split.rds",
    "sections.RData",
    "experiment.rds",
    "ranged.rds",
    "workspace.rda",
    "two.rds",
]


@pytest.mark.parametrize("name", [*ANNOTATED, "cells_in_rows.rds", "table.rds"])
def test_every_count_lands_on_its_cell_and_gene(name):
    found = read_anndata(FILES / name)
    assert (list(found.obs_names), list(found.var_names)) == ([f"c{n}" for n in range(1, 9)], GENES)
    np.testing.assert_array_equal(found.X.toarray(), COUNTS)


@pytest.mark.parametrize("name", ANNOTATED)
def test_annotations_keep_their_labels_and_gaps(name, tmp_path):
    cells = open_source(FILES / name, tmp_path).cells
    assert list(cells["patient"]) == ["Zoë", "Al"] * 4
    assert list(cells["text"]) == list("12345678")
    assert [list(np.flatnonzero(cells[column].isna())) for column in ("type", "flag", "code")] == [
        [0],
        [1],
        [7],
    ]


def test_merged_samples_may_differ_in_their_genes():
    expected = COUNTS.copy()
    expected[4:, 0] = 0
    np.testing.assert_array_equal(read_anndata(FILES / "merged.rds").to_df()[GENES], expected)


def test_other_assays_are_read_only_by_name():
    assert summarise(FILES / "split.rds").total == COUNTS.sum()
    assert summarise(FILES / "split.rds", layer="ADT/counts").total == 9 * 30 * 8
    assert summarise(FILES / "split.rds", layer="data").values == "log1p"


def test_a_list_of_objects_needs_a_choice():
    with pytest.raises(InputError, match=r"`member`.*A and B"):
        summarise(FILES / "list.rds")
    assert summarise(FILES / "list.rds", member="A").total == COUNTS[:4].sum()
    assert summarise(FILES / "sections.RData", member="dense").format == "R matrix"


@pytest.mark.parametrize(
    ("name", "sections"), [("sections.RData", ["first", "second", "third"]), ("experiment.rds", [None])]
)
def test_spots_lie_on_their_pictures(name, sections, tmp_path):
    source = open_source(FILES / name, tmp_path)
    positions = source.cells[["spatial_x", "spatial_y"]].to_numpy()
    np.testing.assert_array_equal(positions, [[100 * n, 500 - 50 * n] for n in range(1, 9)])
    assert [image.section for image in source.images] == sections
    for image in source.images:
        columns, rows = (positions * image.scale).astype(int).T
        assert image.pixels()[rows, columns].max() < 60 < image.pixels().mean()
    if len(sections) > 1:
        assert list(source.cells["spatial_section"]) == ["first"] * 3 + ["second"] * 2 + ["third"] * 3


def test_a_file_gzipped_again_or_misnamed(tmp_path):
    (tmp_path / "GSE1.rds.gz").write_bytes(gzip.compress((FILES / "split.rds").read_bytes()))
    shutil.copy(FILES / "workspace.rda", tmp_path / "download")
    assert [summarise(path).total for path in tmp_path.iterdir()] == [COUNTS.sum()] * 2


def test_a_matrix_is_not_hidden_by_an_r_file_beside_it(kit, tmp_path):
    shutil.copy(FILES / "no_matrix.rds", kit.triplet(kit.counts(), tmp_path))
    assert len(find_matrices(tmp_path)) == 2
    assert find_matrix(tmp_path).path.name == "matrix.mtx"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("delayed.rds", r'DelayedMatrix.*readRDS\("delayed.rds"\).*assay\(x\)'),
        ("no_matrix.rds", r"holds no Seurat object.*data\.frame"),
    ],
)
def test_what_cannot_be_read_is_named(name, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        summarise(FILES / name)


def test_a_file_too_large_for_memory_is_never_parsed(monkeypatch):
    monkeypatch.setattr("pancan.readers.r.files.available_memory", lambda: 1_000)
    monkeypatch.setattr("pancan.readers.r.files.parse_data", lambda *_, **__: pytest.fail("parsed"))
    with pytest.raises(InputError, match=r'would not fit in memory.*load\("sections.RData"\).*JoinLayers'):
        summarise(FILES / "sections.RData")


def test_a_truncated_file_is_called_so(tmp_path):
    (tmp_path / "cut.rds").write_bytes((FILES / "split.rds").read_bytes()[:-100])
    with pytest.raises(InputError, match=r"cut\.rds: .*cut short"):
        summarise(tmp_path / "cut.rds")


@pytest.mark.parametrize(
    ("name", "cells", "features", "total"),
    [
        ("seurat_v4_pbmc_small.rda", 80, 230, 19_633),
        ("generated_seurat_v5_split_layers.rds", 80, 230, 19_633),
        ("seurat_v3_tirosh_mel80_example.rda", 480, 78, 63_986.75),
        ("seurat_v4_visium_SeuratBC.rda", 20, 36_601, 452_657),
        ("sce_simple_sce.rds", 100, 100, 934_012),
        ("spe_SpeBC.rda", 20, 33_525, 99_754),
        ("copykat_matrix.rda", 302, 33_694, 6_982_395),
    ],
)
def test_real_objects_have_the_shape_and_total_that_r_gives(shared_data, name, cells, features, total):
    found = summarise(shared_data / "formats/r_objects" / name)
    assert (found.cells, found.features, found.total) == (cells, features, total)
