"""Reuse, presets, odd cohorts and bad input, through the command line and the API."""

import json
import re
import shutil
import subprocess
import sys

import anndata
import pandas as pd
import pytest
from click.testing import CliRunner

import pancan
from pancan import pipeline
from pancan.cli import main
from pancan.cohort.manifest import manifest_of, read_manifest


@pytest.fixture
def out(small_run, tmp_path):
    return shutil.copytree(small_run, tmp_path / "run")


def command(*arguments):
    return CliRunner().invoke(main, ["run", *map(str, arguments)], catch_exceptions=False)


def reused(folder):
    return json.loads((folder / "run.json").read_bytes())["stages_reused"]


def repeated(folder):
    return json.loads((folder / "run.json").read_bytes())["stages"].keys() - reused(folder)


def test_the_same_input_and_seed_give_the_same_tables_on_any_number_of_threads(
    small_manifest, small_run, tmp_path, tables_of
):
    assert command(small_manifest, "-o", tmp_path, "--threads", 1).exit_code == 0
    assert tables_of(tmp_path) == tables_of(small_run)


def test_a_changed_list_and_top_reuse_the_clustering(small_manifest, out, tmp_path):
    best = pd.read_table(out / "tables/candidates.tsv")["gene"][0]
    (tmp_path / "mine.txt").write_text(f"{best}\n")
    (tmp_path / "config.yaml").write_text("markers: {top_genes: 2500}\nfilters: {custom: {files: mine.txt}}")
    assert command(small_manifest, "-o", out, "--config", tmp_path / "config.yaml").exit_code == 0
    assert repeated(out) == {"markers", "top_enrichment", "enrichment"}
    assert set(pd.read_table(out / "tables/genes.tsv").query("gene == @best")["fate"]) == {"excluded"}


def stamps(folder):
    outputs = (path for path in folder.rglob("*.*") if "pancan-store" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in outputs if path.name != "run.json"}


def test_an_unchanged_rerun_keeps_every_output_and_loads_no_stage(small_manifest, out):
    before, created = stamps(out), pancan.load_results(out).provenance["created"]
    arguments = [sys.executable, "-X", "importtime", "-m", "pancan", "run", small_manifest, "-o", out]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "cells from 6 patients" in done.stdout
    assert (stamps(out), repeated(out)) == (before, set())
    assert pancan.load_results(out).provenance["created"] == created
    assert not re.findall(
        r"\| +(anndata|jinja2|matplotlib|scipy\.stats|pancan\.\w+\.stage)$", done.stderr, re.M
    )


@pytest.mark.parametrize("output", ["tables/go.tsv", "run.json"])
def test_a_missing_output_is_written_again(small_manifest, out, small_run, tables_of, output):
    (out / output).unlink()
    assert command(small_manifest, "-o", out).exit_code == 0
    assert (repeated(out), tables_of(out)) == (set(), tables_of(small_run))


def test_an_output_edited_under_its_old_size_and_date_is_noticed_and_kept(small_manifest, out, small_run):
    table = out / "tables/candidates.tsv"
    table.write_bytes(edited := table.read_bytes().replace(b"weak", b"WEAK"))
    shutil.copystat(small_run / "tables/candidates.tsv", table)
    result = command(small_manifest, "-o", out)
    assert (result.exit_code, table.read_bytes()) == (2, edited)
    assert "candidates.tsv" in result.output


def test_outputs_of_other_code_are_written_again(small_manifest, out, monkeypatch):
    before = stamps(out)[out / "report.html"]
    monkeypatch.setattr("pancan.runs.outputs.code_digest", lambda _: "another colour")
    assert command(small_manifest, "-o", out).exit_code == 0
    assert stamps(out)[out / "report.html"] != before
    assert repeated(out) == set()


def test_a_kept_report_still_warns_of_an_unmeasured_gene(small_manifest, out, capsys):
    for _ in range(2):
        pancan.run(small_manifest, out, {"report": {"genes": ["OR4F5"]}})
        assert "no dataset measured OR4F5" in (said := capsys.readouterr().err)
    assert re.search("report +reused", said)


def test_one_more_question_leaves_the_other_as_it_is(small_manifest, out, capsys):
    questions = [{"name": name, "population": name} for name in ("myeloid", "T/NK")]
    pancan.run(small_manifest, out, {"questions": questions[1:]})
    capsys.readouterr()
    results = pancan.run(small_manifest, out, {"questions": questions})
    assert re.findall(r"question (\d) +reused", capsys.readouterr().err) == ["2"]
    assert repeated(out) == {"answers"}
    for name, together in vars(pancan.ask(results, questions)).items():
        assert getattr(results.questions, name).to_csv() == together.to_csv()


def test_a_changed_note_is_shown_and_repeats_no_stage(small_manifest, out):
    manifest = read_manifest(small_manifest)
    entries = [entry.model_dump(exclude_defaults=True) for entry in manifest.datasets]
    entries[0]["notes"] = "Thawed twice"
    results = pipeline.run(manifest_of(entries, manifest.title), out, pancan.Settings())
    assert reused(out) == list(results.provenance["stages"])
    assert "Thawed twice." in (out / "report.html").read_text(encoding="utf-8")
    assert pancan.load_results(out).cohort.datasets["notes"].iloc[0].startswith("Thawed twice.")


