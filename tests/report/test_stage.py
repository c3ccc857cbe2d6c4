from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
from PIL import Image

from pancan import run
from pancan.demo.simulate import write_cohort
from pancan.runs.loading import load_results


def labels(path):
    return {text.text for text in ElementTree.parse(path).iterfind(".//{*}text")}


def test_every_figure_is_saved_as_png_and_svg(demo_run, results):
    names = {path.stem for path in (demo_run / "figures").iterdir()}
    assert {
        "quality",
        "funnel",
        "cluster-maps",
        "clustering-diagnostics",
        "upset",
        "heatmap-clusters",
    } < names
    assert sum(name.startswith(("go-", "gene-maps-")) for name in names) == 2 * len(results.markers.scopes)
    for name in names:
        assert Image.open(demo_run / "figures" / f"{name}.png").width > 1500
        assert "Simulated data" in labels(demo_run / "figures" / f"{name}.svg")


def test_figures_show_the_saved_results(demo_run, results, saved_table):
    figures, candidates = demo_run / "figures", saved_table("candidates")
    assert set(candidates.query("rank == 1")["gene"]) < labels(figures / "heatmap-cancers.svg")
    steps = results.markers.scopes.loc["pan-cancer", ["measured", "top", "after_known", "candidates"]]
    assert {f"{count:,}" for count in steps} < labels(figures / "funnel.svg")
    lung_only = (
        candidates.query("scope != 'pan-cancer'").drop_duplicates("gene", keep=False).query("scope == 'lung'")
    )
    assert str(len(lung_only)) in labels(figures / "upset.svg")
    go = saved_table("go").query("scope == 'pan-cancer' and gene_list == 'top_expressed'")
    drawn = labels(figures / "go-0-pan-cancer.svg")
    for term in go.query("direction == 'enriched'").groupby("namespace").head(1)["term"]:
        assert any(label.startswith(term[:30]) for label in drawn)


def test_names_cannot_steer_files_or_be_read_as_formulas(awkward_report):
    assert {path.name for path in awkward_report.iterdir()} == {
        "report.html",
        "candidates.xlsx",
        "figures",
        "tables",
    }
    assert (awkward_report / "figures" / "go-1-b-a-frac-1-b.png").is_file()
    assert any("$\\frac" in label for label in labels(awkward_report / "figures" / "upset.svg"))
    assert {"SEPTIN2", "MARCHF1"} < labels(awkward_report / "figures" / "gene-maps-requested.svg")


def test_the_page_names_no_folder_of_this_machine(demo_run):
    assert str(demo_run.parent) not in (demo_run / "report.html").read_text(encoding="utf-8")


def test_one_patient_of_one_cancer_gets_a_page_without_comparisons(tmp_path, open_report):
    run(write_cohort(tmp_path, cancers=1, patients=1, cells=200, seed=3), tmp_path / "run")
    page = open_report(tmp_path / "run")
    assert page.locator(".tile").count() == 1
    assert page.locator("#compare, [data-name=upset], #explorer .panel ~ .panel").count() == 0
    assert "With one cancer" in page.inner_text(".limits")


def test_the_page_accounts_for_lost_cells_and_shows_settings_as_code(small_run, sections_of):
    results = load_results(small_run)
    cells, datasets = results.cohort.cells, results.cohort.datasets.copy()
    datasets.loc[datasets.index[0], ["removed_by_manifest", "removed_few_genes", "min_genes"]] = 61, 7, 200
    datasets.loc[datasets.index[0], "notes"] = "Set `values` for <b>."
    cohort = replace(results.cohort, datasets=datasets, cells=cells.assign(mito_share=0.0))
    sections = sections_of(replace(results, cohort=cohort))
    for words in (
        "7 with under 200 genes",
        "<small>not measured</small>",
        f"cells read, 61 were left out by their annotations, and {len(cells):,} cells passed quality control",
        "Set <code>values</code> for &lt;b&gt;.</li>",
    ):
        assert words in sections


def test_a_run_without_candidates_still_reports_the_papers_genes(small_run, report_of, open_report):
    results = load_results(small_run)
    paper = pd.DataFrame(
        {"scope": "pan-cancer", "gene": ["KDM5C", "PBX2"], "expression_rank": pd.array([1234, None], "Int64")}
    ).assign(fate=["known", ""], reason=["tumour suppressor", "not measured"])
    markers = replace(results.markers, reported=results.markers.reported.iloc[:0], paper=paper)
    page = open_report(report_of(replace(results, markers=markers)))
    assert set(page.locator(".tile li").all_inner_texts()) == {"No gene qualifies."}
    assert page.locator("#paper ~ div td").all_inner_texts() == [
        *("pan-cancer", "KDM5C", "1,234", "Known cancer gene", "tumour suppressor"),
        *("pan-cancer", "PBX2", "–", "–", "not measured"),
    ]
