"""The command line: options in, text out."""

import gc
import io
import os
import signal
import sys
from collections import Counter
from importlib import import_module
from typing import Any

import click

from exactreg import __version__
from exactreg.cli.outcomes import reporting
from exactreg.errors import InvalidInput

# Each is the function `command` of the module of that name, imported only when it is needed.
COMMANDS = (
    "regret",
    "geometric",
    "anytime",
    "hedge",
    "monitoring",
    "risk",
    "expected",
    "dimensions",
    "mistakes",
    "position",
    "strategy",
    "potential",
    "bound",
    "quantities",
    "verify",
    "table",
    "guess",
    "check",
    "play",
    "cite",
)
_OBJECTS_PER_COLLECTION = 50_000  # at Python's default, much of the time of importing goes to looking for garbage


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"exactreg.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, rest)
        return name, command, rest

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with reporting():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reporting():
            return super().invoke(ctx)


def _refuse_repeats(command: click.Command, words: list[str]) -> None:
    """click would keep the last value of an option, and drop the others without a word."""
    trial = click.Context(command, resilient_parsing=True, **command.context_settings)
    *_, given = command.make_parser(trial).parse_args(list(words))
    for option, times in Counter(given).items():
        if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag or option.count):
            raise InvalidInput(f"{max(option.opts, key=len)} is given {times} times, and takes one value")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="exactreg")
def cli() -> None:
    """Exact minimax regret, Shtarkov sums and dimensions of hypothesis classes.

    Exit status: 0 done, 1 a claim or certificate is false, 2 bad input, 3 too large or undecided, 4 a failure of
    the machinery, such as a lost worker or a full disk.
    """


def main() -> None:
    # Python's own handler would wait for the compiler or for a long multiplication to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show must not cost the result
        sys.stdout.reconfigure(errors="backslashreplace")
    # As numpy loads, its idle threads would spin for a tenth of a second. This is a power of two, in cycles.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        cli(windows_expand_args=False)  # a * in a formula is no pattern of file names
    finally:
        _drop_unwritten_output()
        gc.freeze()  # spares a last search for garbage among all the modules


def _drop_unwritten_output() -> None:
    """Python would try once more on its way out, and replace the status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