def test_a_changed_input_is_read_again(small_manifest, out, tmp_path):
    inputs = shutil.copytree(small_manifest.parent, tmp_path / "inputs")
    data = anndata.read_h5ad(inputs / "brain_A.h5ad")
    data.X.data[0] += 1
    data.write_h5ad(inputs / "brain_A.h5ad")
    shutil.copystat(small_manifest.with_name("brain_A.h5ad"), inputs / "brain_A.h5ad")
    assert command(inputs / small_manifest.name, "-o", out).exit_code == 0
    assert "cohort" not in reused(out)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("markers: {top_gene: 5}", "Did you mean 'top_genes'"),
        ("markers: {fdr: 5}", "markers.fdr"),
        ("filters: {known: {files: absent.txt}}", "absent.txt"),
        ("report: {genes: [NOTAGENE1]}", "NOTAGENE1"),
        ("seed: [", "config.yaml"),
    ],
)
def test_bad_settings_name_the_cause_and_leave_earlier_results(
    small_manifest, out, tmp_path, tables_of, config, message
):
    before = tables_of(out)
    (tmp_path / "config.yaml").write_text(config)
    result = command(small_manifest, "-o", out, "--config", tmp_path / "config.yaml")
    assert result.exit_code == 2
    assert message in result.output
    assert tables_of(out) == before


def test_a_damaged_input_leaves_earlier_results(small_manifest, out, tmp_path, tables_of):
    before = tables_of(out)
    inputs = shutil.copytree(small_manifest.parent, tmp_path / "inputs")
    (inputs / "breast_B.h5ad").write_bytes((inputs / "breast_B.h5ad").read_bytes()[:5000])
    result = command(inputs / small_manifest.name, "-o", out)
    assert result.exit_code == 2
    assert "breast_B.h5ad" in result.output
    assert tables_of(out) == before
    assert len(pancan.load_results(out).cells) > 0


def test_the_paper_preset_uses_its_own_rule_and_lists(small_manifest, tmp_path):
    results = pancan.run(small_manifest, tmp_path, pancan.Settings(preset="paper"))
    fates = results.markers.genes.query("scope == 'pan-cancer'").set_index("gene")["fate"]
    assert set(fates.index[fates == "excluded"]) == {"ATPAF1", "ECHDC1"}
    assert set(fates.index[fates == "known"]) <= {"CHD6", "FLII", "TP53INP2", "RGL2"}
    pan = results.markers.reported.query("scope == 'pan-cancer' and fate == 'candidate'")
    assert len(pan) == 100
    assert pan["breadth"].min() >= 0.9
    assert set(results.markers.paper["scope"]) == {"pan-cancer", "brain", "breast"}
    assert results.provenance["settings"]["cluster"]["recipe"] == "paper"


def test_one_patient_of_an_unknown_cancer_supports_few_claims(small_manifest, tmp_path):
    data = anndata.read_h5ad(small_manifest.with_name("breast_B.h5ad"))
    data = data[data.obs["tissue"] == "tumour"].copy()
    total = data.X.sum()
    markers = pancan.run([{"name": "one", "data": data, "cancer": "mystery"}], tmp_path).markers
    assert data.X.sum() == total
    assert set(markers.reported["tier"]) == {"weak"}
    assert markers.evidence[["p", "fdr", "stability"]].isna().all(axis=None)
    assert markers.scopes.at["pan-cancer", "candidates"] == 0
    assert any("no gene can be called tumour-specific" in limit for limit in markers.limits)


def test_a_cohort_without_tumour_tissue_is_refused(small_manifest, tmp_path):
    entry = {
        "name": "one",
        "path": str(small_manifest.with_name("brain_B.h5ad")),
        "cancer": "brain",
        "tissue": "normal",
    }
    with pytest.raises(pancan.InputError, match="no tumour"):
        pancan.run([entry], tmp_path)


def test_tumours_with_no_malignant_cell_give_no_candidates(small_manifest, tmp_path):
    data = anndata.read_h5ad(small_manifest.with_name("breast_A.h5ad"))
    data = data[data.obs["cell_type"].isin(["T cell", "macrophage"])].copy()
    entry = {"name": "immune", "data": data, "cancer": "breast", "patient": "P1", "tissue": "tumour"}
    markers = pancan.run([entry], tmp_path).markers
    assert markers.scopes["candidates"].sum() == 0
    assert any("no candidates" in limit for limit in markers.limits)


def test_two_subtypes_share_normal_tissue_that_is_named_after_their_organ(small_manifest, tmp_path):
    entries = []
    for letter, subtype in (("A", "IDC"), ("B", "TNBC")):
        path = str(small_manifest.with_name(f"breast_{letter}.h5ad"))
        shared = {"path": path, "study": "S", "patient_column": "patient", "keep_column": "tissue"}
        for tissue, cancer in (("tumour", subtype), ("normal", "breast")):
            entries.append(
                shared | {"name": letter + tissue, "cancer": cancer, "tissue": tissue, "keep_values": tissue}
            )
    designs = pancan.run(entries, tmp_path).markers.comparisons.query("comparison == 'normal_tissue'")
    assert designs["scope"].tolist() == ["IDC", "TNBC"]
    assert designs["reference_patients"].min() > 0


def test_a_run_never_replaces_its_own_input(out):
    with pytest.raises(pancan.InputError, match="is an input"):
        pancan.run([{"name": "again", "path": str(out / "cells.h5ad"), "cancer": "lung"}], out)
