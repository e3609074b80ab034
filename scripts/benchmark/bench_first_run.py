"""What a new user waits for: a fresh install, small commands, and tiny games on classes not seen before."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from timing import command, row, seconds, tenths, timed, within

import exactreg as xr

EXAMPLE = str(Path(__file__).parents[2] / "examples" / "forecasters.csv")
CLAIM = "verify", "regret >= sqrt(ldim*T)/2", "--where", "T >= ldim", "--horizons", "1..6", "--loss", "absolute"
TABLE = "table", "--classes", "experts:2..4", "--horizons", "2..12", "--loss", "absolute", "--column", "regret"
SMALL_COMMANDS = (
    "geometric experts:3 --stop 1/5 --loss absolute",
    "hedge 3 -T 8",
    "dimensions thresholds:7",
    "verify vc<=ldim<=log2(size) --classes all_binary:3 --no-cache",
    "guess regret --classes experts:2 --horizons 1..20 --loss absolute",
)
IN_PYTHON = f"""
import exactreg as xr
solution = xr.minimax_regret(xr.read_class({EXAMPLE!r}), 3, loss="log")
solution.value.exact, solution.learner().after("storm", 1).predict("clear")
"""


def commands(folder):
    settings = {"NUMBA_CACHE_DIR": folder, "EXACTREG_CACHE": folder, "EXACTREG_COMPILE": ""}
    place = {"env": {**os.environ, **settings}, "cwd": folder}
    run_here = partial(command, **place)
    examples = {
        "regret": partial(run_here, "regret", EXAMPLE, "--horizon", "20", "--loss", "absolute"),
        "verify": partial(run_here, *CLAIM, "--classes", "all_binary:1..4", status=1),
        "Python": partial(subprocess.run, [sys.executable, "-c", IN_PYTHON], check=True, **place),
        "table": partial(run_here, *TABLE, "--column", "finite_class_regret", "-o", "regret.tex", "-o", "regret.pdf"),
    }
    started = time.perf_counter()
    for name, example in examples.items():
        within(f"the README's example of {name}, on a fresh install", example, 4, patience=0)
    total = time.perf_counter() - started
    row("all of these", seconds(total), "", "", seconds(8), met=total < 8)
    for loss in ("absolute", "log", "square"):
        small = partial(run_here, "regret", EXAMPLE, "--horizon", "8", "--loss", loss)
        within(f"a small command, {loss} loss, warm", small, 0.6, patience=3)
    within("the README's example of regret, warm", examples["regret"], 0.6, patience=3)
    for line in SMALL_COMMANDS:
        run_here(*line.split())  # which may compile
        within(f"`{line}`, warm", partial(run_here, *line.split()), 0.6, patience=2)
    claim = partial(run_here, *CLAIM, "--classes", "all_binary:4", "--no-cache", status=1)
    within("a claim on all_binary(4), T <= 6, warm", claim, 2, patience=5)


def solve_all(classes, loss):
    return [xr.minimax_regret(hypotheses, 4, loss=loss).value for hypotheses in classes]


def tiny_games(count=2000):
    for kind, cell in (("0 and 1", round), ("tenths", lambda tenth: tenth)):
        for loss in ("absolute", "log"):
            tables = [[list(map(cell, cells)) for cells in tenths(4, 3, seed)] for seed in range(2 * count)]
            classes = list(map(xr.FiniteClass, tables))
            solve_all(classes[:count], loss)
            each = timed(partial(solve_all, classes[count:], loss), patience=0)[1] / count
            name = f"a tiny game on a new 4 x 3 class of {kind}, {loss} loss, T = 4"
            row(name, seconds(each), "", "", seconds(1e-4), met=each < 1e-4)


def run():
    with tempfile.TemporaryDirectory() as folder:
        commands(folder)
    tiny_games()
    limited = partial(command, "regret", "--loss", "absolute", "--memory", "1GB")
    within("refusing 8 experts at T = 1000 in 1 GB", partial(limited, "experts:8", "-T", "1000", status=3), 10)
    within("5 experts at T = 100 in 1 GB", partial(limited, "experts:5", "-T", "100"), patience=3)
