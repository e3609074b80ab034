"""Sums of logarithms of rationals, in their shortest form."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from math import prod

from exactreg.numbers.factors import factored
from exactreg.numbers.precision import MAX_EXACT_BITS
from exactreg.numbers.value import Value


def sum_of_logarithms(terms: Iterable[tuple[Fraction, Fraction]]) -> Value:
    """The sum of weight * log(number) over pairs (number, weight): one logarithm, where it is that of a rational."""
    weight_of: dict[int, Fraction] = defaultdict(Fraction)
    for number, weight in terms:
        weight_of[number.numerator] += weight
        weight_of[number.denominator] -= weight
    numbers = [number for number, weight in weight_of.items() if weight]
    weights: dict[int, Fraction] = defaultdict(Fraction)
    for integer, powers in zip(numbers, factored(numbers)):
        for member, power in powers:
            weights[member] += power * weight_of[integer]
    length = sum(abs(weight) * member.bit_length() for member, weight in weights.items())
    if all(weight.denominator == 1 for weight in weights.values()) and length < MAX_EXACT_BITS:
        return Value(prod(Fraction(member) ** weight for member, weight in weights.items())).log()
    return Value.sum(weight * Value(member).log() for member, weight in sorted(weights.items()))
