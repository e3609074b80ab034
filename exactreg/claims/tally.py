"""What is kept of many verdicts: the counts, and the instances that stand out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from exactreg.claims.cases import Case, size_of
from exactreg.claims.claim import Claim, Verdict
from exactreg.claims.constants import Extreme
from exactreg.claims.forms import Forms
from exactreg.errors import InvalidInput, TooLarge, Undecided
from exactreg.numbers.value import Value
from exactreg.quantities.instance import Instance, Workspace
from exactreg.quantities.quantity import Misuse
from exactreg.resources import checkpoint
from exactreg.studies.cache import store_for
from exactreg.studies.study import Job

MAX_LISTED = 1000
PROBLEMS = ("undecided", "undefined", "too_large")

# Of one instance: that the claim holds, how it fails, why that is not known, or None if the condition is not met.
Outcome = Literal[True] | Case | Exception | None


def _gap(sides: Case | Verdict) -> float:
    if (
        not (isinstance(sides.left, Value) and isinstance(sides.right, Value))
        or sides.left.is_infinite
        or sides.right.is_infinite
    ):
        return math.inf
    return abs(float(sides.left - sides.right))


def _gravity(judged: tuple[Outcome, Instance]) -> int:
    return 3 if isinstance(judged[0], Case) else 2 if isinstance(judged[0], Exception) else int(judged[0] is True)


@dataclass
class Tally:
    claim: Claim
    room: float = math.inf  # for failures
    checked: int = 0
    failed: int = 0
    failures: list[Case] = field(default_factory=list)
    outside: int = 0  # of the condition
    sampled: int = 0  # classes of which a function of the user's saw only a sample of the renamings
    counterexample: Case | None = None
    closest: Case | None = None  # by the difference of the sides, for claims that have no ratio
    extremes: dict[tuple[int, int], Extreme] = field(default_factory=dict)  # by comparison and direction
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(PROBLEMS, 0))
    listed: dict[str, list[Case]] = field(default_factory=lambda: {problem: [] for problem in PROBLEMS})

    @property
    def is_complete(self) -> bool:
        return not self.counts["too_large"]

    def add_class(self, hypotheses: Any, forms: Forms, folder: Path | None, shared: dict[Any, Verdict]) -> None:
        """`shared` holds the verdicts of comparisons between counts, for the other classes to reuse."""
        workspace = Workspace(hypotheses, forms.points, store_for(folder, hypotheses))
        if forms.are_several(hypotheses):
            outcomes = self._outcomes_of_forms(workspace, forms, shared)
        else:
            outcomes = self._outcomes(workspace, shared)
        left = len(forms.points)
        try:
            for outcome, instance in outcomes:
                left -= 1
                if isinstance(outcome, Exception):
                    self.add_problem(outcome, instance)
                elif outcome is None:
                    self.outside += 1
                else:
                    self.checked += 1
                    if isinstance(outcome, Case):
                        self.failed += 1
                        self.failures += [outcome] if len(self.failures) < self.room else []
        except TooLarge as error:  # the time is up
            self.add_problem(error, Instance(workspace, forms.points[-left]))
            self.counts["too_large"] += left - 1

    def _outcomes(self, workspace: Workspace, shared: dict[Any, Verdict]) -> Iterator[tuple[Outcome, Instance]]:
        for point in workspace.points:
            checkpoint("checking the claim")
            instance = Instance(workspace, point)
            try:
                outcome = self._judge(instance, shared) if self.claim.applies(instance) else None
            except Misuse:
                raise
            except (InvalidInput, TooLarge, Undecided) as error:
                outcome = error
            yield outcome, instance

    def _outcomes_of_forms(
        self, workspace: Workspace, forms: Forms, shared: dict[Any, Verdict]
    ) -> Iterator[tuple[Outcome, Instance]]:
        """At each point, the gravest outcome among the forms of a class."""
        others, outcomes = forms.others(workspace, self._note_sample), list(self._outcomes(workspace, shared))
        inside = [place for place, (own, _) in enumerate(outcomes) if own is not None or not forms.share_the_condition]
        for other in others if inside else ():
            if isinstance(other, Exception):
                found: list[tuple[Outcome, Instance]] = [(other, instance) for _, instance in outcomes]
            else:
                found = list(self._outcomes(other, shared))
            for place in inside:
                outcomes[place] = max(outcomes[place], found[place], key=_gravity)
        yield from outcomes

    def _note_sample(self) -> None:
        self.sampled += 1

    def _judge(self, instance: Instance, shared: dict[Any, Verdict]) -> Outcome:
        problem, failure = None, None
        for place, comparison in enumerate(self.claim.comparisons):
            try:
                if comparison.counts is None or instance.parameter or instance.point.parameters:
                    verdict = comparison.judge(instance)
                else:
                    key = (place, instance.horizon, *map(instance.quantity, comparison.counts))
                    verdict = shared.get(key) or shared.setdefault(key, comparison.judge(instance))
            except Misuse:
                raise
            except (InvalidInput, TooLarge, Undecided) as error:
                problem = problem or error
                continue
            case = self._note(place, verdict, instance)
            failure = failure or case
        return failure or problem or True

    def _note(self, place: int, verdict: Verdict, instance: Instance) -> Case | None:
        """The case, if the comparison fails there."""

        def case() -> Case:
            parameters = {**instance.point.parameters, **dict([verdict.parameter] if verdict.parameter else [])}
            comparison = str(self.claim.comparisons[place])
            return Case(instance.hypotheses, instance.horizon, parameters, comparison, verdict.left, verdict.right)

        if verdict.holds and not verdict.demands and (self.closest is None or _gap(verdict) < _gap(self.closest)):
            self.closest = case()
        size, failure = size_of(instance.hypotheses, instance.horizon), None if verdict.holds else case()
        if failure and (self.counterexample is None or size < self.counterexample.size):
            self.counterexample = failure
        for demand in verdict.demands:
            key = (0 if self.claim.unknown else place, demand.limit.direction)  # all comparisons share an unknown
            if key not in self.extremes:
                self.extremes[key] = Extreme(demand, case(), demand.limit)
            self.extremes[key].note(demand, instance.horizon, size, case)
        return failure

    def add_problem(self, error: Exception, instance: Instance) -> None:
        kind = (
            "too_large" if isinstance(error, TooLarge) else "undecided" if isinstance(error, Undecided) else "undefined"
        )
        self.counts[kind] += 1
        if len(self.listed[kind]) < MAX_LISTED:
            case = Case(instance.hypotheses, instance.horizon, instance.point.parameters, reason=str(error))
            self.listed[kind].append(case)

    def absorb(self, other: Tally) -> None:
        self.checked, self.outside = self.checked + other.checked, self.outside + other.outside
        self.failed, self.sampled = self.failed + other.failed, self.sampled + other.sampled
        self.failures += other.failures
        self.closest = min(filter(None, (self.closest, other.closest)), key=_gap, default=None)
        examples = filter(None, (self.counterexample, other.counterexample))
        self.counterexample = min(examples, key=lambda case: case.size, default=None)
        for key, extreme in other.extremes.items():
            if key in self.extremes:
                self.extremes[key].absorb(extreme)
            else:
                self.extremes[key] = replace(extreme, by_horizon=dict(extreme.by_horizon))
        for problem in PROBLEMS:
            self.counts[problem] += other.counts[problem]
            self.listed[problem] += other.listed[problem][: MAX_LISTED - len(self.listed[problem])]


def tally_job(claim: Claim, share: float, job: Job, folder: Path | None) -> Tally:
    """`share` is the part of its instances that may be listed as failures."""
    room = max(MAX_LISTED, share * len(job.classes) * len(job.points))
    tally, forms = Tally(claim, room), Forms.of(claim, job.points, job.are_orbits)
    shared: dict[Any, Verdict] = {}
    for done in range(len(job.classes)):
        try:
            checkpoint("checking the claim", done, len(job.classes))
        except TooLarge as error:  # the rest is counted without being built
            tally.add_problem(error, Instance(Workspace(job.classes[done], job.points), job.points[0]))
            tally.counts["too_large"] += (len(job.classes) - done) * len(job.points) - 1
            break
        tally.add_class(job.classes[done], forms, folder, shared)
    return tally
