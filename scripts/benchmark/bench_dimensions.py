"""The dimensions, beside their rivals. EXACTREG_GRAPHS may name a folder with three edge lists from SNAP."""

import os
from functools import partial
from pathlib import Path

import rivals
from timing import against, within

import exactreg as xr
from exactreg.problem.classes import orbits

GRAPHS = [("facebook_combined", 6, 4), ("ca-HepPh", 5, 20), ("p2p-Gnutella09", 5, 4)]


def value_of(dimension, *arguments):
    return lambda: dimension(*arguments).value


def beside_python(name, dimension, rival, hypotheses, target):
    rows = hypotheses.codes.tolist()
    against(
        f"{name}, {hypotheses.title}", value_of(dimension, hypotheses), "plain Python", partial(rival, rows), target
    )


def graph_dimension(path):
    return xr.vc_dimension(xr.classes.neighborhoods(path)).value


def list_all_binary():
    orbits._records.cache_clear()
    return sum(1 for _ in xr.classes.all_binary(5))


def run():
    random_binary = xr.classes.random_binary
    for hypotheses in (random_binary(20_000, 60, "1/4"), random_binary(10_000, 100, "1/10"), xr.classes.intervals(128)):
        beside_python("Littlestone", xr.littlestone_dimension, rivals.python_littlestone_dimension, hypotheses, 75)
    for shape in [(200, 80), (100, 100)]:
        for seed in range(3):
            beside_python("VC", xr.vc_dimension, rivals.python_vc_dimension, random_binary(*shape, seed=seed), 30)
    for name, known, target in GRAPHS if "EXACTREG_GRAPHS" in os.environ else []:
        path = Path(os.environ["EXACTREG_GRAPHS"], f"{name}.txt.gz")
        within(f"VC, {name}, from its file", partial(graph_dimension, path), target, expected=known)
    small = xr.classes.random_real(30, 6)
    xr.star_number(random_binary(100, 10)), xr.sequential_fat_shattering_dimension(small, "1/10")
    within("star number, random 500 x 30", value_of(xr.star_number, random_binary(500, 30)), 15)
    tenths = xr.classes.random_real(5000, 30)
    within("sequential fat-shattering, 5000 x 30", value_of(xr.sequential_fat_shattering_dimension, tenths, "1/10"), 2)
    within("listing all_binary(5), every class built", list_all_binary, 15, expected=1_228_157)
