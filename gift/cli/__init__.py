"""The `gift` command. Commands import their work inside their bodies, so that help is instant."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Any

import click

from gift.cli import building, curating, inspecting, learning, showing
from gift.cli.escaping import escaped
from gift.runtime.errors import GiftError, UsageError

_INTERRUPTED = 130  # As shells report SIGINT.
_ALLOCATIONS_A_COLLECTION = 100_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GiftError as error:
            click.echo(escaped(f"Error: {error}"), err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            click.echo("\nStopped. Finished work is kept: run the same command to go on.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="gift")
@click.option("--verbose", "-v", is_flag=True, help="Log what Beam and the models do.")
def main(verbose: bool) -> None:
    """Turn videos of people into an instruction dataset for social intelligence, and train VEGAS on it."""
    logging.basicConfig(level=logging.INFO if verbose else logging.CRITICAL)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A file name in another script must not crash an ASCII terminal.
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    # Beam and torch import a million objects that never die. An unchanged rerun feels each pass over them.
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    atexit.register(gc.freeze)


for command in (*building.COMMANDS, *showing.COMMANDS, *inspecting.COMMANDS, *curating.COMMANDS, *learning.COMMANDS):
    main.add_command(command)
