"""The tutorial's commands, run as printed, give the output that it quotes."""

import re
import shlex
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

from pancan.cli import main

ROOT = Path(__file__).parents[1]


def test_the_tutorial_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text("utf-8"), re.DOTALL)
    for kind, text in blocks:
        if kind == "sh":
            result = CliRunner().invoke(main, shlex.split(text)[1:])
            assert result.exit_code == 0, result.output
        else:
            printed = result.output if kind == "text" else Path("cohort.yaml").read_text("utf-8")
            assert [line for line in text.splitlines() if line not in printed] == []
    assert "Simulated data." in result.output
    strong = pd.read_table("run/tables/candidates.tsv").query("tier == 'strong'")
    assert set(strong["gene"]) == set(pd.read_table("data/truth.tsv").query("kind == 'marker'")["gene"])


def test_example_data_never_go_into_a_folder_that_exists(tmp_path):
    result = CliRunner().invoke(main, ["example-data", str(tmp_path)])
    assert result.exit_code == 2
    assert not list(tmp_path.iterdir())
