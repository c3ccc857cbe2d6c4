"""Outside data in a run's folder, tables and page."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bulk_files import bulk_cohort, public_evidence
from click.testing import CliRunner

import pancan
from pancan.cli import main
from pancan.confirm.confirmation import Confirmation
from pancan.confirm.public.store import CONVERSION
from pancan.confirm.result import Outside
from pancan.confirm.wording import verdict_lines
from pancan.runs.records import save_record

expect = pytest.importorskip("playwright.sync_api").expect
NAME = "<b>ours</b> & =theirs"
OUTSIDE_TABLES = {"confirmation.tsv", "confirmed_shares.tsv", "programs.tsv"}


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def table_of(folder):
    return pd.read_table(folder / "tables" / "confirmation.tsv")


@pytest.fixture(scope="module")
def plain(small_run):
    return pancan.load_results(small_run)


@pytest.fixture(scope="module")
def genes(plain):
    """The brain's candidates, best first."""
    return plain.markers.reported.query("scope == 'brain' and fate == 'candidate'")["gene"].tolist()


@pytest.fixture(scope="module")
def files(plain, genes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bulk")
    levels, clinical = bulk_cohort(dict.fromkeys([*genes[:10], "GAPDH", *plain.profiles.genes[:300]]))
    levels.to_csv(folder / "levels.csv")
    clinical.assign(sex=["m", "f"] * 30).to_csv(folder / "patients.csv", index=False)
    return "--expression", folder / "levels.csv", "--clinical", folder / "patients.csv"


@pytest.fixture(scope="module")
def confirmed(small_run, genes, files, tmp_path_factory):
    """With public evidence, which only the run's folder holds afterwards, and with one cohort."""
    cache = tmp_path_factory.mktemp("fetched")
    verdicts = {
        ("TCGA-LGG", "tumour_vs_normal"): dict.fromkeys(genes[:5], "confirmed"),
        ("TCGA-GBM", "tumour_vs_normal"): {genes[3]: "contradicted"},
        ("TCGA-GBM", "survival"): {genes[0]: "contradicted", genes[6]: "confirmed"},
        ("Protein Atlas glioma", "staining"): {genes[4]: "contradicted", genes[5]: "confirmed"},
        ("TCGA-KIRC", "tumour_vs_normal"): {genes[7]: "confirmed"},
    }
    save_record(
        public_evidence(verdicts, [("MP6 Hypoxia", genes[2])]), cache / f"public-evidence-{CONVERSION}"
    )
    folder = shutil.copytree(small_run, cache.with_name("confirmed"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PANCAN_CACHE", str(cache))
        patch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("it must not use the network"))
        done = command(
            "confirm", folder, *files, "--cancer", "GBM", "--name", NAME, "--covariates", "age", "sex"
        )
    assert done.exit_code == 0, done.output
    return folder


def test_every_listed_gene_has_a_verdict_from_every_source_and_it_is_recorded(confirmed, plain, genes):
    table = table_of(confirmed)
    assert " ".join(table.columns).startswith(
        "source scope gene measure estimate low high p fdr samples verdict"
    )
    listed = {*plain.markers.reported["gene"], *plain.markers.near_misses["gene"]}
    assert all(
        sorted(rows) == sorted(listed) for _, rows in table.groupby(["source", "scope", "measure"])["gene"]
    )
    assert set(table["source"]) == {NAME, "TCGA-LGG", "TCGA-GBM", "Protein Atlas glioma"}
    own = table[table["source"] == NAME].set_index(["measure", "gene"])["verdict"]
    assert own["tumour_vs_normal"][genes[:3]].tolist() == ["confirmed", "contradicted", "not confirmed"]
    assert own["survival", genes[2]] == "confirmed" and "not measured" in set(own)
    recorded = json.loads((confirmed / "run.json").read_bytes())["confirmation"]
    assert len(recorded["public"]["checksums"]) == 24
    assert recorded["cohorts"][0]["options"]["covariates"] == ["age", "sex"]
    assert NAME in pd.read_excel(confirmed / "candidates.xlsx", "Outside data")["Raised in tumours"].iloc[0]


def test_support_needs_a_rise_and_no_contradiction_and_ignores_survival(confirmed, plain, genes):
    assert set(pancan.load_results(confirmed).confirmation.supported["gene"]) == {genes[0], genes[2]}
    stained = public_evidence({("Protein Atlas glioma", "staining"): {genes[5]: "confirmed"}})
    assert Confirmation(plain.markers, Outside(stained)).supported["gene"].tolist() == [genes[5]]


def test_one_genes_verdicts_are_told_in_words(confirmed, genes):
    lines = verdict_lines(pancan.load_results(confirmed).outside, {"brain": "brain"}, genes[0])["brain"]
    assert lines[0].startswith(f"raised in tumours, by {NAME} (GBM): confirmed; log2 fold change ")
    assert "raised in tumours, by TCGA-LGG (lower-grade glioma): confirmed; t 7.0" in lines
    assert "protein stained, by Protein Atlas glioma (glioma): not measured" in lines
    assert "contradicted; hazard ratio 1.65 (1.22 to 2.23)" in lines[-1]


def test_a_pan_cancer_verdict_needs_two_cancers(plain, genes):
    scopes = plain.markers.scopes.set_axis(["pan-cancer", "LUAD", "BRCA"])
    said = {
        "TCGA-LUAD": dict.fromkeys(genes[:3], "confirmed"),
        "TCGA-BRCA": {genes[0]: "confirmed", genes[1]: "contradicted"},
    }
    outside = Outside(public_evidence({(source, "tumour_vs_normal"): own for source, own in said.items()}))
    table = Confirmation(replace(plain.markers, scopes=scopes), outside).table()
    across = table[table["scope"] == "pan-cancer"].set_index("gene").loc[genes[:3]]
    assert across["verdict"].tolist() == ["confirmed", "not confirmed", "not measured"]
    assert across["note"].iloc[1] == "confirmed in LUAD; contradicted in BRCA"


def test_it_survives_a_rerun_and_never_feeds_a_score_rank_or_tier(
    confirmed, small_run, small_manifest, genes, tables_of, tmp_path
):
    def discovery(folder):
        return {name: digest for name, digest in tables_of(folder).items() if name not in OUTSIDE_TABLES}

    assert discovery(confirmed) == discovery(small_run)
    folder = shutil.copytree(confirmed, tmp_path / "run")
    for stage in (folder / "pancan-store").glob("markers-*"):
        shutil.rmtree(stage)  # so that the genes are ranked anew, with the outside data in place
    pancan.run(small_manifest, folder)
    assert tables_of(folder) == tables_of(confirmed)

    changed = {"filters": {"custom": genes[:2]}, "markers": {"candidates": 3}, "report": {"genes": ["GAPDH"]}}
    pancan.run(small_manifest, folder, pancan.Settings.model_validate(changed))
    after = table_of(folder).set_index(["source", "measure", "gene"]).sort_index()
    before = table_of(confirmed).set_index(["source", "measure", "gene"]).sort_index()
    assert after.loc[NAME, "survival", genes[2]].equals(before.loc[NAME, "survival", genes[2]])
    assert after.loc[NAME, "survival", "GAPDH"]["samples"] == 60


def test_cohorts_are_added_and_removed_and_a_refusal_changes_nothing(confirmed, files, tables_of, tmp_path):
    folder = shutil.copytree(confirmed, tmp_path / "run")
    for wrong, message in [(["--cancer", "brian"], "Did you mean 'brain'"), (["--remove", "x"], "not both")]:
        refused = command("confirm", folder, *files, *wrong)
        assert refused.exit_code == 2 and message in refused.stderr
    assert tables_of(folder) == tables_of(confirmed)

    results = pancan.confirm_genes(folder, files[1], "endometrial", genes=["GAPDH"])
    assert [cohort.about["name"] for cohort in results.outside.cohorts] == [NAME, "levels"]
    assert set(table_of(folder).query("gene == 'GAPDH'")["scope"]) == {"brain", "endometrial", "pan-cancer"}
    assert command("confirm", folder, "--remove", "levels").exit_code == 0
    assert tables_of(folder) == tables_of(confirmed)
    assert len(pancan.load_results(folder).outside.cohorts) == 1


def test_the_page_leads_with_supported_genes_and_filters_by_verdict(confirmed, genes, open_report):
    page = open_report(confirmed)
    assert set(page.locator("#supported a.gene").all_inner_texts()) == {genes[0], genes[2]}
    assert page.locator("#fetch-hint").count() == 0
    table = table_of(confirmed).query("scope == 'brain' and measure == 'tumour_vs_normal' and gene in @genes")
    measured = table.query("verdict != 'not measured'")["gene"].nunique()
    assert 2 < measured < len(genes)
    assert f"2 of {measured} measured" in page.inner_text("#supported")
    assert page.inner_text("#supported").count("Too little outside data for pan-cancer, ") == 1
    assert NAME in page.locator("#own-cohorts").inner_text()

    shown = expect(page.locator("#candidate-table .tabulator-row a.gene"))
    page.select_option("#filters [name=scope]", "brain")
    page.select_option("#filters [name=source]", "tumour_vs_normal")
    page.select_option("#filters [name=verdict]", "contradicted")
    shown.to_have_text([genes[1], genes[3]])
    page.select_option("#filters [name=source]", label="Protein Atlas glioma, brain")
    shown.to_have_text([genes[4]])
    page.select_option("#filters [name=verdict]", "")
    page.fill("#filters [name=text]", "MP6 hypoxia")
    shown.to_have_text([genes[2]])


def test_a_cancer_without_candidates_has_none_to_confirm(confirmed, sections_of):
    results = pancan.load_results(confirmed)
    markers = replace(results.markers, reported=results.markers.reported.query("scope != 'brain'"))
    assert "0 of 0 measured" not in sections_of(replace(results, markers=markers))


def test_a_card_has_the_tables_figures_and_curves_with_numbers_at_risk(confirmed, genes, open_report):
    page = open_report(confirmed, f"#gene={genes[2]}&scope=brain")
    card = page.locator("#card-outside")
    row = table_of(confirmed).query("source == @NAME and measure == 'survival' and gene == @genes[2]").iloc[0]
    assert "HR {:.2f} ({:.2f} to {:.2f})".format(*np.exp(row[["estimate", "low", "high"]].astype(float))) in (
        card.inner_text()
    )
    assert "MP6 Hypoxia" in card.inner_text() and card.locator("figure").count() == 4
    assert card.locator(".at-risk text:first-child").all_text_contents() == ["30", "30"]
    assert "Highest normal cell type" in page.locator("#card").inner_text()
    page.evaluate(f"location.hash = 'gene={genes[2]}&scope=breast'")
    expect(card.locator(".caution")).to_contain_text("too little outside data for breast")
    assert card.locator("details[open]").count() == 0


def test_without_outside_data_one_line_says_how_to_get_it_and_targets_are_shown(
    small_run, plain, open_report
):
    page = open_report(small_run)
    assert "pancan reference fetch" in page.locator("#fetch-hint").inner_text()
    assert page.locator("#supported, #confirmation, .verdict").count() == 0
    page.select_option("#target-filters [name=scope]", "brain")
    best = plain.targets.query("scope == 'brain'").head(10)
    expect(page.locator("#target-table a.gene")).to_have_text(best["gene"].tolist())
    assert page.locator("#target-table .patient-bars span").count() == best["patients"].sum()
