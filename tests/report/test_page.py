"""The page, used in a browser as a reader would."""

import re
from io import BytesIO

import pandas as pd
import pytest
from page_reading import column, dots_by_colour, download, listed_genes

from pancan.core.workers import start_workers
from pancan.markers.result import COMPARISONS
from pancan.reference.genes import gene_table
from pancan.report.colours import RAMP, expression_levels
from pancan.report.wording import PAN_CANCER_FIGURES
from pancan.runs.expression import read_expression

expect = pytest.importorskip("playwright.sync_api").expect


def test_first_screen_has_the_best_genes_their_tiers_and_the_limits(page, saved_table, results):
    best = saved_table("candidates").groupby("scope", sort=False).head(5)
    assert page.locator(".tile a.gene").all_inner_texts() == list(best["gene"])
    assert page.locator(".tile .tier").all_inner_texts() == list(best["tier"])
    assert page.locator(".limits li").all_inner_texts() == results.markers.limits
    for part in (page.locator(".tile").last, page.locator(".limits"), page.locator(".notice")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator("#summary .banner")).to_contain_text("Simulated")
    assert page.locator("section:not(:has(.guide))").count() == 0
    headings = page.locator("section > header h2").all_text_contents()
    assert page.locator("nav a").all_text_contents() == ["Summary", *headings]

    counts = page.locator(".tile small:last-child").all_inner_texts()
    whole, *cancers = ([int(number) for number in re.findall(r"\d+", text)] for text in counts)
    assert whole == [sum(each) for each in zip(*cancers, strict=True)]
    expect(page.locator("#summary .facts")).to_contain_text(f"{whole[1]} patients with tumour tissue")
    tiers = saved_table("candidates").query("scope == 'lung'")["tier"].value_counts()
    links = page.locator(".tile a[data-scope=lung]")
    assert set(links.all_inner_texts()) == {f"{count} {tier}" for tier, count in tiers.items()}
    page.click(f".tile a[data-scope=lung][data-tier={tiers.index[-1]}]")
    expect(page.locator("#candidate-table .tabulator-page-counter")).to_contain_text(
        f"of {tiers.iloc[-1]} row"
    )


def test_numbers_equal_those_of_the_tables(page, saved_table):
    lung = saved_table("candidates").query("scope == 'lung'")
    page.select_option("#filters [name=scope]", "lung")
    page.select_option("#candidate-table .tabulator-page-size", "100")
    assert listed_genes(page) == list(lung["gene"])
    static = page.locator("#scopes article", has=page.locator("h3", has_text="lung")).locator("table").first
    for place, name in ((4, "score"), (5, "log2fc")):
        written = [f"{value:.2f}" for value in lung[name]]
        assert column(page, name) == written
        assert static.locator(f"td:nth-child({place})").all_text_contents() == written[:10]
    assert [float(text) for text in column(page, "fdr")] == pytest.approx(
        list(lung["fdr"]), rel=0.05, abs=5e-4
    )
    fdrs = [text.partition("against")[0] for text in static.locator("td:nth-child(7)").all_text_contents()]
    assert fdrs == column(page, "fdr")[:10]


def test_pan_cancer_figures_are_explained_wherever_they_are_shown(page):
    page.locator(".tile a.gene").first.click()
    for place in ("#candidates", "#scopes", "#card"):
        expect(page.locator(f"{place} .pan-cancer-figures")).to_have_text(PAN_CANCER_FIGURES)


