import shutil
from dataclasses import replace

import pandas as pd
import pytest
from renaming import renamed

from pancan.core.workers import start_workers
from pancan.report.content import gather_content
from pancan.report.page import render_body
from pancan.report.settings import ReportSettings
from pancan.report.stage import write_report
from pancan.report.staged import Staged
from pancan.runs.loading import load_results


@pytest.fixture(scope="session")
def results(demo_run):
    return load_results(demo_run)


@pytest.fixture(scope="session")
def saved_table(demo_run):
    return lambda name: pd.read_table(demo_run / "tables" / f"{name}.tsv")


@pytest.fixture(scope="session")
def report_of(tmp_path_factory):
    def write(results, genes=()):
        folder = tmp_path_factory.mktemp("report")
        with start_workers() as workers:
            write_report(results, ReportSettings(genes=genes), staged=Staged(folder), workers=workers)
        return folder

    return write


@pytest.fixture(scope="session")
def sections_of():
    """The page's HTML alone, which is far quicker than a report."""

    def render(results):
        with start_workers(1) as workers:
            return render_body(gather_content(results, [], workers), []).sections

    return render


@pytest.fixture(scope="session")
def awkward_names():
    """Text that a page, a figure, a file name or a spreadsheet might take for an instruction."""
    return {
        "dataset": "<img src=x onerror=\"document.title='run'\"></script>",
        "sample": "=1+1",
        "cancer": "@<b>../a$\\frac{$ 癌 & #1</b>",
        "patient": "<i>{{ 7*7 }}</i>",
    }


@pytest.fixture(scope="session")
def awkward_report(small_run, awkward_names, report_of):
    results = load_results(small_run)
    cells, datasets = results.cohort.cells, results.cohort.datasets.index
    plain = (datasets[0], datasets[1], cells["cancer"].iloc[0], cells["patient"].iloc[0])
    results = renamed(results, dict(zip(plain, awkward_names.values(), strict=True)))
    # The simulated cohort measures only some genes, so two of them take the names that spreadsheets spoil.
    genes = dict(zip(results.markers.reported["gene"].unique()[:2], ("SEPTIN2", "MARCHF1"), strict=True))
    results = renamed(results, genes | {new: old for old, new in genes.items()})
    reported = results.markers.reported.copy()
    reported.loc[0, "name"] = "=SUM(A1)"
    return report_of(
        replace(
            results,
            cohort=replace(results.cohort, title=awkward_names["dataset"]),
            markers=replace(results.markers, reported=reported),
        ),
        genes=("SEPT2", "marchf1", "OR4F5"),
    )


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("no Chromium on PATH")
    with playwright.sync_playwright() as driver:
        playwright.expect.set_options(timeout=20_000)  # for a busy machine
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser):
    """Opens a report. The test fails on any console error, and on any request that would leave the file."""
    context = browser.new_context(viewport={"width": 1366, "height": 800}, offline=True)
    problems = []

    def note_request(request):
        if not request.url.startswith(("data:", "blob:")) and not request.is_navigation_request():
            problems.append(request.url)

    def open_page(folder, fragment="", width=1366):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on(
            "console", lambda message: message.type in ("error", "warning") and problems.append(message.text)
        )
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", note_request)
        page.goto((folder / "report.html").as_uri() + fragment)
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    context.close()
    assert problems == []


@pytest.fixture
def page(open_report, demo_run):
    return open_report(demo_run)
