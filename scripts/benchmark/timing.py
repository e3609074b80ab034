"""How everything is timed and reported."""

import random
import subprocess
import sys
import time
from fractions import Fraction

from exactreg.resources import compile_time


def timed(work, patience=1.0):
    """The result, and the best time of as many runs as fit in `patience` seconds, beside those of compiling."""
    times, started = [], time.perf_counter() - compile_time.seconds()
    while not times or time.perf_counter() - compile_time.seconds() - started < patience:
        before = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - before)
    return result, min(times)


def seconds(time_taken):
    return f"{time_taken * 1000:.3g} ms" if time_taken < 0.9995 else f"{time_taken:.3g} s"


def row(*cells, met):
    print("| " + " | ".join([*cells, {True: "met", False: "**missed**", None: ""}[met]]) + " |", flush=True)


def against(name, ours, rival_name, rival, target, same=lambda a, b: a == b):
    """Time both, warm, and insist on equal values."""
    ours()
    (value, our_time), (rival_value, rival_time) = timed(ours), timed(rival)
    if not same(value, rival_value):
        sys.exit(f"{name}: exactreg gives {value}, and {rival_name} gives {rival_value}")
    ratio = rival_time / our_time
    row(
        name,
        seconds(our_time),
        f"{rival_name}, {seconds(rival_time)}",
        f"{ratio:.{0 if ratio >= 20 else 1}f}x",
        f"{target}x",
        met=ratio >= target,
    )


def within(name, work, target=None, expected=None, patience=1.0):
    """Time some work, and check its result if one is known."""
    result, time_taken = timed(work, patience)
    if expected is not None and result != expected:
        sys.exit(f"{name}: the result is {result}, not {expected}")
    row(name, seconds(time_taken), "", "", seconds(target) if target else "", met=target and time_taken < target)
    return result


def command(*arguments, status=0, **options):
    finished = subprocess.run([sys.executable, "-m", "exactreg", *arguments], capture_output=True, text=True, **options)
    if finished.returncode != status:
        sys.exit(f"exactreg {' '.join(arguments)} ended with status {finished.returncode}: {finished.stderr}")
    return finished.stdout


def tenths(hypotheses, contexts, seed=0):
    """A random table of 1/10, ..., 9/10."""
    generator = random.Random(seed)
    return [[Fraction(generator.randint(1, 9), 10) for _ in range(contexts)] for _ in range(hypotheses)]
