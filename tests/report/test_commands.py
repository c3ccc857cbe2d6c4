import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
from click.testing import CliRunner

from pancan.cli import main
from pancan.report.closing import closing_lines
from pancan.runs.compare import compare_markers


def pancan(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_explain_names_cancers_in_words(demo_run, results):
    row = results.markers.reported.query("cancers_raised > 2").iloc[0]
    *some, last = row["raised_in"].split("|")
    assert f"raised in {', '.join(some)} and {last}: " in pancan("explain", demo_run, row["gene"]).output


def test_explain_says_when_another_gene_bears_the_name(demo_run):
    assert "'neu' is also a name of ERBB2" in pancan("explain", demo_run, "neu").output
    assert "also a name" not in pancan("explain", demo_run, "NEU1").output


def test_the_closing_lines_count_assumptions_without_repeating_them(results):
    noted = results.cohort.datasets.assign(notes="Its rows are spots.")
    cohort = replace(results.cohort, assumptions=["One thing.", "Another."], datasets=noted)
    text = "\n".join(closing_lines(replace(results, cohort=cohort)))
    assert "3 assumptions" in text and "One thing" not in text


def test_report_adds_genes_that_are_typed_or_in_a_file(small_run, tmp_path, tables_of):
    folder = shutil.copytree(small_run, tmp_path / "run")
    (tmp_path / "mine.csv").write_text("Gene;Note\r\nfos;mine\r\n")
    assert pancan("report", folder, "--genes", "GAPDH", "actb,B2M", tmp_path / "mine.csv").exit_code == 0
    assert set(pd.read_excel(folder / "candidates.xlsx", "Your genes")["gene"]) == {
        "GAPDH",
        "ACTB",
        "B2M",
        "FOS",
    }
    assert tables_of(folder) == tables_of(small_run)

    before = (folder / "report.html").read_bytes()
    refused = pancan("report", folder, "--genes", "GAPDHH")
    assert refused.exit_code == 2
    assert "GAPDHH" in refused.stderr
    assert (folder / "report.html").read_bytes() == before
    assert pancan("report", folder, "GAPDH").exit_code == 2


def test_each_outcome_of_a_comparison(results):
    markers = results.markers
    same, supported, failed, unmeasured, uncompared = markers.reported.query("scope == 'lung'")["gene"].head(
        5
    )

    def in_validation(table):
        table = table[(table["scope"] != "brain") & (table["gene"] != unmeasured)]
        table = table.astype(dict.fromkeys(table.select_dtypes("category"), str))
        table.loc[table["gene"].isin([supported, failed, uncompared]), "fate"] = "not_selected"
        return table.replace({"scope": {"lung": "LUNG"}})

    evidence = in_validation(markers.evidence)
    evidence.loc[evidence["gene"] == supported, "tier"] = "moderate"
    evidence.loc[evidence["gene"] == failed, ["tier", "log2fc"]] = "weak", -1
    evidence.loc[evidence["gene"] == uncompared, ["tier", "log2fc"]] = "weak", np.nan
    scopes = markers.scopes.drop("brain").rename({"lung": "LUNG"})
    table = compare_markers(
        markers, replace(markers, genes=in_validation(markers.genes), evidence=evidence, scopes=scopes)
    )

    lung = table.query("scope == 'lung'").set_index("gene")
    assert lung["outcome"].head(5).tolist() == [
        "replicated",
        "supported",
        "not replicated",
        "not measured",
        "not compared",
    ]
    assert lung.at[same, "other_rank"] == 1
    assert lung.at[failed, "other_log2fc"] == -1
    assert set(table.query("scope == 'brain'")["outcome"]) == {"no such cancer"}


def test_a_run_replicates_itself_with_a_caution_and_no_file_is_overwritten(small_run, tmp_path):
    output = tmp_path / "both.tsv"
    done = pancan("compare", small_run, small_run, "-o", output)
    table, candidates = pd.read_table(output), pd.read_table(small_run / "tables" / "candidates.tsv")
    assert set(table["outcome"]) == {"replicated"}
    assert table["other_log2fc"].equals(candidates["log2fc"])
    assert candidates["gene"].iloc[0] in done.stdout
    assert "not independent" in done.stderr

    output.write_text("my notes")
    assert pancan("compare", small_run, small_run, "-o", output).exit_code == 2
    assert output.read_text() == "my notes"
    assert "holds no finished run" in pancan("compare", small_run, tmp_path).stderr
