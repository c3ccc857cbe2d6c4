from itertools import count

import numpy as np
import pandas as pd
import pytest

from pancan.cohort.manifest import manifest_of
from pancan.cohort.notes import with_notes
from pancan.cohort.vocabulary import recognised_tissue
from pancan.errors import InputError


@pytest.fixture
def with_columns(kit):
    seeds = count()

    def make(**columns):
        adata = kit.counts(4, seed=next(seeds))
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
    cohort = kit.integrate(first, {"data": with_columns(), "cancer": "lung"})
    assert list(cohort.cells["cancer"].cat.categories) == ["lung"]
    assert column(cohort, "tissue")[:4] == ["tumour", "tumour", "tumour", "normal"]
    assert column(cohort, "cell_type") == ["t cell", "t cell", "B", "B", *[None] * 4]


def test_an_unknown_tissue_is_named_and_can_be_settled(kit, with_columns):
    entry = {"data": with_columns(site=["tumour", "margin", "tLung", "blood"]), "tissue_column": "site"}
    with pytest.raises(InputError, match="'margin', 'tLung', 'blood'"):
        kit.integrate(entry)
    settled = {"tumour_values": "tLung", "normal_values": "margin", "keep_column": "site"}
    cohort = kit.integrate(entry | settled | {"keep_values": "Tumor, margin, tLung"})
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
    assert "No cell of d1 has one of the malignant_values" in " ".join(cohort.assumptions)


@pytest.mark.parametrize("values", [[1], ["1.0"], [1.0]])
def test_a_flag_is_one_value_with_or_without_decimals(kit, with_columns, values):
    columns = (["1", "0", "0", "1"], ["1.0", "0.0", "", "1.0"], [1.0, 0.0, np.nan, 1.0])
    calls = {"malignant_column": "call", "malignant_values": values}
    cohort = kit.integrate(*({"data": with_columns(call=flags)} | calls for flags in columns))
    assert column(cohort, "supplied_call")[::4] == ["malignant"] * 3
    assert column(cohort, "supplied_call")[1::4] == ["normal"] * 3


@pytest.mark.parametrize("labels", [["TRUE", "FALSE"], ["Tumor cells", "T"], ["aneuploid", "diploid"]])
def test_a_dataset_with_other_words_for_malignant_stops_the_run(kit, with_columns, labels):
    calls = {"malignant_column": "call", "malignant_values": [1]}
    with pytest.raises(InputError, match=f"d1: .* but some have '{labels[0]}'"):
        kit.integrate(*({"data": with_columns(call=pair * 2)} | calls for pair in ([1, 0], labels)))


def test_cellxgene_columns(kit, with_columns):
    adata = with_columns(
        cell_type=["malignant cell", "unknown", "T cell", "T cell"],
        is_primary_data=[True, True, True, False],
        suspension_type="nucleus",
    )
    entry = {"data": adata, "malignant_column": "cell_type", "malignant_values": ["malignant cell"]}
    cohort = kit.integrate(entry)
    assert column(cohort, "supplied_call") == ["malignant", None, "normal"]
    assert column(cohort, "platform") == ["UMI nuclei"] * 3
    assert "is_primary_data" in cohort.datasets.at["d0", "notes"]
    both = {"keep_column": "is_primary_data", "keep_values": ["true", "false"]}
    assert len(kit.integrate(entry | both).cells) == 4
    assert len(kit.integrate({"data": with_columns(is_primary_data=False)}).cells) == 4


def test_a_study_column_keeps_the_patients_of_merged_studies_apart(kit, with_columns):
    adata = with_columns(source=["A", "A", "B", "NA"], donor="P1")
    cohort = kit.integrate({"data": adata, "study_column": "source", "patient_column": "donor"})
    assert column(cohort, "patient") == ["P1 (A)", "P1 (A)", "P1 (B)"]
    assert cohort.datasets.at["d0", "study"] == "A, B"


def test_the_manifests_notes_are_kept(kit, with_columns):
    entry = {"data": with_columns(), "name": "d0", "cancer": "lung"}
    (read,) = manifest_of([entry | {"notes": "From https://ann:secret@example.org/a.h5"}]).datasets
    cohort = with_notes(kit.integrate(entry), {"title": "T", "datasets": [read.model_dump()]})
    assert cohort.datasets.at["d0", "notes"] == "From a.h5."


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


def test_normal_tissue_named_for_its_organ_pairs_with_the_tumours(kit, with_columns):
    samples = [
        ("LUAD", "tumour", "1"),
        ("LUSC", "tumour", "2"),
        ("lung", "normal", "1"),
        ("brain", "normal", "2"),
    ]
    cohort = kit.integrate(
        *(
            {"data": with_columns(), "study": "A", "cancer": c, "tissue": t, "patient": p}
            for c, t, p in samples
        )
    )
    assert column(cohort, "patient")[::4] == ["1", "2 (LUSC)", "1", "2 (brain)"]


def test_a_pair_without_a_study_stays_a_pair(kit, with_columns):
    entries = [{"patient": "P1"}, {"patient": "P2"}, {"patient": "P1", "tissue": "normal"}]
    cohort = kit.integrate(*({"data": with_columns()} | entry for entry in entries))
    assert column(cohort, "patient")[::4] == ["P1", "P2", "P1"]
    assert list(cohort.datasets["study"]) == ["d0", "d1", "d0"]


def test_numbered_batches_of_two_studies_stay_apart(kit, with_columns):
    cohort = kit.integrate(
        *({"data": with_columns(run=1), "batch_column": "run"} for _ in range(2)),
        *({"data": with_columns(), "batch": "v3"} for _ in range(2)),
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
