"""The games, straight from their definitions, in Fractions.

A class is a list of rows; a cell is the probability of label 1, or a tuple with the probability of each label.
A history is a tuple of (context, label). Under log loss every regret is returned as its exponential, which is
rational, and which is 0 for a sequence that every hypothesis rules out.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import inf, prod


def law(cell):
    return tuple(map(Fraction, cell)) if isinstance(cell, tuple | list) else (1 - Fraction(cell), Fraction(cell))


def label_count(rows):
    return len(law(rows[0][0]))


def vertices(labels):
    return [tuple(Fraction(y == sure) for y in range(labels)) for sure in range(labels)]


def loss_of(loss, p, y):
    if loss in ("absolute", "deterministic-zero-one"):
        return 1 - p[y]
    if loss == "square":
        return (p[1] - y) ** 2
    assert loss == "brier"
    return sum((share - (label == y)) ** 2 for label, share in enumerate(p))


def likelihood(row, history):
    return prod((law(row[x])[y] for x, y in history), start=Fraction(1))


def final_payoff(rows, history, loss):
    """The regret of a learner that has lost nothing."""
    if loss == "log":
        return max(likelihood(row, history) for row in rows)
    return -min(sum((loss_of(loss, law(row[x]), y) for x, y in history), Fraction(0)) for row in rows)


def charged(loss, p, y, later):
    """The regret to come, with this round's loss."""
    if loss != "log":
        return loss_of(loss, p, y) + later
    return later if later in (0, inf) else later / p[y] if p[y] else inf


def equalisers(loss, later):
    """For each set of labels, the law on it that makes those labels equally bad, if there is one."""
    labels = range(len(later))
    yield from vertices(len(later))
    if loss == "deterministic-zero-one":
        return
    for size in range(2, len(later) + 1):
        for support in combinations(labels, size):
            total = sum(later[y] for y in support)
            if loss == "log":
                shares = {y: later[y] / total if total else Fraction(1, size) for y in support}
            else:
                # Raising p[y] by 1 lowers the loss of y, against the other labels, by this much.
                slope = 2 if loss == "brier" else 1
                shares = {y: Fraction(1, size) + (later[y] - total / size) / slope for y in support}
            if min(shares.values()) >= 0:
                yield tuple(shares.get(y, Fraction(0)) for y in labels)


def worst_label(loss, p, later):
    return max(charged(loss, p, y, value) for y, value in enumerate(later))


def round_value(loss, later):
    """The min over predictions of the max over labels. An optimal law equalises the labels of its support."""
    return min(worst_label(loss, p, later) for p in equalisers(loss, later))


def game_value(rows, offers, loss, history=()):
    """The value when the adversary picks the context of round t from offers[t], by a walk of every history."""
    if len(history) == len(offers):
        return final_payoff(rows, history, loss)
    labels = range(label_count(rows))
    return max(
        round_value(loss, [game_value(rows, offers, loss, (*history, (x, y))) for y in labels])
        for x in offers[len(history)]
    )


def remembered_game_value(rows, offers, loss):
    """The same, remembering the value of each vector of cumulative losses (of likelihoods, under log loss)."""
    laws, labels = [[law(cell) for cell in row] for row in rows], range(label_count(rows))

    def step(totals, x, y):
        if loss == "log":
            return tuple(total * row[x][y] for total, row in zip(totals, laws))
        return tuple(total + loss_of(loss, row[x], y) for total, row in zip(totals, laws))

    @cache
    def value(t, totals):
        if t == len(offers):
            return max(totals) if loss == "log" else -min(totals)
        return max(round_value(loss, [value(t + 1, step(totals, x, y)) for y in labels]) for x in offers[t])

    return value(0, (Fraction(loss == "log"),) * len(rows))


def free_offers(rows, horizon):
    return [range(len(rows[0]))] * horizon


def minimax_regret(rows, horizon, loss, solve=game_value):
    return solve(rows, free_offers(rows, horizon), loss)


def fixed_design_regret(rows, design, loss, solve=game_value):
    return solve(rows, [[x] for x in design], loss)


def designs(rows, horizon):
    return product(range(len(rows[0])), repeat=horizon)


def worst_design_regret(rows, horizon, loss, solve=game_value):
    return max(fixed_design_regret(rows, design, loss, solve) for design in designs(rows, horizon))


def label_sequences(rows, length):
    return product(range(label_count(rows)), repeat=length)


def shtarkov_sum(rows, design, history=()):
    """The sum of the largest likelihood over the labels of a design that follows a history."""
    return sum(final_payoff(rows, (*history, *zip(design, ys)), "log") for ys in label_sequences(rows, len(design)))


def trees(rows, horizon):
    """Every tree of contexts, as a mapping from the labels so far to the next context."""
    paths = [ys for depth in range(horizon) for ys in label_sequences(rows, depth)]
    return (dict(zip(paths, contexts)) for contexts in designs(rows, len(paths)))


def along(tree, ys):
    return tuple((tree[ys[:t]], y) for t, y in enumerate(ys))


def tree_shtarkov_sum(rows, tree, horizon, history=()):
    return sum(final_payoff(rows, history + along(tree, ys), "log") for ys in label_sequences(rows, horizon))


def contextual_shtarkov_sum(rows, horizon, history=()):
    return max(tree_shtarkov_sum(rows, tree, horizon, history) for tree in trees(rows, horizon))


def normalised(weights):
    return tuple(weight / sum(weights) for weight in weights) if any(weights) else None


def nml(rows, design, history):
    """The law of the next label under the normalised maximum likelihood; None where it is 0/0."""
    x, *rest = design[len(history) :]
    return normalised([shtarkov_sum(rows, rest, (*history, (x, y))) for y in range(label_count(rows))])


def contextual_nml(rows, horizon, history, x):
    left = horizon - len(history) - 1
    return normalised([contextual_shtarkov_sum(rows, left, (*history, (x, y))) for y in range(label_count(rows))])


def best_correlation(rows, history):
    return max(sum(((2 * y - 1) * law(row[x])[1] for x, y in history), Fraction(0)) for row in rows)


def rademacher_complexity(rows, horizon):
    return max(
        sum(best_correlation(rows, tuple(zip(design, ys))) for ys in label_sequences(rows, horizon)) / 2**horizon
        for design in designs(rows, horizon)
    )


def sequential_rademacher_complexity(rows, horizon):
    return max(
        sum(best_correlation(rows, along(tree, ys)) for ys in label_sequences(rows, horizon)) / 2**horizon
        for tree in trees(rows, horizon)
    )
