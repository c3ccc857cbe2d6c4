"""Time to write a finished run's report, its size, and how soon the page can be used.

python benchmarks/report.py RUN_FOLDER
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from pancan.core.workers import start_workers
from pancan.report.settings import ReportSettings
from pancan.report.stage import write_report
from pancan.report.staged import Staged
from pancan.runs.loading import load_results

OPENINGS = 3


def seconds_until_ready(page_file: Path) -> float:
    """CPU time of the page's own thread, until the tables, the maps and the comparison are all drawn."""
    seconds = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(OPENINGS):
            with browser.new_page(viewport={"width": 1366, "height": 800}) as page:
                tools = page.context.new_cdp_session(page)
                tools.send("Performance.enable", {"timeDomain": "threadTicks"})
                page.goto(page_file.as_uri())
                page.wait_for_function("() => 'ready' in document.body.dataset", polling=250)
                metrics = tools.send("Performance.getMetrics")["metrics"]
                seconds += [metric["value"] for metric in metrics if metric["name"] == "ThreadTime"]
    return median(seconds)


def main(run: str) -> None:
    results = load_results(run)
    with tempfile.TemporaryDirectory() as folder, start_workers(threads=1) as workers:
        start = time.process_time()
        write_report(results, ReportSettings(), staged=Staged(Path(folder)), workers=workers)
        print(f"Writing, on one core: {time.process_time() - start:.1f} CPU-seconds")
        page_file = Path(folder) / "report.html"
        print(f"Size: {page_file.stat().st_size / 1e6:.1f} MB")
        print(f"Ready after {seconds_until_ready(page_file):.1f} CPU-seconds (median of {OPENINGS})")


if __name__ == "__main__":
    main(*sys.argv[1:])
