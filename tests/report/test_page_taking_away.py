"""What leaves the page: the shortlist, saved figures and paper."""

from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from page_reading import download, listed_genes
from PIL import Image

expect = pytest.importorskip("playwright.sync_api").expect


def test_the_rows_ticked_survive_a_reload_and_are_the_rows_exported(page, saved_table):
    candidates = saved_table("candidates")
    elsewhere = set(candidates.query("scope != 'lung'")["gene"])
    page.select_option("#filters [name=scope]", "lung")
    genes = [gene for gene in listed_genes(page) if gene in elsewhere][1::-1]
    for gene in genes:
        page.get_by_label(f"Shortlist {gene} for lung", exact=True).check()
    page.reload()
    expect(page.locator("#shortlist a")).to_have_text(genes)

    exported = pd.read_csv(BytesIO(download(page, page.locator("#export-shortlist"))))
    wanted = candidates.query("scope == 'lung'").set_index("gene").loc[genes].reset_index()
    figures = ["gene", "scope", "rank", "score", "log2fc", "fdr"]
    assert exported[figures].to_numpy().tolist() == wanted[figures].to_numpy().tolist()
    assert exported["data"].tolist() == ["simulated"] * 2


def colourfulness(png):
    return np.asarray(Image.open(BytesIO(png)).convert("RGB").convert("HSV"))[..., 1].mean()


def test_a_saved_figure_is_as_on_a_phones_screen_and_says_what_it_shows(open_report, demo_run, results):
    page = open_report(demo_run, width=390)
    assert download(page, page.locator("#get-workbook")) == (demo_run / "candidates.xlsx").read_bytes()
    page.select_option("#map-controls [name=colour]", "lineage")
    page.click("#enrichment .tab-list button:has-text('lung')")
    maps, terms = page.locator("#explorer figure"), page.locator("#enrichment figure:visible")
    for figure, title in ((maps, "Cluster map, all cancers, by Lineage"), (terms, "Enriched GO terms, lung")):
        drawing = ElementTree.fromstring(download(page, figure.get_by_text("SVG")))
        text = " ".join("".join(each.itertext()) for each in drawing.iterfind(".//{*}text"))
        assert text.startswith(f"{title} {results.cohort.title}") and "Simulated data" in text
        saved = download(page, figure.get_by_text("PNG"))
        assert Image.open(BytesIO(saved)).width > 2000
        on_screen = figure.locator("img, svg").first.screenshot()
        assert colourfulness(saved) > 0.6 * colourfulness(on_screen) > 0
    assert page.locator("figure:has(svg):not(:has-text('Simulated data'))").count() == 0


def test_print_keeps_the_map_and_cuts_nothing_without_a_word(page, results):
    page.select_option("#map-controls [name=colour]", "patient")
    page.select_option("#filters [name=fate]", "")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#scopes article:visible").count() == len(results.markers.scopes)
    assert page.locator("#enrichment figure:visible").count() == len(results.markers.scopes)
    assert page.locator("#enrichment .if-chosen:visible").count() == 1
    expect(page.locator("#enrichment .print-only")).to_be_visible()
    assert page.locator("#targets .printed-table a.gene").count() == 20
    expect(page.locator(".sidebar")).to_be_hidden()
    expect(page.locator("#explorer .legend")).to_be_visible()
    assert page.locator(".gene-list a:visible").count() == page.locator(".gene-list a").count()
    assert page.locator("details:not([open], .term, .screen-only)").count() == 0
    rows = len(results.markers.reported) + len(results.markers.near_misses)
    expect(page.locator("#candidates .printed-table")).to_contain_text(f"{rows:,}. The first 100 follow")
    assert page.locator("#candidates .printed-table a.gene:visible").count() == 100
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator("#methods details[open]").count() == 0
