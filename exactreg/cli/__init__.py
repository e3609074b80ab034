"""The command line: options in, text out."""

import io
import signal
import sys
from importlib import import_module
from typing import Any

import click

from exactreg import __version__
from exactreg.cli.common import BAD_INPUT, TOO_LARGE_OR_UNDECIDED
from exactreg.errors import InvalidInput, TooLarge, Undecided

# Each is the function `command` of the module of that name, imported only when it is needed.
COMMANDS = (
    "regret",
    "risk",
    "expected",
    "dimensions",
    "bound",
    "quantities",
    "verify",
    "table",
    "guess",
    "check",
    "play",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"exactreg.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InvalidInput, TooLarge, Undecided) as error:
            kind = (
                "Too large" if isinstance(error, TooLarge) else "Undecided" if isinstance(error, Undecided) else "Error"
            )
            click.echo(f"{kind}: {error}", err=True)
            ctx.exit(BAD_INPUT if isinstance(error, InvalidInput) else TOO_LARGE_OR_UNDECIDED)
        except KeyboardInterrupt:  # click would exit with 1, which here means that a claim is false
            ctx.exit(128 + signal.SIGINT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="exactreg")
def cli() -> None:
    """Exact minimax regret, Shtarkov sums and dimensions of hypothesis classes.

    Exit status: 0 done, 1 a claim or certificate is false, 2 bad input, 3 too large or undecided.
    """


def main() -> None:
    # Python's own handler would wait for the compiler or for a long multiplication to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show must not cost the result
        sys.stdout.reconfigure(errors="backslashreplace")
    cli()
