import pandas as pd
import pytest

from pancan.annotate.genome import genome
from pancan.reference.genes import gene_table


@pytest.fixture(scope="module")
def manifest(shared_data):
    folder = shared_data / "tumours" / "brain_tirosh2016"
    return f"""
datasets:
  - name: tirosh
    path: {folder / "oligodendroglioma_expression_downsampled.counts.matrix.gz"}
    metadata: {folder / "cells.csv"}
    cancer: oligodendroglioma
    patient_column: patient
"""


@pytest.fixture(scope="module")
def oligodendrogliomas(manifest, annotated):
    return annotated(manifest)


def test_pools_give_the_same_in_small_batches(manifest, annotated, oligodendrogliomas, monkeypatch):
    monkeypatch.setattr("pancan.annotate.copy_number._POOLS_AT_ONCE", 3)
    in_batches, at_once = annotated(manifest)[1], oligodendrogliomas[1]
    assert at_once.cells["cnv_score"].nunique() > 3
    pd.testing.assert_frame_equal(in_batches.cells, at_once.cells)
    pd.testing.assert_frame_equal(in_batches.copy_number, at_once.copy_number)


def test_segments_follow_each_other_without_overlap_and_hold_their_genes():
    segments = genome().segments
    assert segments["chromosome"].astype(int).is_monotonic_increasing
    assert (segments["start"] > segments.groupby("chromosome")["end"].shift(fill_value=0)).all()
    genes = gene_table().loc[genome().segment_of.index]
    own = segments.loc[genome().segment_of].set_axis(genes.index)
    assert genes["start"].between(own["start"], own["end"]).all()
    assert genes["arm"].tolist() == own["arm"].tolist()


def test_every_oligodendroglioma_has_lost_1p_and_19q_and_its_normal_cells_have_not(oligodendrogliomas):
    table = oligodendrogliomas[1].copy_number
    arms = table.pivot_table("log2", ["call", "patient"], "arm", observed=True)
    assert len(arms.loc["malignant"]) == 4
    assert (arms.loc["malignant", ["1p", "19q"]] < -0.5).all(axis=None)
    assert (arms.loc["malignant", ["1q", "19p"]].abs() < 0.25).all(axis=None)
    assert (arms.loc["normal", ["1p", "19q"]].abs() < 0.25).all(axis=None)


def test_every_cell_is_in_one_named_group_of_its_patient(oligodendrogliomas):
    cells, annotation = oligodendrogliomas
    table = annotation.copy_number
    assert not table.duplicated(["patient", "group", "chromosome", "start"]).any()
    sizes = table.drop_duplicates(["patient", "group"]).groupby("patient", observed=True)["cells"].sum()
    assert sizes.to_dict() == pd.Series(cells["patient"]).value_counts().to_dict()
