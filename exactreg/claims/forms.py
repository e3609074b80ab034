"""The forms of one class on which a claim must hold: its renamings, or its smaller selves at some parameters."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from exactreg.claims.claim import Claim, has_functions
from exactreg.errors import TooLarge, Undecided
from exactreg.problem.classes.renamings import renamings, sample_of_renamings
from exactreg.quantities.dependence import quantities_in, renamings_seen
from exactreg.quantities.instance import Side, Workspace
from exactreg.quantities.quantity import Point, Renaming
from exactreg.resources import checkpoint

MAX_RENAMINGS = 4000
_SAMPLE = 4
_FEW_RENAMINGS, _FEW_CONTEXTS = 200, 3  # then all are tried, in place of a sample
TOO_MANY_FOR_FUNCTIONS = (
    f"your function may tell apart more than {MAX_RENAMINGS} renamings of a class of all_binary; if it ignores the "
    "order of the rows and contexts and the names of the labels, say invariant=True"
)


class Forms(NamedTuple):
    points: tuple[Point, ...]
    seen: frozenset[Renaming]  # by the claim, if a class stands for its renamings
    by_formulas: frozenset[Renaming]  # the others only because a function of the user's may see them
    asks_functions: bool  # those others are needed only if a sample of them changes such a function
    share_the_condition: bool  # it holds of all the forms or of none
    counts_hypotheses: bool

    @staticmethod
    def of(claim: Claim, points: tuple[Point, ...], are_orbits: bool = False) -> Forms:
        def seen_by(sides: list[Side], by_functions: frozenset[Renaming] = claim.functions_see) -> frozenset[Renaming]:
            by_formulas = renamings_seen(quantities_in(sides, points[0].parameters), points)
            return by_formulas | by_functions if has_functions(sides, points[0]) else by_formulas

        sides, nothing = list(claim.sides()), frozenset[Renaming]()
        counts_hypotheses = any(q.name == "size" for q in quantities_in(sides, points[0].parameters))
        if not are_orbits:
            return Forms(points, nothing, nothing, False, False, counts_hypotheses)
        seen, condition = seen_by(sides), [] if claim.condition is None else [claim.condition]
        by_formulas = seen_by(sides, nothing)
        asks_functions = claim.asks_functions and seen != by_formulas
        return Forms(points, seen, by_formulas, asks_functions, not seen_by(condition), counts_hypotheses)

    def are_several(self, hypotheses: Any) -> bool:
        return bool(self.seen or self._may_shrink(hypotheses))

    def _may_shrink(self, hypotheses: Any) -> bool:
        return self.counts_hypotheses and getattr(hypotheses, "parameter", None) is not None

    def others(self, workspace: Workspace, note_sample: Callable[[], None]) -> Iterable[Workspace | Exception]:
        """Each other form, or why there is one that cannot be had. Each is judged before the next is asked for."""
        if self._may_shrink(workspace.hypotheses):
            workspace.excluded = [coincidence.root for coincidence in workspace.coincidences]
            return _smaller(workspace)
        if self.asks_functions:
            return self._as_functions_need(workspace, note_sample)
        return self._renamed(workspace.hypotheses, self.seen)

    def _as_functions_need(
        self, workspace: Workspace, note_sample: Callable[[], None]
    ) -> Iterator[Workspace | Exception]:
        hypotheses, few = workspace.hypotheses, None
        with suppress(TooLarge):
            few = (
                renamings(hypotheses, self.seen, _FEW_RENAMINGS) if len(hypotheses.contexts) <= _FEW_CONTEXTS else None
            )
        if few is not None:
            yield from (Workspace(one, self.points) for one in few)
            return
        for one in sample_of_renamings(hypotheses, _SAMPLE):
            yield (other := Workspace(one, self.points))
            pairs = ((result, workspace.own_results.get(key, result)) for key, result in other.own_results.items())
            if not all(math.isclose(float(a), float(b), rel_tol=1e-13) for a, b in pairs):
                yield from self._renamed(hypotheses, self.seen)
                return
        note_sample()
        yield from self._renamed(hypotheses, self.by_formulas) if self.by_formulas else ()

    def _renamed(self, hypotheses: Any, seen: frozenset[Renaming]) -> Iterator[Workspace | Exception]:
        contexts = len(hypotheses.contexts)
        # So many orders of the rows at most are alike, since some unseen renaming turns one into another.
        alike = (1 if "contexts" in seen else math.factorial(contexts)) << contexts * ("labels" not in seen)
        try:
            if "rows" in seen and math.factorial(len(hypotheses)) > MAX_RENAMINGS * alike:
                raise TooLarge(f"the claim can tell apart more orders of the rows than the limit of {MAX_RENAMINGS}")
            yield from (Workspace(one, self.points) for one in renamings(hypotheses, seen, MAX_RENAMINGS))
        except TooLarge as error:
            checkpoint("listing the renamings of a class")  # unless it was the time that ran out
            yield error if seen == self.by_formulas else TooLarge(TOO_MANY_FOR_FUNCTIONS)


def _smaller(workspace: Workspace) -> Iterator[Workspace | Exception]:
    for coincidence in workspace.coincidences:
        try:
            yield workspace.at(coincidence)
        except Undecided as error:
            yield error
