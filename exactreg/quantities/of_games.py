"""The values of the games."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from exactreg.adversaries import blocks, random_signs, shattered_tree
from exactreg.evaluation.forced import forced_regret
from exactreg.families import Family
from exactreg.games.catalogue.rademacher import rademacher_complexity, sequential_rademacher_complexity
from exactreg.games.catalogue.regret import fixed_design_regret, minimax_regret
from exactreg.games.catalogue.shtarkov import contextual_shtarkov_sum, shtarkov_sum
from exactreg.games.catalogue.worst_design import worst_design_regret
from exactreg.games.checked import rules_under
from exactreg.games.given_adversaries import AdversaryLike
from exactreg.games.protocol import Game, geometric
from exactreg.games.solution import Solution
from exactreg.games.solve import solve
from exactreg.problem.finite_class import FiniteClass
from exactreg.quantities.of_families import design_of
from exactreg.quantities.quantity import EVERY_RENAMING, Answer, Misuse, Quantity

if TYPE_CHECKING:
    from exactreg.quantities.instance import Instance


def _sequential(i: Instance, name: str, solve_at: Callable[[int], Solution]) -> Answer:
    if not isinstance(i.hypotheses, Family):
        return i.from_one_pass(name, solve_at)
    if i.hypotheses.has_contexts:
        raise Misuse(
            f"{i.hypotheses.title} has contexts, so its sequential regret is not computed. Use fixed_design_regret or "
            "worst_design_regret, or enclose it between discretized_regret(alpha) and covering_bound(alpha)"
        )
    return solve_at(i.rounds)


def _regret(i: Instance) -> Answer:
    if isinstance(game := i.hypotheses, Game):
        rules_under(game, i.loss)
        return i.from_one_pass("regret", lambda T: solve(game, T, digits=i.digits))
    return _sequential(i, "regret", lambda T: minimax_regret(i.hypotheses, T, loss=i.loss, digits=i.digits))


def _contextual_shtarkov(i: Instance) -> Answer:
    return _sequential(i, "contextual_shtarkov", lambda T: contextual_shtarkov_sum(i.hypotheses, T, digits=i.digits))


def _srad(i: Instance) -> Answer:
    return i.from_one_pass("srad", lambda T: sequential_rademacher_complexity(i.hypotheses, T, digits=i.digits))


def _forced(name: str, source: str, build: Callable[[FiniteClass, int], AdversaryLike]) -> Quantity:
    def compute(i: Instance) -> Answer:
        return forced_regret(build(i.hypotheses, i.rounds), i.hypotheses, i.rounds, loss=i.loss, digits=i.digits)

    latex = r"\mathrm{" + name.replace("_", r"\ ") + "}"
    description = f"what the adversary of {source} forces"
    # Which tree is found depends on how the class is written. On a binary class, all of them force the same if the loss
    # treats labels alike.
    return Quantity(
        name, latex, description, compute, ("T", "loss"), classes="finite", sees_under_matrix=EVERY_RENAMING
    )


QUANTITIES = (
    Quantity(
        "regret",
        r"\mathrm{reg}_T",
        "the minimax regret of the sequential game, or the value of a Game",
        _regret,
        ("T", "loss"),
        classes="playable",
    ),
    Quantity(
        "unlimited_value",
        r"V_\infty",
        "the value of a Game with no horizon",
        lambda i: solve(i.hypotheses, None, digits=i.digits),
        classes="game",
    ),
    Quantity(
        "geometric_value",
        r"V_{\mathrm{geom}}",
        "the value of a Game that stops before each round with chance p",
        lambda i, chance: solve(i.hypotheses, geometric(chance), digits=i.digits),
        arguments=("p",),
        classes="game",
    ),
    Quantity(
        "fixed_design_regret",
        r"\mathrm{reg}^*_T(x^T)",
        "the minimax regret on the design",
        lambda i: fixed_design_regret(i.hypotheses, design_of(i), loss=i.loss, digits=i.digits),
        ("design", "loss"),
    ),
    Quantity(
        "worst_design_regret",
        r"\mathrm{reg}^*_T",
        "the minimax regret on the worst design",
        lambda i: worst_design_regret(i.hypotheses, i.rounds, loss=i.loss, digits=i.digits),
        ("T", "loss"),
    ),
    Quantity(
        "shtarkov",
        r"\mathrm{Sht}(x^T)",
        "the Shtarkov sum on the design",
        lambda i: shtarkov_sum(i.hypotheses, design_of(i), digits=i.digits),
        ("design",),
    ),
    Quantity(
        "worst_design_shtarkov",
        r"\mathrm{Sht}^*_T",
        "the Shtarkov sum on the worst design",
        lambda i: worst_design_regret(i.hypotheses, i.rounds, loss="log", digits=i.digits).value.exp(),
        ("T",),
    ),
    Quantity(
        "contextual_shtarkov", r"\mathrm{Sht}_T", "the Shtarkov sum on the best tree", _contextual_shtarkov, ("T",)
    ),
    Quantity(
        "rad",
        r"\mathrm{Rad}_T",
        "the Rademacher complexity",
        lambda i: rademacher_complexity(i.hypotheses, i.rounds, digits=i.digits),
        ("T",),
        classes="finite",
    ),
    Quantity("srad", r"\mathrm{sRad}_T", "the sequential Rademacher complexity", _srad, ("T",), classes="finite"),
    _forced("forced_by_tree", "Lemma 6.1", shattered_tree),
    _forced("forced_by_blocks", "Theorem 6.4", blocks),
    _forced("forced_by_signs", "Theorem 6.7", random_signs),
)
