"""The largest exact games: each in a process of its own, within 10 minutes and 12 GB.

EXACTREG_RECORDS may choose some by their places, as in "0 2". Each value goes to docs/records.json, for the atlas.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import row, seconds, tenths

import exactreg as xr

RECORDS = [
    ("experts:3", 4000, "absolute"),
    ("experts:4", 900, "absolute"),
    ("experts:5", 350, "absolute"),
    ("experts:6", 170, "absolute"),
    ("experts:8", 75, "absolute"),
    ("thresholds:7", 38, "absolute"),
    ("tenths 6 x 3", 110, "log"),
]
RESULTS = Path(__file__).parents[2] / "docs" / "records.json"


def solve(source, horizon, loss):
    """What the command prints, its time, and its peak memory."""
    options = ["--horizon", str(horizon), "--loss", loss, "--json", "--memory", "12GB", "--seconds", "600"]
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "exactreg", "regret", source, *options], stdout=subprocess.PIPE)
    printed, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
    return printed and json.loads(printed), time.perf_counter() - started, usage.ru_maxrss * 1024


def run():
    for place in map(int, os.environ.get("EXACTREG_RECORDS", "").split() or range(len(RECORDS))):
        name, horizon, loss = RECORDS[place]
        with tempfile.TemporaryDirectory() as folder:
            xr.FiniteClass(tenths(6, 3)).write(path := Path(folder, "tenths.csv"))
            result, time_taken, peak = solve(name if ":" in name else str(path), horizon, loss)
        work = f"{name}, {loss} loss, T = {horizon}"
        row(work, seconds(time_taken), "", f"{peak / 1e9:.1f} GB", "600 s, 12 GB", met=bool(result) and peak < 12e9)
        if result and ":" in name:
            known = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
            known[name] = {"horizon": horizon, "regret": result["exact"]}
            RESULTS.write_text(json.dumps(known, indent=1, sort_keys=True) + "\n")
