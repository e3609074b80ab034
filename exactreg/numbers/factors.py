"""Products of integers as vectors of exponents."""

from collections.abc import Iterable, Sequence
from math import gcd

from flint import fmpz


def coprime_base(numbers: Iterable[int]) -> list[int]:
    """Pairwise coprime integers above 1 whose powers multiply to each of the positive numbers given."""
    base: list[int] = []
    pending = sorted(set(numbers), reverse=True)
    while pending:
        number = pending.pop()
        for place, member in enumerate(base):
            if number == 1:
                break
            if (common := gcd(number, member)) == member:
                number = _divide_out(number, member)[1]
                common = gcd(number, member)
            if common > 1:
                del base[place]
                pending += [number // common, member // common, common]
                break
        else:
            if number > 1:
                base.append(number)
    return sorted(base)


def exponents(number: int, base: Sequence[int]) -> list[int]:
    return [_divide_out(number, member)[0] for member in base]


def _divide_out(number: int, factor: int) -> tuple[int, int]:
    if number % factor:
        return 0, number
    squares, rest = _divide_out(number // factor, factor * factor)
    return (2 * squares + 1, rest) if rest % factor else (2 * squares + 2, rest // factor)


def factored(numbers: Sequence[int]) -> list[list[tuple[int, int]]]:
    """Each positive number as powers of pairwise coprime ones. Many short numbers are quicker to split into primes."""
    if len(numbers) > 50 and max(numbers) < 2**64:
        return [[(int(prime), power) for prime, power in fmpz(number).factor()] for number in numbers]
    base = coprime_base(numbers)
    return [[pair for pair in zip(base, exponents(number, base)) if pair[1]] for number in numbers]
