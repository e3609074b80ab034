"""The largest size of a series at which each search without a target ends in 10 s."""

from functools import partial

from timing import row, seconds, timed

import exactreg as xr

binary, real = xr.classes.random_binary, xr.classes.random_real
SIZES = [
    (10, 5),
    (20, 8),
    (30, 10),
    (50, 12),
    (100, 15),
    (200, 20),
    (500, 25),
    (1000, 30),
    (2000, 40),
    (5000, 50),
    (20_000, 60),
]
SEARCHES = [
    ("fat-shattering at 1/10, tenths", real, lambda H: xr.fat_shattering_dimension(H, "1/10")),
    ("pseudo-dimension, tenths", real, xr.pseudo_dimension),
    ("the step function of fat-shattering, tenths", real, xr.fat_shattering_profile),
    ("the step function of sequential fat-shattering, tenths", real, xr.sequential_fat_shattering_profile),
    ("Star-Littlestone at scale 3", binary, lambda H: xr.star_littlestone_dimension(H, 3)),
    ("growth function at 8 points", binary, lambda H: xr.growth_function(H, 8)),
    ("smallest sequential cover, T = 8", binary, lambda H: xr.sequential_covering_number(H, 8)),
    ("randomized Littlestone", binary, xr.randomized_littlestone_dimension),
]


def run():
    for name, family, search in SEARCHES:
        times = {}
        search(family(30, 8))
        for size in SIZES:
            try:
                with xr.limits(seconds=10):
                    times[size] = timed(partial(search, family(*size)), 0)[1]
            except xr.TooLarge:
                break
        small, large = min(times), max(times)
        beside = "{} x {}, ".format(*small) + seconds(times[small])
        row("{}, random {} x {}".format(name, *large), seconds(times[large]), beside, "", "", met=None)
