"""Numbers, formulas, claims and certificates that differ only a little from fast ones."""

import math
import random
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

from timing import within

import exactreg as xr

ROOTS = "sum(1/sqrt(t), t, 1, T)"


def holds(claim, horizon):
    return xr.verify(claim, horizons=range(1, horizon + 1), cache=False).holds


def formulas():
    for claim in ("sqrt(4*T) <= 2*sqrt(T)", "2^log2(T) <= T", f"{ROOTS} <= 2*sqrt(T)"):
        within(f"the claim {claim}, T <= 1000", partial(holds, claim, 1000), expected=True)
    within(f"a table of {ROOTS}, T <= 1000", partial(xr.table, columns=[ROOTS], horizons="1..1000", cache=False))
    within("a product of 10,000 logarithms", lambda: math.prod(xr.Value(k + 2).log() for k in range(10**4)).decimal())
    generator = random.Random(0)
    patternless = [Fraction(generator.randrange(10**6), 97) for _ in range(500)]
    within("finding no recurrence in 500 values", partial(xr.guess_recurrence, patternless))


def parameters():
    two, three = (xr.FiniteClass([["1/2 - e"], ["1/2 + e"], *more], parameter="e = 0..1/2") for more in ([], [["e^2"]]))
    within("a symbolic Shtarkov sum of two cells, T = 1000", partial(xr.shtarkov_sum, two, {0: 1000}))
    within("the text of a symbolic Shtarkov sum of three cells, T = 100", xr.shtarkov_sum(three, {0: 100}).to_json)


def run():
    formulas()
    parameters()
    with tempfile.TemporaryDirectory() as folder:
        proof = Path(folder) / "proof.json"
        xr.write_certificate(xr.minimax_regret(xr.classes.random_real(3, 2), 12, loss="square"), proof)
        within("checking a certificate of square loss, 3 x 2, T = 12", partial(xr.check_certificate, proof))
