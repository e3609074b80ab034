"""From the rules of a game against a class to its solution: compile, reduce, and run the method that is chosen."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial, reduce
from typing import TYPE_CHECKING

from flint import fmpq

from exactreg.errors import InvalidInput
from exactreg.games.compiled import stochastic
from exactreg.games.compiled.additive import LossTable
from exactreg.games.compiled.bounded import SearchStrategy, can_search
from exactreg.games.compiled.logarithmic import LikelihoodTable
from exactreg.games.compiled.parametric import FIX_THE_PARAMETER, POLYNOMIAL_TABLES, PolynomialTable
from exactreg.games.compiled.renamed import through_plain_labels
from exactreg.games.compiled.strategy import TableStrategy
from exactreg.games.compiled.table import Table
from exactreg.games.methods import outcome_of
from exactreg.games.precision import Outcome, enclosed, with_enough_precision
from exactreg.games.reductions.designs import factors, without_idle_rounds
from exactreg.games.reductions.hull import on_hull
from exactreg.games.reductions.labels import Plain, with_binary_cells, with_plain_labels
from exactreg.games.reductions.switches import Reductions
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import Free, Stochastic
from exactreg.games.solution import Solution, played_by
from exactreg.games.strategy import Strategy
from exactreg.numbers.value import Value
from exactreg.problem.losses.scoring import PRODUCTS, SUMS, Bounds

if TYPE_CHECKING:
    import sympy

_TABLES = {SUMS: LossTable, PRODUCTS: LikelihoodTable}


def compile_game(game: RegretGame, reductions: Reductions) -> Table:
    if not getattr(game.hypotheses, "parameter", None):
        return _TABLES[game.loss.scoring](game.hypotheses, game.loss, game.schedule, reductions)
    if game.loss not in POLYNOMIAL_TABLES:
        raise InvalidInput(
            f"a class with a parameter has a formula under log and absolute loss only; {FIX_THE_PARAMETER}"
        )
    return POLYNOMIAL_TABLES[game.loss](game.hypotheses, game.loss, game.schedule, reductions)


def solve_compiled(game: RegretGame, digits: int | None, method: str | None, reductions: Reductions) -> Solution:
    table = compile_game(game, reductions)
    solver, posed = _Solver(table, digits, method), game.schedule
    outcome, is_sequential = solver.outcome, isinstance(posed, Free | Stochastic)
    return Solution(
        value=solver.value(table, outcome.bounds),
        horizon=table.horizon,
        method=outcome.method,
        graph=outcome.graph,
        game=game,
        design=game.design,
        piecewise=outcome.bounds[0] if isinstance(table, PolynomialTable) else None,
        later=played_by(partial(getattr, solver, "strategy"), solver.shorter if is_sequential else None),
    )


def _scaled(plain: Plain, attempt: Callable[[int | None], Outcome], bits: int | None) -> Outcome:
    shorter = (outcome := attempt(bits)).shorter
    return outcome._replace(
        bounds=plain.scaled(outcome.bounds), shorter=shorter and (lambda t: plain.scaled(shorter(t)))
    )


class _Solver:
    def __init__(self, table: Table, digits: int | None, method: str | None) -> None:
        self._table, self._digits, self._method = table, digits, method
        self.outcome = self._solve(table)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "outcome": self.outcome._replace(shorter=None)}

    def _solve(self, table: Table, known: Bounds | None = None) -> Outcome:
        plain = with_binary_cells(with_plain_labels(table))
        scoring, table = table.loss.scoring, plain.table
        if not table.horizon or all(table.idle):
            nothing = fmpq(scoring.nothing)
            nothing = table.parameter.identity.constant([nothing]) if isinstance(table, PolynomialTable) else nothing
            return Outcome((nothing,) * 2, lambda _: (nothing,) * 2, "reductions")
        if not isinstance(table.schedule, Stochastic):
            table = on_hull(without_idle_rounds(table))
        if isinstance(table, PolynomialTable):
            return outcome_of(table, None, self._method)
        attempt = partial(self._attempt, factors(table))
        attempt = attempt if plain.factor == 1 else partial(_scaled, plain, attempt)
        # Only with irrational cells, or under log loss with random contexts, can a regret of 0 lack an exact form.
        may_vanish = not table.is_rational or isinstance(table.schedule, Stochastic)
        return with_enough_precision(
            attempt, scoring, self._digits, is_rational=table.is_rational, may_vanish=may_vanish, known=known
        )

    def _attempt(self, parts: list[Table], bits: int | None) -> Outcome:
        if len(parts) == 1:
            return outcome_of(parts[0], bits, self._method)
        outcomes = [outcome_of(on_hull(part), bits, self._method) for part in parts]
        low, high = (reduce(parts[0].loss.scoring.combine, ends) for ends in zip(*(own.bounds for own in outcomes)))
        return outcomes[0]._replace(bounds=(low, low if low == high else high), shorter=None)

    def value(self, table: Table, bounds: Bounds) -> Value | sympy.Expr:
        scoring = table.loss.scoring
        if isinstance(table, PolynomialTable):
            import sympy

            score = bounds[0].exact(table.parameter.symbol)
            if not scoring.multiplies:
                return score
            return sympy.log(score, evaluate=score.is_Number)  # sympy is slow to find that any other stays as it is
        is_random = isinstance(table.schedule, Stochastic) and self._digits is None
        if is_random and (exact := stochastic.in_radicals(table)) is not None:
            return exact
        return scoring.loss(enclosed(bounds))

    def shorter(self, horizon: int) -> Value | sympy.Expr:
        table, known = self._table, self.outcome.shorter(horizon) if self.outcome.shorter else None
        if known is None or known[0] != known[1] or isinstance(table.schedule, Stochastic):
            table = table.on(table.posed.shortened(horizon))
        if known is None or known[0] != known[1]:
            known = self._solve(table, known).bounds
        return self.value(table, known)

    @cached_property
    def strategy(self) -> Strategy:
        if isinstance(self._table, PolynomialTable):
            raise InvalidInput(f"the best strategies depend on the parameter; {FIX_THE_PARAMETER}")
        return through_plain_labels(self._table, self._strategy_for)

    def _strategy_for(self, table: Table) -> Strategy:
        if self.outcome.method == "search" and can_search(table):
            return SearchStrategy(table)
        return TableStrategy(table, self.outcome.bits, self._method)
