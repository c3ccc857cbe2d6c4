"""The command line. Commands import their work lazily, so that `--help` is instant."""

from typing import Any

import click

from pancan import __version__
from pancan.cli import clustering, genes, inputs, reports, runs
from pancan.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__)
def main() -> None:
    """Find candidate cancer markers across single-cell datasets."""


for _module in (runs, inputs, clustering, genes, reports):
    for _command in _module.COMMANDS:
        main.add_command(_command)