def test_table_filters_searches_and_sorts(page, saved_table):
    candidates, known = saved_table("candidates"), saved_table("known")
    page.select_option("#filters [name=tier]", "strong")
    page.check("#filters [name=surface]")
    assert listed_genes(page) == list(candidates.query("tier == 'strong' and surface")["gene"].head(15))
    page.select_option("#filters [name=tier]", "")
    page.uncheck("#filters [name=surface]")

    page.select_option("#filters [name=fate]", "known")
    page.click("#candidate-table .tabulator-col[tabulator-field=log2fc]")
    assert column(page, "log2fc") == [f"{value:.2f}" for value in known["log2fc"].nlargest(15)]

    gene = known["gene"].iloc[0]
    page.fill("#filters [name=text]", f" {gene.lower()} ")
    expect(page.locator(f"#candidate-table a.gene:not(:text-is('{gene}'))")).to_have_count(0)
    assert gene in listed_genes(page)
    page.select_option("#filters [name=fate]", "candidate")
    expect(page.locator("#table-hint")).to_contain_text(f"{gene} is not in this selection")


def test_a_card_has_its_own_link_and_all_the_evidence(open_report, demo_run, saved_table):
    row = saved_table("candidates").query("scope == 'breast'").iloc[0]
    page = open_report(demo_run, f"#gene={row['gene']}&scope=breast")
    card = page.locator("#card")
    expect(card.locator("h2")).to_have_text(f"{row['gene']} {row['name']}")
    expect(card.locator("details[open] .sentence")).to_have_text(row["summary"])
    expect(card.locator("details[open] .reason")).to_have_text(
        f"Its tier is {row['tier']}. {row['tier_reason']}"
    )
    effects = [row[f"{key}_log2fc"] for key in COMPARISONS]
    expect(card.locator("details[open] td:nth-child(2)")).to_have_text(
        ["not compared" if pd.isna(effect) else f"{effect:.2f}" for effect in effects]
    )
    ids = gene_table().loc[row["gene"]]
    links = card.locator(".links a").evaluate_all("links => links.map(link => link.href)")
    assert [link.rsplit("/", 1)[1] for link in links] == [
        ids["entrez"],
        f"carddisp.pl?gene={row['gene']}",
        ids["ensembl"],
    ]
    assert card.locator("figure svg.panel").count() == 6
    assert card.locator("figure").count() == 5

    page.keyboard.press("Escape")
    expect(card).to_be_hidden()
    page.locator("#candidate-table .tabulator-row a.gene").last.click()
    place = page.evaluate("scrollY")
    card.get_by_role("button", name="Close").click()
    assert page.evaluate("scrollY") == place > 0


def test_any_measured_gene_is_found_with_its_fate_and_reason(page, saved_table):
    page.fill("#search", "gapd")  # a former symbol of GAPDH, which is excluded
    page.press("#search", "Enter")
    ledger = saved_table("genes").query("gene == 'GAPDH'")
    expect(page.locator("#card td small")).to_have_text(list(ledger["reason"]))
    expect(page.locator("#card td:nth-child(3)")).to_have_text(
        [f"{rank:,}" for rank in ledger["expression_rank"]]
    )
    page.click("#card button:has-text('Close')")
    page.fill("#search", "no such gene")
    expect(page.locator("#suggestions")).to_have_text("No human gene has this name.")


def test_maps_recolour_with_one_scale_across_panels(page, results):
    panels, legend = page.locator("#explorer .panel"), page.locator("#explorer .legend")
    for choice, word in (
        ("cancer", "ovarian"),
        ("malignant", "normal"),
        ("outlier", "inlier"),
        ("entropy", "nats"),
    ):
        page.select_option("#map-controls [name=colour]", choice)
        expect(legend).to_contain_text(word)
    for choice in ("patient", "lineage"):
        page.select_option("#map-controls [name=colour]", choice)
        expect(legend.locator("rect")).to_have_count(results.cells[choice].nunique())

    gene = results.markers.reported["gene"].iloc[0]
    page.fill("#map-controls [name=gene]", gene.lower())
    expect(page.locator("#explorer figcaption")).to_contain_text(f"Expression of {gene}")
    with start_workers() as workers:
        levels = expression_levels(
            read_expression(results.cohort, [gene], results.cells.index.to_numpy(), workers)
        )[:, 0]
    for place, cancer in enumerate(results.markers.scopes.index[1:], start=1):
        own = pd.Series(levels[results.cells["cancer"] == cancer])
        drawn = {colour: dots for colour, dots in dots_by_colour(panels.nth(place)).items() if colour in RAMP}
        assert drawn == {RAMP[level]: cells for level, cells in own[own >= 0].value_counts().items()}


