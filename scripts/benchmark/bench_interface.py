"""The public functions and commands that no other section times at two sizes. These have no targets.

The larger size has about ten times the input, or needs about ten times the work, so a ratio far above 10 is a gap.
Growth in memory is printed from 50 MB on. EXACTREG_ONLY may choose the cases by a part of their label.

A case is a label, two sizes, and a function that builds the input of a size and returns the call to time. Each call is
timed once, on an input of its own, since results remember what they have computed.
"""

import gc
import os
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil
from interface import of_classes, of_games, of_learners, of_results
from interface.inputs import SECONDS
from timing import row, seconds, timed

import exactreg as xr


@contextmanager
def growth():
    """A list of samples of how far this process's memory has grown, in bytes."""
    gc.collect()
    process, samples, over = psutil.Process(), [0], threading.Event()
    start = process.memory_info().rss

    def watch():
        while not over.wait(0.02):
            samples.append(process.memory_info().rss - start)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        over.set()
        watcher.join()


def attempt(case, n):
    """The time, or None if there was a refusal, and what to print."""
    stage = "its input"
    try:
        with xr.limits(seconds=SECONDS):
            work = case(n)
        stage = "the call"
        with xr.limits(seconds=SECONDS), growth() as samples:
            time_taken = timed(work, 0)[1]
    except (xr.TooLarge, xr.Undecided, SystemExit) as refusal:  # the last is a command's
        return None, f"**{stage} refused**: {' '.join(str(refusal).split())}"
    return time_taken, seconds(time_taken) + f", {max(samples) / 1e6:.0f} MB" * (max(samples) >= 5e7)


def measure(label, small, large, case):
    warm = attempt(case, small)  # compiles and imports
    first, before = attempt(case, small) if warm[0] else warm
    second, after = attempt(case, large) if first else (None, "not tried")
    ratio = f"{second / first:.1f}x the time" if second else ""
    row(f"{label}: {large:,}", after, f"at {small:,}, {before}", ratio, "", met=None)


def run():
    with tempfile.TemporaryDirectory() as folder:
        for group in (*of_classes.GROUPS, *of_games.GROUPS, *of_learners.GROUPS, *of_results.GROUPS):
            for label, *case in group(Path(folder)):
                if os.environ.get("EXACTREG_ONLY", "") in label:
                    measure(label, *case)
