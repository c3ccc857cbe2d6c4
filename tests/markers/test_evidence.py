"""Claims that must hold across the tables of a whole run."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pancan
from pancan.core.workers import start_workers
from pancan.markers.evidence import weigh_evidence
from pancan.markers.lists import GeneLists
from pancan.markers.selection import select_markers
from pancan.markers.tiers import TIERS

SETTINGS = pancan.Settings()


@pytest.fixture(scope="module")
def demo(demo_run):
    return pancan.load_results(demo_run)


def markers_without(results, label, values):
    """As if those samples had never been in the cohort, given the same calls."""
    kept = {
        name: profile.select(~profile.groups[label].isin(values))
        for name, profile in vars(results.profiles).items()
        if name.startswith("by_") and label in profile.groups
    }
    stages = results.cohort, results.annotation, replace(results.profiles, **kept)
    with start_workers() as workers:
        evidence = weigh_evidence(*stages, SETTINGS.markers, seed=0, workers=workers)
    return select_markers(evidence, GeneLists.load(SETTINGS.filters), SETTINGS.markers)


def test_other_cancers_do_not_change_a_cancers_tests_against_normal_cells(demo):
    alone = markers_without(demo, "cancer", ["brain", "lung", "ovarian", "colorectal"])
    columns = [
        "score",
        "log2fc",
        "p",
        "fdr",
        "other_cells_p",
        "other_cells_fdr",
        "normal_tissue_p",
        "normal_tissue_fdr",
    ]
    first, second = (
        each.evidence.query("scope == 'breast'").set_index("gene")[columns] for each in (demo.markers, alone)
    )
    assert first["fdr"].count() > 3000
    pd.testing.assert_frame_equal(first, second)


def test_a_headline_is_the_smaller_effect_and_a_comparison_has_one_fdr(demo):
    rows = demo.markers.evidence.query("scope != 'pan-cancer'").dropna(
        subset=["other_cells_p", "normal_tissue_p"]
    )
    assert len(rows) > 10_000
    assert (rows["log2fc"] == rows[["other_cells_log2fc", "normal_tissue_log2fc"]].min(axis=1)).all()
    assert (rows["p"] == rows[["other_cells_p", "normal_tissue_p"]].max(axis=1)).all()
    own_fdr = np.where(
        rows["test_comparison"] == "other_cells", rows["other_cells_fdr"], rows["normal_tissue_fdr"]
    )
    assert (rows["fdr"] == own_fdr).all()


def test_no_comparison_wears_a_higher_tier_than_its_gene(demo):
    grades = demo.markers.evidence.filter(regex="tier$").apply(
        lambda column: pd.Index(TIERS).get_indexer(column)
    )
    assert (grades.max(axis=1) == grades["tier"]).all()


def test_a_stable_gene_is_still_a_candidate_without_a_study(demo):
    stable = demo.markers.reported.query("fate == 'candidate' and stability >= 0.5")
    left = markers_without(demo, "study", ["lung_A"]).reported.query("fate == 'candidate'")
    assert len(stable) > 100
    assert len(stable.merge(left, on=["scope", "gene"])) >= 0.99 * len(stable)


def test_near_misses_have_the_candidates_columns_and_a_reason(demo_run):
    candidates, missed = (
        pd.read_table(demo_run / "tables" / f"{name}.tsv") for name in ("candidates", "near_misses")
    )
    assert list(missed) == [*candidates, "reason"]
    assert missed.query("gene == 'ATPAF1' and scope == 'lung'")["reason"].item().startswith("Metabolic")
    assert set(missed["fate"]) == {"below_top", "excluded"}


def test_normal_tissue_without_the_cancers_kind_of_cells_makes_nothing_strong(demo):
    groups = demo.profiles.by_population.groups
    epithelium = (groups["tissue"] == "normal") & (groups["compartment"] == "parenchymal")
    by_population = demo.profiles.by_population.select(~epithelium & (groups["cancer"] == "lung"))
    markers = markers_without(
        replace(demo, profiles=replace(demo.profiles, by_population=by_population)), "cancer", []
    )
    tissue = markers.comparisons.query("comparison == 'normal_tissue'").iloc[0]
    assert tissue["tested"] and "whole tissue" in tissue["note"]
    assert set(markers.evidence["tier"]) == {"weak", "moderate"}
    assert any("compared as a whole" in limit for limit in markers.limits)
