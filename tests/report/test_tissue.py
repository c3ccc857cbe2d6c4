"""The maps of the tissue and of the genome, in the page and as figures."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from pancan.cohort.sections import image_table
from pancan.core.workers import start_workers
from pancan.readers.spatial.images import image_from_array
from pancan.report import tissue
from pancan.report.colours import CALL_COLOURS, RAMP, expression_levels
from pancan.report.copy_number import copy_number_map
from pancan.report.figures.copy_number import MAX_PATIENTS, drawn_groups
from pancan.runs.expression import read_expression
from pancan.runs.loading import load_results

ODD_NAME = "<b>$\\frac{$ a section</b>"


@pytest.fixture(scope="module")
def sectioned(small_run):
    """Each patient's cells lie on a lattice, as spots. The first section has a picture."""
    results = load_results(small_run)
    cells = results.cohort.cells
    row, column = np.divmod(cells.groupby("patient", observed=True).cumcount(), 10)
    section = cells["patient"].cat.rename_categories({cells["patient"].iloc[0]: ODD_NAME})
    cells = cells.assign(unit="spots", section=section, spatial_x=100.0 + 20 * column, spatial_y=20.0 * row)
    images = image_table([image_from_array(np.ones((100, 200, 3)), 0.5, ODD_NAME)])
    shares = results.annotation.cells.assign(tumour_share=column / 9)
    return replace(
        results,
        cohort=replace(results.cohort, cells=cells, images=images),
        annotation=replace(results.annotation, cells=shares),
    )


@pytest.fixture(scope="module")
def report(sectioned, report_of):
    return report_of(sectioned)


def dots(panel):
    """The colour at each place."""
    paths = panel.locator("path").evaluate_all(
        "ps => ps.map(p => [p.getAttribute('stroke'), p.getAttribute('d')])"
    )
    places = {
        (int(y), int(x)): colour for colour, shape in paths for x, y in re.findall(r"M(\d+) (\d+)", shape)
    }
    return pd.Series(places).sort_index()


def test_calls_and_genes_are_drawn_where_their_spots_lie(report, sectioned, open_report):
    page, own = open_report(report), sectioned.cells.query("section == @ODD_NAME")
    assert "mixture of cells" in page.inner_text("#tissue .guide")
    assert f"{len(sectioned.cells):,} spots" in page.inner_text("#summary .facts")
    page.locator(".tile a.gene").first.click()
    page.wait_for_selector("#card .evidence[open] .caution:has-text('tumour-rich spots')")
    page.keyboard.press("Escape")
    assert page.locator("#tissue-map .section").count() == sectioned.cells["section"].nunique()
    page.select_option("#tissue-controls [name=section]", label=ODD_NAME)
    panel = page.locator("#tissue-map .section")
    drawn = dots(panel)
    assert drawn.tolist() == own["malignant"].map(CALL_COLOURS).tolist()

    # The first spot lies at 100, 0 of a picture that is 400 wide.
    x, y, width = (float(panel.locator("image").get_attribute(name)) for name in ("x", "y", "width"))
    assert drawn.index[0] == pytest.approx((y, x + width / 4), abs=1)

    gene = sectioned.markers.reported["gene"].iloc[0]
    with start_workers(1) as workers:
        levels = expression_levels(read_expression(sectioned.cohort, [gene], own.index.to_numpy(), workers))[
            :, 0
        ]
    page.fill("#tissue-controls [name=gene]", gene.lower())
    page.wait_for_selector("#tissue-map a.gene")
    assert dots(panel).tolist() == [RAMP[level] for level in levels]
    page.click("#tissue-map a.gene")
    page.wait_for_selector("#card .section")
    assert dots(page.locator("#card .section:has(image)").first).tolist() == dots(panel).tolist()


def test_the_figures_name_their_sections_and_patients(report, sectioned):
    def labels(name):
        return {text.text for text in ElementTree.parse(report / "figures" / name).iterfind(".//{*}text")}

    assert {ODD_NAME, "Tumour share", "80 to 100%"} < labels("tissue.svg")
    patient, cancer = sectioned.annotation.copy_number.loc[0, ["patient", "cancer"]]
    assert {f"{patient}, {cancer}", "1", "22", "malignant"} < labels("copy-number.svg")


def test_the_page_shows_the_chosen_patients_saved_copy_number(report, sectioned, open_report):
    table = sectioned.annotation.copy_number
    table = table[(table["patient"] == table["patient"].iloc[-1]) & (table["call"] == "malignant")]
    first = table[table["group"] == table["group"].iloc[0]]
    page = open_report(report)
    page.select_option("#copy-number-controls select", first["patient"].iloc[0])
    row = page.locator("#copy-number-map .group").first
    assert row.locator("text").all_text_contents() == [
        "{group} ({cells})".format(**first.iloc[0]),
        "malignant",
    ]
    shown = [
        re.fullmatch(r"(\w+), .* log2 (.*)", text).groups()
        for text in row.locator("title").all_text_contents()
    ]
    assert [arm for arm, _ in shown] == first["arm"].tolist()
    assert [float(log2) for _, log2 in shown] == pytest.approx(first["log2"].tolist(), abs=0.0051)


def test_a_run_without_positions_has_no_tissue_section(demo_run):
    assert 'id="tissue"' not in (demo_run / "report.html").read_text(encoding="utf-8")


def test_what_is_drawn_of_the_tissue_is_bounded_and_covers_every_cancer(sectioned, monkeypatch):
    monkeypatch.setattr(tissue, "MAX_VALUES", 200)
    monkeypatch.setattr(tissue, "FEWEST_POINTS", 40)
    with start_workers(1) as workers:
        drawn = tissue.gather_tissue(sectioned, pd.Index(sectioned.profiles.genes[:2]), workers)
    assert 40 < len(drawn.points) == len(drawn.levels) <= 100
    assert (len(drawn.sections), drawn.sections["cancer"].nunique(), drawn.total) == (2, 2, 6)


def test_the_figure_of_many_patients_keeps_those_of_a_rare_cancer():
    table = pd.DataFrame({"patient": range(200), "cancer": ["common"] * 198 + ["rare"] * 2, "cells": 10})
    segment = {
        "group": "g",
        "call": "malignant",
        "chromosome": "1",
        "arm": "1p",
        "start": 1,
        "end": 2,
        "log2": 0,
    }
    assert drawn_groups(copy_number_map(table.assign(**segment)))["cancer"].value_counts().to_dict() == {
        "common": MAX_PATIENTS - 2,
        "rare": 2,
    }
