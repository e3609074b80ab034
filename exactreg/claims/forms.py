"""The forms of one class on which a claim must hold: its renamings, or its smaller selves at some parameters."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from exactreg.claims.claim import Claim, has_functions
from exactreg.errors import TooLarge, Undecided
from exactreg.problem.classes.renamings import renamings
from exactreg.quantities.dependence import quantities_in, renamings_seen
from exactreg.quantities.instance import Side, Workspace
from exactreg.quantities.quantity import Point, Renaming
from exactreg.resources import checkpoint

MAX_RENAMINGS = 4000
TOO_MANY_FOR_FUNCTIONS = (
    f"your function may tell apart more than {MAX_RENAMINGS} renamings of a class of all_binary; if it ignores the "
    "order of the rows and contexts and the names of the labels, say invariant=True"
)


class Forms(NamedTuple):
    points: tuple[Point, ...]
    seen: frozenset[Renaming]  # by the claim, if a class stands for its renamings
    for_functions: bool  # some of those only because a function of the user's may see them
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
            return Forms(points, nothing, False, False, counts_hypotheses)
        seen, condition = seen_by(sides), [] if claim.condition is None else [claim.condition]
        return Forms(points, seen, seen != seen_by(sides, nothing), not seen_by(condition), counts_hypotheses)

    def are_several(self, hypotheses: Any) -> bool:
        return bool(self.seen or self._may_shrink(hypotheses))

    def _may_shrink(self, hypotheses: Any) -> bool:
        return self.counts_hypotheses and getattr(hypotheses, "parameter", None) is not None

    def others(self, workspace: Workspace) -> Iterable[Workspace | Exception]:
        """Each other form, or why there is one that cannot be had. They are built only when they are asked for."""
        if self._may_shrink(workspace.hypotheses):
            workspace.excluded = [coincidence.root for coincidence in workspace.coincidences]
            return _smaller(workspace)
        return self._renamed(workspace.hypotheses)

    def _renamed(self, hypotheses: Any) -> Iterator[Workspace | Exception]:
        contexts = len(hypotheses.contexts)
        # So many orders of the rows at most are alike, since some unseen renaming turns one into another.
        alike = (1 if "contexts" in self.seen else math.factorial(contexts)) << contexts * ("labels" not in self.seen)
        try:
            if "rows" in self.seen and math.factorial(len(hypotheses)) > MAX_RENAMINGS * alike:
                raise TooLarge(f"the claim can tell apart more orders of the rows than the limit of {MAX_RENAMINGS}")
            yield from (Workspace(one, self.points) for one in renamings(hypotheses, self.seen, MAX_RENAMINGS))
        except TooLarge as error:
            checkpoint("listing the renamings of a class")  # unless it was the time that ran out
            yield TooLarge(TOO_MANY_FOR_FUNCTIONS) if self.for_functions else error


def _smaller(workspace: Workspace) -> Iterator[Workspace | Exception]:
    for coincidence in workspace.coincidences:
        try:
            yield workspace.at(coincidence)
        except Undecided as error:
            yield error
