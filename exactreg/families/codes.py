"""The length of a sequence under each of the universal codes for a family."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING

from exactreg.errors import InvalidInput, unknown
from exactreg.families.frequencies import CHEAPLY_EXACT, add_constant_length, snml_length
from exactreg.families.nml import rounds_of, visits_of
from exactreg.families.results import Witnessed
from exactreg.numbers.precision import optional_digits
from exactreg.numbers.value import Value
from exactreg.problem.design import DesignLike
from exactreg.problem.learner import ShownContext
from exactreg.problem.losses import LOG
from exactreg.resources import checkpoint

if TYPE_CHECKING:
    from exactreg.families.family import Family

_PRODUCT_BITS = 10**5  # beyond which a sum of logarithms is not made one logarithm
_CONSTANTS = {"krichevsky_trofimov": Fraction(1, 2), "laplace": Fraction(1)}
CODES = ("nml", "factorized_nml", *_CONSTANTS, "snml")


def code_length(
    family: Family, sequence: object, design: DesignLike | None, counts: object, code: str, digits: int | None
) -> Witnessed[tuple[Value, Value]]:
    if (sequence is None) == (counts is None) or (counts is not None and design is not None):
        raise InvalidInput("give a sequence, with its design if the family has contexts, or else counts=")
    if not (isinstance(code, str) and code in CODES):
        raise unknown("code", code, CODES)
    digits = optional_digits(digits)
    if code == "snml":
        if sequence is None:
            raise InvalidInput('the code "snml" depends on the order of the labels, so it needs the sequence')
        history = list(family.history_of(sequence, design))
        fit = family.log_best_likelihood_of(family.statistic(history), digits)
        return _of_length(_snml_length(family, history, digits), fit)
    seen = family.read_counts(counts) if sequence is None else family.read_sequence(sequence, design)
    fit = family.log_best_likelihood_of(seen, digits)
    if code in _CONSTANTS:
        return _of_length(add_constant_length(seen, family.labels, _CONSTANTS[code], digits), fit)
    if code == "factorized_nml":
        regret = family.factorized_regret(visits_of(seen), digits)
    else:
        regret = family.regret_on(rounds_of(family.design_of(seen)), digits)
    return Witnessed(_less(regret, fit), (_less(Value(0), fit), regret))


def _snml_length(family: Family, history: list[tuple[ShownContext, int]], digits: int | None) -> Value:
    if family.labels == 1:
        return Value(0)
    if family.has_free_rows and len(history) > CHEAPLY_EXACT:
        return snml_length(list(family.cells(history, ())), family.labels, digits)
    learner, losses = family.sequential_learner(None, digits and digits + 3), list[Value]()
    for context, label in history:
        checkpoint("coding the sequence", len(losses), len(history))
        losses.append(LOG(learner.predict(context), label))
        learner = learner.after(context, label)
    chances = [loss.exp().fmpq for loss in losses]
    if any(p is None for p in chances) or sum(p.height_bits() for p in chances) > _PRODUCT_BITS:
        return Value.sum(losses)
    return Value(math.prod(chances)).log()


def _less(first: Value, second: Value) -> Value:
    """The difference, in which two logarithms of fractions become one."""
    if first.is_exact and second.is_exact and (ratio := first.exp() / second.exp()).fmpq is not None:
        return ratio.log()
    return first - second


def _of_length(length: Value, fit: Value) -> Witnessed[tuple[Value, Value]]:
    return Witnessed(length, (best := _less(Value(0), fit), _less(length, best)))
