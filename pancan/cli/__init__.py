"""The command line. Commands import their work lazily, so that `--help` is instant."""

import atexit
import gc
from typing import Any

import click

from pancan import __version__
from pancan.cli import clustering, confirm, genes, inputs, reports, runs
from pancan.core.allocator import keep_freed_memory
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
    # The libraries load millions of lasting objects. Sweeping them often, and at exit, costs seconds.
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)
    keep_freed_memory()


for _module in (runs, inputs, clustering, genes, reports, confirm):
    for _command in _module.COMMANDS:
        main.add_command(_command)
