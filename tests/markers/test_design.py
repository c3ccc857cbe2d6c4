from dataclasses import replace

import numpy as np
import pytest

from pancan.markers.contrasts import MODERATE, STRONG, contrast, shuffled_null
from pancan.markers.design import Patients, choose_design
from pancan.markers.settings import MarkerSettings


def patients(names, studies, levels, platform="counts"):
    labels = np.array([(study, platform, name) for study, name in zip(studies, names, strict=True)], object)
    levels = np.asarray(levels, np.float32).reshape(len(labels), -1)
    return Patients(labels, levels, np.ones(levels.shape, bool))


def test_shared_patients_are_paired():
    design = choose_design(patients("abcd", "SSSS", [5, 6, 7, 9]), patients("cba", "SSS", [3, 1, 0]))
    assert (design.matching.paired, design.confounded) == (True, False)
    assert design.changes.ravel().tolist() == pytest.approx([5, 5, 4, 9 - 4 / 3])


def test_a_rise_seen_in_too_few_cells_does_not_count_but_a_fall_does():
    cases = replace(patients("abc", "SSS", [5, 5, 0]), seen=np.array([[True], [False], [False]]))
    assert choose_design(cases, patients("abc", "SSS", [1, 1, 1])).changes.ravel().tolist() == [4, 0, -1]


def test_a_study_with_one_side_only_is_left_out_of_the_test():
    design = choose_design(patients("abcd", "SSST", [2, 2, 2, 50]), patients("xyz", "SSS", [1, 1, 1]))
    assert not design.confounded
    assert design.cases.names.tolist() == list("abc")


@pytest.mark.parametrize(("studies", "platform"), [("TTT", "counts"), ("SSS", "tpm")])
def test_sides_from_different_studies_or_platforms_are_confounded(studies, platform):
    design = choose_design(patients("abc", "SSS", [2, 2, 2]), patients("xyz", studies, [1, 1, 1], platform))
    assert design.confounded


def test_a_patient_is_never_on_both_sides_of_an_unpaired_test():
    design = choose_design(patients("abc", "SSS", [2, 2, 2]), patients("axyz", "SSSS", [9, 1, 1, 1]))
    assert design.matching.references.names.tolist() == list("xyz")


def test_three_pairs_do_not_displace_the_other_patients():
    cases = patients("abcdefgh", "S" * 8, [5, 5, 5, 1, 1, 1, 1, 1])
    design = choose_design(cases, patients("abcxyz", "S" * 6, [1] * 6))
    assert (design.matching.paired, len(design.matching.cases)) == (False, 8)
    row = contrast(
        choose_design(cases, patients("abc", "SSS", [1] * 3)), np.array([0]), MarkerSettings()
    ).iloc[0]
    assert (row["agreeing"], row["patients"]) == (3, 8)


def test_two_patients_are_described_but_not_tested():
    design = choose_design(patients("ab", "SS", [3, 5]), patients("ab", "SS", [1, 1]))
    row = contrast(design, np.array([0]), MarkerSettings()).iloc[0]
    assert (row["log2fc"], row["agreeing"], row["grade"]) == (3, 2, MODERATE)
    assert np.isnan(row["p"])


@pytest.fixture
def raised_first_genes():
    levels = np.random.default_rng(0).normal(2, 0.2, (10, 400))
    levels[:5, :30] += 3
    return levels


@pytest.mark.parametrize(("study", "expected"), [("S", STRONG), ("T", MODERATE)])
def test_confounding_costs_exactly_one_tier(raised_first_genes, study, expected):
    sides = (
        patients("abcde", "S" * 5, raised_first_genes[:5]),
        patients("vwxyz", study * 5, raised_first_genes[5:]),
    )
    table = contrast(choose_design(*sides), np.arange(400), MarkerSettings())
    assert set(table["grade"][:30]) == {expected}


def test_shuffled_labels_pass_far_fewer_genes(raised_first_genes):
    sides = (
        patients("abcde", "S" * 5, raised_first_genes[:5]),
        patients("abcde", "S" * 5, raised_first_genes[5:]),
    )
    null = shuffled_null(choose_design(*sides), np.arange(400), MarkerSettings(), np.random.default_rng(0))
    assert null["passing"] == 30
    assert null["null_mean"] < 3
