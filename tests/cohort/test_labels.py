import numpy as np
import pandas as pd
import pytest

from pancan.cohort.vocabulary import recognised_tissue
from pancan.errors import InputError


@pytest.fixture
def with_columns(kit):
    def make(**columns):
        adata = kit.counts(4)
        adata.obs = adata.obs.assign(**columns)
        return adata

    return make


def column(cohort, name):
    return [None if pd.isna(label) else label for label in cohort.cells[name]]


@pytest.mark.parametrize(
    ("kind", "labels"),
    [
        ("tumour", ["Tumor", "TUMOR ", "primary", "Metastasis", "T", "lung adenocarcinoma", "Tumor_2"]),
        (
            "normal",
            ["healthy", "Adjacent normal", "tumor-adjacent", "non-tumour", "N", "Solid Tissue Normal"],
        ),
        (None, ["blood", "stroma", "abnormal", "tumor/normal", "peri-tumor", "non-metastatic", "lymph node"]),
    ],
)
def test_tissue_spellings(kind, labels):
    assert [recognised_tissue(label) for label in labels] == [kind] * len(labels)


def test_spellings_become_one_category(kit, with_columns):
    adata = with_columns(Site=["Tumor", "tumour", "TUMOR ", "Normal"], type=["T cell", "t cell ", "B", "B"])
    first = {"data": adata, "cancer": "Lung", "tissue_column": "site", "cell_type_column": "type"}
    cohort = kit.integrate(first, {"data": adata, "cancer": "lung"})
    assert list(cohort.cells["cancer"].cat.categories) == ["lung"]
    assert column(cohort, "tissue")[:4] == ["tumour", "tumour", "tumour", "normal"]
    assert column(cohort, "cell_type") == ["t cell", "t cell", "B", "B", *[None] * 4]


def test_an_unknown_tissue_is_named_and_can_be_settled(kit, with_columns):
    entry = {"data": with_columns(site=["tumour", "nLung", "tLung", "blood"]), "tissue_column": "site"}
    with pytest.raises(InputError, match="'nLung', 'tLung', 'blood'"):
        kit.integrate(entry)
    settled = {"tumour_values": "tLung", "normal_values": "nLung", "keep_column": "site"}
    cohort = kit.integrate(entry | settled | {"keep_values": "Tumor, nLung, tLung"})
    assert column(cohort, "tissue") == ["tumour", "normal", "tumour"]


def test_supplied_calls(kit, with_columns):
    entry = {"data": with_columns(call=["Malignant", "unclear", "CD4, T", None]), "malignant_column": "call"}
    cohort = kit.integrate(entry | {"malignant_values": ["malignant"], "unknown_values": ["unclear"]})
    assert column(cohort, "supplied_call") == ["malignant", "unknown", "normal", None]


@pytest.mark.parametrize("values", [["malignnat"], ["cancer"], ["malignant", "malignant cyclign"]])
def test_malignant_values_that_no_cell_has(kit, with_columns, values):
    adata = with_columns(call=["malignant", "malignant cycling", "T", "B"])
    with pytest.raises(InputError, match=f"no cell has the value '{values[-1]}'"):
        kit.integrate({"data": adata, "malignant_column": "call", "malignant_values": values})


def test_one_sample_may_lack_malignant_cells(kit, with_columns):
    calls = {"malignant_column": "call", "malignant_values": ["malignant"]}
    cohort = kit.integrate(
        *({"data": with_columns(call=label)} | calls for label in ("malignant", "nonmalignant"))
    )
    assert column(cohort, "supplied_call") == ["malignant"] * 4 + ["normal"] * 4


def test_mixed_types_are_cleaned_and_can_be_saved(kit, with_columns, tmp_path):
    adata = with_columns(donor=np.array([1, "1", 2.0, np.nan], object), call=[True, False, True, True])
    cohort = kit.integrate(
        {"data": adata, "patient_column": "donor", "malignant_column": "call", "malignant_values": "yes"}
    )
    cohort.cells.to_parquet(tmp_path / "cells.parquet")
    assert column(cohort, "patient") == ["1", "1", "2"]
    assert column(cohort, "supplied_call") == ["malignant", "normal", "malignant"]
    assert "no patient" in cohort.datasets.at["d0", "notes"]


def test_patients_are_one_within_a_study_and_two_across_studies(kit, with_columns):
    places = [
        ("A", "lung", "P1"),
        ("A", "lung", "p1"),
        ("B", "lung", "P1"),
        ("A", "lung", "P2"),
        ("A", "brain", "P2"),
        ("B", "lung", "P3"),
    ]
    cohort = kit.integrate(
        *({"data": with_columns(), "study": s, "cancer": c, "patient": p} for s, c, p in places)
    )
    assert column(cohort, "patient")[::4] == ["p1 (A)", "p1 (A)", "p1 (B)", "P2 (lung)", "P2 (brain)", "P3"]


def test_a_pair_without_a_study_stays_a_pair(kit, with_columns):
    entries = [{"patient": "P1"}, {"patient": "P2"}, {"patient": "P1", "tissue": "normal"}]
    cohort = kit.integrate(*({"data": with_columns()} | entry for entry in entries))
    assert column(cohort, "patient")[::4] == ["P1", "P2", "P1"]
    assert list(cohort.datasets["study"]) == ["d0", "d1", "d0"]


def test_numbered_batches_of_two_studies_stay_apart(kit, with_columns):
    cohort = kit.integrate(
        *[{"data": with_columns(run=1), "batch_column": "run"}] * 2,
        *[{"data": with_columns(), "batch": "v3"}] * 2,
    )
    assert column(cohort, "batch")[::4] == ["1 (d0)", "1 (d1)", "v3", "v3"]


def test_organs(kit, with_columns):
    entries = [
        {"cancer": "LUAD"},
        {"cancer": "rare"},
        {"cancer": "odd"},
        {"cancer": "odd", "organ": "Breast"},
    ]
    cohort = kit.integrate(*({"data": with_columns()} | entry for entry in entries))
    assert column(cohort, "organ")[::4] == ["lung", None, "breast", "breast"]
