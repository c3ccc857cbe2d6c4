import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.manifest import read_manifest
from pancan.cohort.sections import is_lattice
from pancan.cohort.settings import QCSettings
from pancan.cohort.stage import integrate
from pancan.core.workers import start_workers
from pancan.errors import InputError
from pancan.reference.genes import gene_table

SQUARE = np.argwhere(np.ones((8, 8))).astype(float)
HEXAGONAL = np.column_stack([SQUARE[:, 0] + SQUARE[:, 1] % 2 / 2, SQUARE[:, 1] * np.sqrt(0.75)])
SCATTERED = np.random.default_rng(0).uniform(0, 8, (64, 2))


@pytest.fixture
def cohort_of(tmp_path):
    def read(path, fields=""):
        manifest = tmp_path / "manifest.yaml"
        manifest.write_text(f"datasets:\n  - {{name: s, path: '{path}', cancer: breast, {fields}}}\n")
        parsed = read_manifest(manifest)
        with start_workers(1) as workers:
            return integrate(
                parsed, fingerprint(parsed, workers), QCSettings(), workers=workers, folder=tmp_path
            )

    return read


@pytest.fixture
def saved(tmp_path):
    def save(positions=None, rows=64, ids=None, **columns):
        rows = rows if positions is None else len(positions)
        counts = np.random.default_rng(0).poisson(2, (rows, 600)).astype(np.float32)
        obs = pd.DataFrame(columns, pd.Index(ids or [f"c{row}" for row in range(rows)], dtype=object))
        var = pd.DataFrame(
            index=pd.Index(gene_table().index[::40][:600], dtype=object, name=None).rename(None)
        )
        obsm = {} if positions is None else {"spatial": positions}
        anndata.AnnData(counts, obs, var, obsm=obsm).write_h5ad(tmp_path / "s.h5ad")
        return tmp_path / "s.h5ad"

    return save


@given(st.floats(0, 6.3), st.floats(0.01, 1000), st.integers(0, 100))
def test_a_lattice_is_known_at_any_angle_and_scale_with_holes_and_misprints(angle, scale, seed):
    rng = np.random.default_rng(seed)
    turn = scale * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    for lattice in (SQUARE, HEXAGONAL):
        assert is_lattice((rng.permutation(lattice)[:50] + rng.normal(0, 0.03, (50, 2))) @ turn)
    assert not is_lattice(rng.uniform(0, 8, (64, 2)) @ turn)


@pytest.mark.parametrize(
    ("positions", "fields", "unit"),
    [
        (HEXAGONAL, "", "spots"),
        (SCATTERED, "", "cells"),
        (HEXAGONAL, "unit: Nucleus", "nuclei"),
        (SCATTERED, "unit: spots", "spots"),
    ],
)
def test_a_lattice_means_spots_unless_the_manifest_says_otherwise(cohort_of, saved, positions, fields, unit):
    cells = cohort_of(saved(positions), fields).cells
    assert (set(cells["unit"]), set(cells["section"])) == ({unit}, {"s"})
    assert cells[["spatial_x", "spatial_y"]].to_numpy() == pytest.approx(positions)


def test_without_positions_only_spots_have_a_section(cohort_of, saved):
    path = saved(suspension_type=["nucleus", "cell"] * 32)
    cells = cohort_of(path).cells
    assert cells["unit"].tolist() == ["nuclei", "cells"] * 32
    assert cells[["section", "spatial_x"]].isna().all(axis=None)
    assert set(cohort_of(path, "unit: spots").cells["section"]) == {"s"}


def test_positions_come_from_named_columns_or_from_ids(cohort_of, saved):
    path = saved(Col=[f"{x:.0f},5" for x in SQUARE[:, 0]], row=SQUARE[:, 1], word=["left"] * 64)
    cells = cohort_of(path, "x_column: col, y_column: row").cells
    assert cells["spatial_x"].tolist() == (SQUARE[:, 0] + 0.5).tolist()
    with pytest.raises(InputError, match="x_column: 'word' must hold numbers, but has 'left'"):
        cohort_of(path, "x_column: word, y_column: row")
    cells = cohort_of(saved(ids=[f"{x:.0f}x{y:.0f}" for x, y in SQUARE])).cells
    assert cells[["spatial_x", "spatial_y"]].to_numpy().tolist() == SQUARE.tolist()
    assert set(cells["unit"]) == {"spots"}


def test_sections_of_one_file_are_never_drawn_on_top_of_each_other(cohort_of, saved):
    path = saved(np.tile(SQUARE, (2, 1)), donor=np.repeat(["A", "B"], 64))
    cells = cohort_of(path, "patient_column: donor").cells
    assert cells["section"].tolist() == ["s: A"] * 64 + ["s: B"] * 64
    path = saved(np.tile(SQUARE, (2, 1)))
    stacked = cohort_of(path)
    assert stacked.cells["spatial_x"].isna().all()
    assert set(stacked.cells["unit"]) == {"spots"}
    assert "Positions in s repeat" in stacked.datasets.at["s", "notes"]


def test_spots_off_the_tissue_are_left_out(cohort_of, saved):
    assert len(cohort_of(saved(SQUARE, in_tissue=[0, 1, 1, 1] * 16)).cells) == 48


def test_a_space_ranger_folder_brings_its_picture(cohort_of, shared_data):
    cohort = cohort_of(shared_data / "spatial" / "colorectal_galeano2022")
    (image,) = cohort.images.itertuples()
    assert (image.section, image.width, image.height) == ("s", 561, 600)
    assert set(cohort.cells["unit"]) == {"spots"}
    assert (cohort.cells["spatial_y"] * image.scale).between(60, 460).all()
