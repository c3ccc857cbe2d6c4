"""Run folders of every format so far still open."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pancan
from pancan.core.files import file_digest
from pancan.markers.tiers import TIERS, Facts, apply_rules, is_replicated
from pancan.runs.format import FORMAT_VERSION


def unpacked(version, folder):
    with tarfile.open(Path(__file__).parent / f"format-{version}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def first_format(tmp_path):
    return unpacked(1, tmp_path)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION))
def test_a_saved_run_opens_whole(tmp_path, version):
    unpacked(version, tmp_path)
    results = pancan.load_results(tmp_path)
    saved = pd.read_table(tmp_path / "tables" / "candidates.tsv")
    candidates = results.markers.reported.query("fate == 'candidate'")
    assert len(saved) > 0
    assert candidates["gene"].tolist() == saved["gene"].tolist()
    assert candidates["tier"].tolist() == saved["tier"].tolist()
    for figure in ("score", "log2fc", "fdr", "stability"):
        assert candidates[figure].tolist() == pytest.approx(saved[figure].tolist(), rel=1e-5, nan_ok=True)
    assert len(results.cells) == len(pd.read_table(tmp_path / "tables" / "cells.tsv.gz"))
    assert "brain: known" in pancan.explain_gene(tmp_path, "HER2")
    quiet_gene = results.markers.genes.query("fate == 'not_selected'")["gene"].iloc[-1]
    assert quiet_gene in pancan.rebuild_report(tmp_path, [quiet_gene]).read_text(encoding="utf-8")


def test_a_run_of_the_first_format_says_to_run_again_and_loses_its_secrets(first_format):
    address = "https://me:hunter2@example.org/private/brain.h5ad?token=hunter2"
    record = json.loads((first_format / "run.json").read_bytes())
    record["inputs"]["manifest"]["datasets"][0]["file"] = address
    (first_format / "run.json").write_text(json.dumps(record))
    ledger = first_format / "pancan-store" / "published.json"
    ledger.write_text(
        json.dumps(json.loads(ledger.read_bytes()) | {"run.json": [file_digest(first_format / "run.json")]})
    )
    (saved,) = first_format.glob("pancan-store/cohort-*/datasets.parquet")
    pd.read_parquet(saved).assign(path=address).to_parquet(saved)

    page = pancan.rebuild_report(first_format).read_text(encoding="utf-8")
    workbook = str(
        [sheet.to_csv() for sheet in pd.read_excel(first_format / "candidates.xlsx", None).values()]
    )
    for text in (page, workbook, pancan.explain_gene(first_format, "HER2")):
        assert "Run again" in text
    assert "rises over normal tissue can be false" in page
    assert "hunter2" not in page + workbook + (first_format / "run.json").read_text()


def test_genes_renamed_or_withdrawn_since_and_a_comparison_added_since_break_nothing(first_format):
    """The run is made to look older: ERBB2 had its former symbol, and one comparison did not exist."""
    withdrawn = pd.read_table(first_format / "tables" / "candidates.tsv")["gene"][0]
    former = {"ERBB2": "NGL", withdrawn: "GONE99"}
    for file in first_format.glob("pancan-store/markers-*/*.parquet"):
        table = pd.read_parquet(file)
        table = table.drop(columns=table.filter(regex="^other_cancers_").columns)
        table = table.replace({"gene": former}) if "gene" in table else table
        table[table["comparison"] != "other_cancers"].to_parquet(
            file
        ) if "comparison" in table else table.to_parquet(file)
    for file in first_format.glob("pancan-store/*/genes.json"):
        file.write_text(json.dumps([former.get(gene, gene) for gene in json.loads(file.read_bytes())]))

    story = pancan.explain_gene(first_format, "ERBB2")
    assert story.startswith("NGL (asked as ERBB2): erb-b2 receptor") and "brain: known" in story
    assert "candidate" in pancan.explain_gene(first_format, "gone99")
    assert "GONE99" in pancan.rebuild_report(first_format, ["HER2"]).read_text(encoding="utf-8")


def test_the_table_of_rules_gives_the_released_tiers_from_the_released_figures(first_format):
    markers = pancan.load_results(first_format).markers
    rows = markers.evidence.query("scope != 'pan-cancer'")
    tissue = markers.comparisons.query("comparison == 'normal_tissue'").set_index("scope")
    effects = rows[[f"{name}_log2fc" for name in ("other_cells", "normal_tissue", "atlas", "atlas_tissue")]]
    facts = {
        "sorted": rows["scope"].map(markers.scopes["malignant_called"]),
        "in_cohort": rows["comparison"].isin(["other_cells", "normal_tissue"]),
        "headline": rows["log2fc"],
        "replicated": is_replicated(
            rows["patients_agreeing"].astype(float), rows["patients_tested"].astype(float)
        ),
        "significant": rows["fdr"] <= 0.05,
        "confounded": (rows["comparison"] == "normal_tissue") & rows["scope"].map(tissue["confounded"]),
        "smallest": effects.min(axis=1),
        "over_atlas": effects.iloc[:, 2:].max(axis=1),
        "over_tissue": rows["normal_tissue_log2fc"],
        "tissue_confounded": rows["scope"].map(tissue["confounded"]),
        "tissue_tested": rows["normal_tissue_p"].notna(),
        "tissue_matched": np.ones(len(rows), bool),
        "from_other_cells": rows["flags"].str.contains("from"),
    }
    grades = apply_rules(Facts(**{name: np.asarray(values) for name, values in facts.items()}))["grade"]
    assert rows["tier"].nunique() > 1
    assert [TIERS[grade] for grade in grades] == rows["tier"].tolist()


def test_a_run_holds_nothing_that_runs_code_when_loaded(small_run):
    endings = {path.suffix for path in (small_run / "pancan-store").rglob("*") if path.is_file()}
    assert endings <= {"", ".json", ".parquet", ".arrow", ".npy", ".npz", ".shard"}
