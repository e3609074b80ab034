"""The quadratic part of the two-symbol Markov sum, in pairs of doubles."""

from typing import Any

from exactreg.engine.compiled import kernel

# A number is a head of 17 bits plus a tail, so a product of three heads is exact, and heads are added without error.
# What else a term has is at most 2^-15 of it, and meets under 80 roundings of 2^-53 before it joins the heads.
RELATIVE_ERROR = 2.0**-60


@kernel
def crossed_sums(weights: Any, table: Any, backwards: Any, sums: Any, first: int, last: int) -> None:
    """sums[i] = the sum over b <= i of weights[b] table[i - b] backwards[i + b], for i from first to last - 1."""
    for b in range(last):
        start = max(first, b)
        w, w_tail = weights[0, b], weights[1, b]
        left, left_tail = table[0, start - b :], table[1, start - b :]
        right, right_tail = backwards[0, start + b :], backwards[1, start + b :]
        heads, tails = sums[0, start:], sums[1, start:]
        for i in range(last - start):
            pair = left[i] * right[i]
            pair_tail = left[i] * right_tail[i] + left_tail[i] * (right[i] + right_tail[i])
            term, before = w * pair, heads[i]
            after = before + term
            taken = after - before
            heads[i] = after
            tails[i] += (before - (after - taken)) + (term - taken) + (w * pair_tail + w_tail * (pair + pair_tail))
        if b % 32 == 31:
            for i in range(last - start):
                after = heads[i] + tails[i]
                tails[i] -= after - heads[i]
                heads[i] = after
