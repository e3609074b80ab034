"""An instance in which a regret that is slow to compute stands as its proved ends, for as long as they suffice."""

from __future__ import annotations

import math
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from exactreg.errors import TooLarge
from exactreg.games.catalogue.regret_bounds import ever_closer
from exactreg.games.ends.closing import RegretBounds
from exactreg.problem.finite_class import FiniteClass
from exactreg.quantities.instance import Instance, Workspace
from exactreg.quantities.quantity import Quantity
from exactreg.resources import checkpoint, limits, overtime

# In seconds. A regret that takes no longer is computed, since it gives exact constants.
_ALL_HORIZONS, _ONE_HORIZON = 2.0, 0.3
_FIRST_ENDS = 0.1  # the very first may decide a claim, but say next to nothing about its constant
_FOR_ENDS = 3.0  # after that, the game is solved
_SMALL_CLASS, _SHORT_GAME = 16, 6  # such games need no clock


@dataclass
class _Closing:
    ends: RegretBounds
    closer: Iterator[RegretBounds]
    horizon: int


@dataclass
class _Regrets:
    """What the instances of one class share."""

    shares_a_pass: bool = True  # until one pass for all horizons has proved slow
    slow_from: float = math.inf  # the least horizon that has proved slow on its own
    is_solved: bool = False  # the ends did not suffice once, and one pass has given the regret at many horizons
    closing: _Closing | None = None  # at the latest horizon


def may_need_ends(instance: Instance) -> bool:
    hypotheses = instance.hypotheses
    if not isinstance(hypotheses, FiniteClass) or instance.parameter or instance.horizon is None:
        return False
    known = instance.workspace.known
    if may_need_ends not in known:  # one pass serves all the horizons, so the longest counts
        longest = max(point.horizon or 0 for point in instance.workspace.points)
        known[may_need_ends] = len(hypotheses) > _SMALL_CLASS or longest > _SHORT_GAME
    return known[may_need_ends]


class FromEnds(Instance):
    uses_ends = False

    @property
    def _regrets(self) -> _Regrets:
        return self.workspace.known.setdefault((FromEnds, self.loss), _Regrets())

    def _quickly(self, quantity: Quantity, shares_a_pass: bool) -> Any:
        """What it finds is kept, but not its failure, which may be for want of time alone."""
        shared, found = self.workspace, dict[Any, Any]()
        trial = Workspace(shared.hypotheses, shared.points if shares_a_pass else (), shared.store)
        trial.known = ChainMap(found, shared.known)  # type: ignore[assignment]
        with limits(seconds=_ALL_HORIZONS if shares_a_pass else _ONE_HORIZON):
            value = Instance(trial, self.point).quantity(quantity)
        shared.known.update(found)
        return value

    def quantity(self, quantity: Quantity, *arguments: Any, **named: Any) -> Any:
        if quantity.name != "regret" or arguments or named or self._regrets.is_solved:
            return super().quantity(quantity, *arguments, **named)
        regrets, horizon = self._regrets, self.horizon or 0
        while horizon < regrets.slow_from:
            try:
                return self._quickly(quantity, regrets.shares_a_pass)
            except TooLarge:
                checkpoint("checking the claim")
                regrets.slow_from = regrets.slow_from if regrets.shares_a_pass else horizon
                regrets.shares_a_pass = False
        if regrets.closing is None or regrets.closing.horizon != horizon:
            closer = ever_closer(self.hypotheses, horizon, self.loss, _FOR_ENDS)
            regrets.closing, moment = _Closing(next(closer), closer, horizon), overtime(_FIRST_ENDS)
            while moment.seconds_left() > 0 and self.close_in():
                pass
        self.uses_ends = True
        return regrets.closing.ends.value

    def close_in(self) -> bool:
        """Whether the ends could be moved closer."""
        closing = self._regrets.closing
        assert closing
        if (ends := next(closing.closer, None)) is not None:
            closing.ends = ends
        return ends is not None

    def note_solved(self) -> None:
        self._regrets.is_solved = True
