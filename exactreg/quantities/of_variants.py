"""Hedge, unknown horizons and partial feedback."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from exactreg.games.catalogue.anytime import anytime_constant
from exactreg.games.catalogue.hedge import hedge_regret
from exactreg.games.catalogue.partial_feedback import bandit_regret, partial_monitoring_regret
from exactreg.games.catalogue.regret import minimax_regret
from exactreg.games.protocol import geometric
from exactreg.games.solution import Solution
from exactreg.numbers.reading import read_count
from exactreg.numbers.value import Value
from exactreg.quantities.quantity import Answer, Quantity

if TYPE_CHECKING:
    from exactreg.quantities.instance import Instance


def _with_experts(i: Instance, given: Value | None, solve: Callable[[int], Answer]) -> Answer:
    """A single expert or arm leaves the learner no choice, and so no regret."""
    count = read_count(len(i.hypotheses) if given is None else given, "the number of experts or arms", 1)
    return solve(count) if count > 1 else Value(0)


def _hedge(i: Instance, experts: Value | None = None) -> Answer:
    return _with_experts(
        i, experts, lambda k: i.from_one_pass(f"hedge_regret({k})", partial(hedge_regret, k, digits=i.digits))
    )


def _anytime(i: Instance, power: Value | None = None) -> Solution:
    rate = "sqrt(t)" if power is None else lambda t: Value(t) ** power
    return anytime_constant(i.hypotheses, i.rounds, loss=i.loss, rate=rate, digits=i.digits)


QUANTITIES = (
    Quantity(
        "hedge_regret",
        r"\mathrm{Hedge}_T",
        "the minimax regret of Hedge with k experts, by default one for each hypothesis",
        _hedge,
        ("T",),
        ("k",),
        optional=1,
        classless_from=1,
        classes="finite",
    ),
    Quantity(
        "geometric_hedge_regret",
        r"\mathrm{Hedge}_{\mathrm{geom}}",
        "the same if the game stops before each round with chance p",
        lambda i, p, k=None: _with_experts(i, k, partial(hedge_regret, horizon=geometric(p), digits=i.digits)),
        arguments=("p", "k"),
        optional=1,
        classless_from=2,
        classes="finite",
    ),
    Quantity(
        "geometric_regret",
        r"\mathrm{reg}_{\mathrm{geom}}",
        "the minimax regret if the game stops before each round with chance p",
        lambda i, p: minimax_regret(i.hypotheses, geometric(p), loss=i.loss, digits=i.digits),
        ("loss",),
        ("p",),
        classes="finite",
    ),
    Quantity(
        "anytime_constant",
        r"c^{\mathrm{any}}_T",
        "the least c with regret <= c * t^power after every round t; by default the power is 1/2",
        _anytime,
        ("T", "loss"),
        ("power",),
        optional=1,
        classes="finite",
    ),
    Quantity(
        "bandit_regret",
        r"\mathrm{Bandit}_T",
        "the minimax regret of a bandit with k arms, by default one for each hypothesis",
        lambda i, k=None: _with_experts(i, k, partial(bandit_regret, horizon=i.rounds)),
        ("T",),
        ("k",),
        optional=1,
        classless_from=1,
        classes="finite",
    ),
    Quantity(
        "apple_tasting_regret",
        r"\mathrm{Apple}_T",
        "the minimax regret of guessing a bit that only the guess 1 reveals, whatever the class",
        lambda i: partial_monitoring_regret([[0, 1], [1, 0]], [[0, 0], [0, 1]], i.rounds),
        ("T",),
        classless_from=0,
    ),
)
