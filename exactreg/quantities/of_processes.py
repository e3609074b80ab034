"""The values of the games with random contexts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from exactreg.adversaries import changing_thresholds
from exactreg.games.catalogue.random_contexts import (
    expected_average_case_regret,
    expected_worst_case_regret,
    hybrid_regret,
    oblivious_regret,
)
from exactreg.games.catalogue.real_labels import real_label_regret
from exactreg.problem.processes.kinds import Adversarial, Markov, Selection, Smooth, SmoothForSeveral, UnknownIID
from exactreg.quantities.quantity import Answer, Quantity
from exactreg.resources import checkpoint

if TYPE_CHECKING:
    from exactreg.quantities.instance import Instance

_STATIONARY = Smooth | SmoothForSeveral | Selection | Markov | Adversarial


def _game(solve: Callable[..., Answer], latex: str, description: str) -> Quantity:
    def compute(i: Instance) -> Answer:
        def at(horizon: int) -> Answer:
            return solve(i.hypotheses, horizon, loss=i.loss, process=i.process, digits=i.digits)

        one_pass = solve is hybrid_regret and isinstance(i.process, _STATIONARY)
        result = i.from_one_pass(solve.__name__, at) if one_pass else at(i.rounds)
        if isinstance(i.process, UnknownIID):  # an enclosure that the time limit cut short must not be cached
            checkpoint("closing in on the value")
        return result

    return Quantity(solve.__name__, latex, description, compute, ("T", "loss", "process"), classes="finite")


QUANTITIES = (
    _game(hybrid_regret, r"\tilde r^{\mathrm{hyb}}_T", "random contexts, labels picked round by round"),
    _game(expected_worst_case_regret, r"\tilde r_T", "random contexts, labels picked after all are drawn"),
    _game(
        expected_average_case_regret, r"\bar r_T", "expected_worst_case_regret against a hypothesis fixed beforehand"
    ),
    _game(oblivious_regret, r"\tilde r^{\mathrm{ob}}_T", "random contexts, label functions fixed beforehand"),
    replace(
        _game(real_label_regret, r"\tilde r^{[0,1]}_T", "hybrid_regret with labels anywhere in [0, 1]"),
        name="real_label_hybrid_regret",
        losses=("absolute", "square"),
    ),
    Quantity(
        "real_label_regret",
        r"\mathrm{reg}_T^{[0,1]}",
        "the sequential minimax regret with labels anywhere in [0, 1]",
        lambda i: real_label_regret(i.hypotheses, i.rounds, loss=i.loss, digits=i.digits),
        ("T", "loss"),
        losses=("absolute", "square"),
        classes="finite",
    ),
    Quantity(
        "forced_by_changes",
        r"\mathrm{forced\ by\ changes}",
        "what Theorem 8.5 forces on its own class, with K laws and VC dimension d",
        lambda i, laws, dimension: changing_thresholds(laws, dimension, i.rounds),
        ("T",),
        ("K", "d"),
        losses=("absolute",),
    ),
)
