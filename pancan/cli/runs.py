"""Commands that make a run, or question one."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pancan.errors import InputError

if TYPE_CHECKING:
    from pancan.runs.results import Results

_FOLDER = click.Path(file_okay=False, path_type=Path)


def _run_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--config", type=click.Path(dir_okay=False, path_type=Path), help="Settings, as YAML."),
        click.option(
            "--preset",
            type=click.Choice(["default", "paper"], case_sensitive=False),
            help="'paper' follows the published procedure.",
        ),
        click.option("--seed", type=int, help="Seed of every random step.  [default: 0]"),
        click.option("--threads", type=int, help="Cores to use.  [default: all]"),
        click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler for the per-shard work."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("manifest", type=click.Path(path_type=Path))
@click.option("-o", "--out", type=_FOLDER, required=True, help="The run folder.")
@_run_options
def run(manifest: Path, out: Path, config: Path | None, scheduler: str | None, **overrides: Any) -> None:
    """Turn the datasets of a manifest into a candidate report."""
    from pancan.api import job
    from pancan.settings import load_settings

    _close(job.run(manifest, out, load_settings(config, **overrides), scheduler=scheduler), out)


@click.command()
@click.option("-o", "--out", type=_FOLDER, default="reports/demo", help="The run folder.")
@_run_options
def demo(out: Path, config: Path | None, scheduler: str | None, **overrides: Any) -> None:
    """Do the whole job, offline, on a simulated cohort."""
    from pancan.api.demo import run_demo
    from pancan.settings import load_settings

    _close(run_demo(out, load_settings(config, **overrides), scheduler=scheduler), out)


@click.command("example-data")
@click.argument("folder", type=_FOLDER)
def example_data(folder: Path) -> None:
    """Write four simulated datasets into a new FOLDER, for the tutorial."""
    from pancan.demo.simulate import write_cohort

    if folder.exists():
        raise InputError(f"{folder} exists already. Choose a new folder.")
    write_cohort(folder, cancers=2).unlink()  # the tutorial drafts its own manifest
    click.echo(f"Wrote simulated datasets to {folder}. truth.tsv lists the genes that were planted.")


def _close(results: "Results", out: Path) -> None:
    from pancan.report.closing import closing_lines

    click.echo("\n".join([*closing_lines(results), f"Report: {out / 'report.html'}"]))


@click.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.argument("genes", metavar="GENE...", nargs=-1, required=True)
@click.option("--scope", help="Only this cancer, pan-cancer, or a question's name.")
def explain(folder: Path, genes: tuple[str, ...], scope: str | None) -> None:
    """Say why a gene, given by symbol, alias or id, is or is not a candidate."""
    from pancan.runs.explain import explain_gene

    click.echo(
        "\n\n".join(explain_gene(folder, gene, scope) for given in genes for gene in given.split(",") if gene)
    )


COMMANDS = [run, demo, example_data, explain]
