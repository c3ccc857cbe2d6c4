"""Takes the pictures in docs/ and the copy of the demo's report in reports/, from fresh runs.

python scripts/manual_pictures.py
"""

import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
WIDTH, HEIGHT, GAP = 1320, 820, 12
COMMANDS = ("demo -o demo", "example-data data", "init data -o cohort.yaml", "run cohort.yaml -o tutorial")


def opened(browser: Browser, run: Path, height: int) -> Page:
    page = browser.new_page(viewport={"width": WIDTH, "height": height}, reduced_motion="reduce")
    page.goto((run / "report.html").as_uri())
    page.wait_for_selector("body[data-ready]")
    return page


def picture(page: Page) -> Image.Image:
    page.wait_for_timeout(500)  # until the sidebar marks the section in view
    return Image.open(BytesIO(page.screenshot()))


def card(page: Page) -> Image.Image:
    page.locator(".tile:has-text('breast') a.gene").first.click()
    page.wait_for_selector("#card .panel")
    taken = picture(page)
    page.keyboard.press("Escape")
    return taken


def section(page: Page, name: str) -> Image.Image:
    page.locator(f"#{name}").evaluate("section => section.scrollIntoView({behavior: 'instant'})")
    return picture(page)


def four_views(page: Page) -> Image.Image:
    page.select_option("#map-controls [name=colour]", "lineage")
    views = [section(page, "summary"), card(page), section(page, "maps"), section(page, "compare")]
    sheet = Image.new("RGB", (2 * WIDTH + 3 * GAP, 2 * HEIGHT + 3 * GAP), "#c4cad2")
    for place, view in enumerate(views):
        sheet.paste(view, (GAP + place % 2 * (WIDTH + GAP), GAP + place // 2 * (HEIGHT + GAP)))
    return sheet


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, sync_playwright() as driver:
        for command in COMMANDS:
            subprocess.run([sys.executable, "-m", "pancan", *command.split()], cwd=scratch, check=True)
        demo, tutorial = Path(scratch) / "demo", Path(scratch) / "tutorial"
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        pictures = {
            "demo-report": four_views(opened(browser, demo, HEIGHT)),
            "tutorial-summary": picture(opened(browser, tutorial, 600)),
            "tutorial-card": card(opened(browser, tutorial, 1160)),
        }
        for name, taken in pictures.items():
            taken.save(ROOT / "docs" / f"{name}.png", optimize=True)
        shutil.copy(demo / "report.html", ROOT / "reports" / "demo.html")
