"""Whole commands, each in a new process."""

import os
import tempfile
from functools import partial
from pathlib import Path

from timing import command, within

EXAMPLE = str(Path(__file__).parents[2] / "examples" / "forecasters.csv")


def run():
    for loss in ("absolute", "log", "square"):
        with tempfile.TemporaryDirectory() as folder:
            arguments = "regret", EXAMPLE, "--horizon", "8", "--loss", loss
            small = partial(command, *arguments, env={**os.environ, "NUMBA_CACHE_DIR": folder})
            within(f"a small problem from a file, {loss} loss, with the kernels to compile", small, 20, patience=0)
            within("the same again", small, 1.5, patience=3)
    refused = ["regret", "experts:8", "--horizon", "1000", "--loss", "absolute", "--memory", "1GB"]
    within("refusing 8 experts at T = 1000 in 1 GB", partial(command, *refused, status=3), 10)
    fitting = ["regret", "experts:5", "--horizon", "100", "--loss", "absolute", "--memory", "1GB"]
    within("5 experts at T = 100 in 1 GB", partial(command, *fitting), patience=3)
