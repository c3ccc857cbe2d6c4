"""The manual defines every column, setting, manifest field and option, and its links lead somewhere."""

import re
from collections import Counter
from pathlib import Path

import click
import pandas as pd
import pytest

from pancan.cli import main
from pancan.cohort.entry import Dataset
from pancan.core.options import Options
from pancan.markers.result import COMPARISONS
from pancan.questions.settings import Question
from pancan.reference.settings import GeneListSettings
from pancan.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page.read_text("utf-8") for page in ROOT.glob("docs/*.md")}
SECTIONS = {name: type(value) for name, value in Settings() if isinstance(value, Options)}
PAGE_OF_SECTION = {
    "qc": "input.md",
    "cluster": "clustering.md",
    "markers": "markers.md",
    "filters": "reference-data.md",
    "enrich": "enrichment.md",
    "report": "report.md",
}


def code_spans(text):
    """Those of the running text. An example shows a name, but does not explain it."""
    return re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))


def defined_in(text):
    """The names in the first column of its tables."""
    return [name for cell in re.findall(r"^\|(.*?)\|", text, re.MULTILINE) for name in code_spans(cell)]


def columns_in(text):
    """`NAME_p` stands for that column of each comparison."""
    return [
        column
        for name in defined_in(text)
        for column in ({name.replace("NAME", comparison) for comparison in COMPARISONS})
    ]


def commands(group, path="pancan"):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield pytest.param(f"{path} {name}", command, id=name)


def test_every_column_is_defined_once_and_none_is_made_up(small_run):
    written = {
        path.name: set(pd.read_table(path, nrows=0).columns) for path in (small_run / "tables").iterdir()
    }
    shared, *sections = re.split(r"^### ", PAGES["tables.md"], flags=re.MULTILINE)
    assert set(columns_in(shared)) <= set().union(*written.values())
    described = []
    for section in sections:
        files, columns = code_spans(section.partition("\n")[0]), columns_in(section)
        present = set().union(*(written[file] for file in files))
        assert present - set(columns_in(shared)) - set(columns) == set(), f"{files}: not defined"
        assert set(columns) - present == set(), f"{files}: not written"
        assert max(Counter(columns).values()) == 1, f"{files}: defined twice"
        described += files
    assert sorted(described) == sorted(written)


@pytest.mark.parametrize("section", SECTIONS)
def test_every_setting_is_defined(section):
    page = PAGES[PAGE_OF_SECTION[section]]
    dotted = [span.removeprefix(f"{section}.") for span in code_spans(page) if span.startswith(f"{section}.")]
    assert set(SECTIONS[section].model_fields) - {*defined_in(page), *dotted} == set()


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("runs.md", set(Settings.model_fields) - {*SECTIONS, "questions"}),
        ("questions.md", set(Question.model_fields)),
        ("reference-data.md", set(GeneListSettings.model_fields)),
        ("input.md", {*Dataset.model_fields, "title", "clinical", "datasets"}),
    ],
)
def test_every_other_field_is_defined(page, names):
    assert names - set(defined_in(PAGES[page])) == set()


@pytest.mark.parametrize(("typed", "command"), list(commands(main)))
def test_every_option_is_explained_where_its_command_is(typed, command):
    pages = [text for text in PAGES.values() if typed in text]
    explained = {word for text in pages for span in code_spans(text) for word in span.split()}
    options = [each.opts for each in command.params if isinstance(each, click.Option)]
    assert pages
    assert [spellings for spellings in options if explained.isdisjoint(spellings)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [name for name in PAGES if f"](docs/{name}) |" not in readme] == []


def test_every_link_in_the_manual_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"
