"""The usual ties, such as log(4) = 2 log(2) and sqrt(8) = 2 sqrt(2), proved without sympy.

A value is expanded into a sum of rational multiples of products of powers. Every base is positive, so the laws of
powers hold for all exponents. A base is an integer, or stands for a part that is not expanded.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import reduce
from itertools import chain, product
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from exactreg.numbers.precision import MAX_EXACT_BITS

if TYPE_CHECKING:
    from exactreg.numbers.value import Value

Powers = frozenset[tuple[Hashable, fmpq]]  # the exponent of an integer is between 0 and 1
Sum = dict[Powers, fmpq]

_ONE, _NO_POWERS = fmpq(1), Powers()
_MOST_PRODUCTS, _TRIED_PRIMES, _SIGN_BITS = 1000, 200, 128


class _Log(NamedTuple):
    of: Hashable  # an integer above 1


class _GiveUp(Exception):
    pass


def cancels(value: Value) -> bool:
    """True only with a proof that an exact value is 0. False means that none was found."""
    try:
        return not _expanded(value, {})
    except _GiveUp:
        return False


def _expanded(value: Value, known: dict[int, Sum]) -> Sum:
    if value.fmpq is not None:
        return _sum([(_NO_POWERS, value.fmpq)])
    if id(value) not in known:
        known[id(value)] = _operation(value, [_expanded(part, known) for part in value.parts[1]])
    return known[id(value)]


def _operation(value: Value, sums: list[Sum]) -> Sum:
    name, parts = value.parts
    if name == "Add":
        return _sum(chain.from_iterable(part.items() for part in sums))
    if name == "Mul":
        return reduce(_product, sums)
    if name == "Pow" and (exponent := parts[1].fmpq) is not None:
        if exponent == 2:
            return _product(sums[0], sums[0])
        ((powers, number),) = sums[0].items() if len(sums[0]) == 1 else _unexpanded(parts[0], "Add", sums[:1]).items()
        if number < 0 and exponent.q != 1:
            raise _GiveUp
        sign = -_ONE if number < 0 and exponent.p % 2 else _ONE
        return dict([_term(sign, ((base, own * exponent) for base, own in chain(powers, _factors(number))))])
    if name == "Pow" and (logarithm := _logarithm(sums[0])) is not None:
        return _exponential(_product(logarithm, sums[1]))
    if name == "log" and (logarithm := _logarithm(sums[0])) is not None:
        return logarithm
    return _exponential(sums[0]) if name == "exp" else _unexpanded(value, name, sums)


def _logarithm(argument: Sum) -> Sum | None:
    """Of a product of powers of integers."""
    if len(argument) != 1:
        return None
    ((powers, number),) = argument.items()
    if number < 0 or not all(isinstance(base, int) for base, _ in powers):
        return None
    return _sum((frozenset([(_Log(base), _ONE)]), own) for base, own in chain(powers, _factors(number)))


def _exponential(exponent: Sum) -> Sum:
    def base_of(powers: Powers) -> Hashable:
        base, power = next(iter(powers)) if len(powers) == 1 else (None, None)
        return base.of if isinstance(base, _Log) and power == 1 else ("exp", powers)

    return dict([_term(_ONE, ((base_of(powers), number) for powers, number in exponent.items()))])


def _unexpanded(value: Value, name: str, sums: list[Sum]) -> Sum:
    if 0 in (ball := value.ball(_SIGN_BITS)) or not ball.is_finite():
        raise _GiveUp
    base: Hashable = (name, tuple(frozenset(part.items()) for part in sums))  # for the absolute value
    return {frozenset([(base, _ONE)]): _ONE if ball > 0 else -_ONE}


def _factors(number: fmpq) -> Iterable[tuple[int, fmpq]]:
    """Integers above 1 whose powers multiply to the absolute value. The small ones are primes."""
    for whole, sign in ((abs(number.p), _ONE), (number.q, -_ONE)):
        yield from ((int(base), sign * times) for base, times in whole.factor(trial_limit=_TRIED_PRIMES) if base != 1)


def _sum(terms: Iterable[tuple[Powers, fmpq]]) -> Sum:
    total: Sum = defaultdict(fmpq)
    for powers, number in terms:
        total[powers] += number
    return {powers: number for powers, number in total.items() if number}


def _product(first: Sum, second: Sum) -> Sum:
    if min(len(first), len(second)) > 1 and len(first) * len(second) > _MOST_PRODUCTS:
        raise _GiveUp
    return _sum(_term(a * b, chain(p, q)) for (p, a), (q, b) in product(first.items(), second.items()))


def _term(number: fmpq, powers: Iterable[tuple[Hashable, fmpq]]) -> tuple[Powers, fmpq]:
    exponents: dict[Hashable, fmpq] = defaultdict(fmpq)
    for base, exponent in powers:
        exponents[base] += exponent
    for base, exponent in exponents.items():
        if isinstance(base, int) and (whole := exponent.floor()):
            if abs(whole) * base.bit_length() > MAX_EXACT_BITS:
                raise _GiveUp
            number, exponents[base] = number * fmpq(base) ** whole, exponent - whole
    return frozenset(pair for pair in exponents.items() if pair[1]), number