def test_two_cancers_are_compared_by_their_evidence(page, saved_table, results):
    page.select_option("#pair [name=first]", "lung")
    page.select_option("#pair [name=second]", "ovarian")
    shared, lung, ovarian, undecided = (
        set(box.locator("a.gene").all_text_contents()) for box in page.locator(".gene-list").all()
    )
    listed = saved_table("candidates").query("scope in ('lung', 'ovarian')")
    assert sorted([*shared, *lung, *ovarian, *undecided]) == sorted(set(listed["gene"]))
    evidence = results.markers.evidence.astype({"scope": str, "gene": str})
    effects = evidence.pivot(index="gene", columns="scope", values="log2fc").loc[listed["gene"].unique()]
    assert shared == set(effects.query("lung >= 1 and ovarian >= 1").index)
    assert lung and lung <= set(effects.query("lung >= 1 and not ovarian >= 0.5").index)
    assert ovarian and ovarian <= set(effects.query("ovarian >= 1 and not lung >= 0.5").index)

    gene = min(ovarian & set(effects.dropna(subset="lung").index))
    page.locator(f"#comparison svg a[*|href^='#gene={gene}&']").first.dispatch_event("click")
    expect(page.locator("#card .evidence[open] .scope")).to_have_text(["ovarian", "lung"])
    page.keyboard.press("Escape")
    comparison = page.locator("#comparison")
    expect(comparison).to_contain_text("log2 FC in ovarian")
    expect(comparison.locator("th")).to_have_text(["GO term", "lung", "ovarian"])
    expect(comparison.locator("figure").last).to_contain_text("malignant")
    page.select_option("#pair [name=second]", "lung")
    expect(comparison).to_have_text("Pick two different cancers.")


def test_users_names_stay_text_and_a_phone_needs_no_sideways_scrolling(
    open_report, awkward_report, awkward_names
):
    page = open_report(awkward_report, width=390)
    expect(page.locator("h1")).to_have_text(awkward_names["dataset"])
    expect(page.locator("#cohort td b").first).to_have_text(awkward_names["dataset"])
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for section, name in (("#cohort", "td b"), ("#scopes", "td a.gene"), ("#candidate-table", "a.gene")):
        scroller = page.locator(section).locator(".scroll, .tabulator-tableholder").first
        assert scroller.evaluate("box => (box.scrollLeft = 400) && box.scrollLeft") == 400
        assert 0 < scroller.locator(name).first.bounding_box()["x"] < 100
    page.locator("img").evaluate_all("images => Promise.all(images.map(image => image.decode()))")
    page.select_option("#map-controls [name=colour]", "patient")
    expect(page.locator("#explorer .legend")).to_contain_text(awkward_names["patient"])

    page.locator("#candidate-table .tabulator-row input").first.check()
    page.select_option("#filters [name=scope]", awkward_names["cancer"])
    assert set(column(page, "scope")) == {awkward_names["cancer"]}
    page.locator("#candidate-table .tabulator-row input").last.check()
    exported = pd.read_csv(BytesIO(download(page, page.locator("#export-shortlist"))))
    assert "'=SUM(A1)" in set(exported["name"])
    assert "'" + awkward_names["cancer"] in set(exported["scope"])

    expect(page.locator("#unmeasured")).to_contain_text("OR4F5")
    page.click("#summary p a.gene:has-text('SEPTIN2')")
    expect(page.locator("#card svg.panel")).to_have_count(3)
    assert page.locator("i, img[src=x], .scope b").count() == 0
    assert page.title().endswith("pancan report")
