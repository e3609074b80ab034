"""The learners and their worst cases, literally. A class is a list of rows, and a learner a function of the history."""

from fractions import Fraction
from itertools import product

import mpmath


def real(number):
    return mpmath.mpf(number.numerator) / number.denominator if isinstance(number, Fraction) else mpmath.mpf(number)


def loss_of(name, p, y):
    p = real(p)
    if name == "log":
        return -mpmath.log(p if y else 1 - p)
    return {"absolute": abs(p - y), "square": (p - y) ** 2, "brier": 2 * (p - y) ** 2}[name]


def totals(rows, history, loss):
    return [sum(loss_of(loss, row[x], y) for x, y in history) for row in rows]


def weights(rows, history, eta, loss):
    unscaled = [mpmath.exp(-eta * total) for total in totals(rows, history, loss)]
    return [weight / sum(unscaled) for weight in unscaled]


def ewa(rows, eta, loss):
    return lambda history, x: sum(w * real(row[x]) for w, row in zip(weights(rows, history, eta, loss), rows))


def randomized_ewa(rows, eta, loss):
    return lambda history, x: [(row[x], w) for w, row in zip(weights(rows, history, eta, loss), rows)]


def weighted_majority(rows, eta):
    def predict(history, x):
        shares = [(1 - eta) ** sum(row[u] != y for u, y in history) for row in rows]
        return int(2 * sum(w * row[x] for w, row in zip(shares, rows)) >= sum(shares))

    return predict


def erm(rows):
    return lambda history, x: min(rows, key=lambda row: sum(abs(row[u] - y) for u, y in history))[x]


def agreeing(rows, history):
    return [row for row in rows if all(row[x] == y for x, y in history)]


def ldim(rows):
    if len(rows) < 2:
        return len(rows) - 1
    splits = ([agreeing(rows, [(x, y)]) for y in (0, 1)] for x in range(len(rows[0])))
    return max(1 + min(map(ldim, parts)) for parts in splits if all(parts))


def by_merit(rows, merit):
    return lambda history, x: max((0, 1), key=lambda y: merit(agreeing(rows, [*history, (x, y)])))


def consistent(rows):
    return lambda history, x: agreeing(rows, history)[0][x]


def paid(learner, sequence, loss):
    total = 0
    for t, (x, y) in enumerate(sequence):
        answer = learner(tuple(sequence[:t]), x)
        total += sum(w * loss_of(loss, p, y) for p, w in (answer if isinstance(answer, list) else [(answer, 1)]))
    return total


def regret(learner, rows, sequence, loss, factor=1):
    return paid(learner, sequence, loss) - factor * min(totals(rows, sequence, loss))


def sequences(rows, horizon, design=None):
    for contexts in [design] if design else product(range(len(rows[0])), repeat=horizon):
        yield from (tuple(zip(contexts, labels)) for labels in product((0, 1), repeat=horizon))


def worst_regret(learner, rows, horizon, loss, design=None, factor=1):
    counted = (s for s in sequences(rows, horizon, design) if min(totals(rows, s, loss)) < mpmath.inf)
    return max(regret(learner, rows, s, loss, factor) for s in counted)


def worst_mistakes(learner, rows, horizon):
    return max(paid(learner, s, "absolute") for s in sequences(rows, horizon) if agreeing(rows, s))


def epoch_predictions(rows, threshold, sequence):
    start, experts, predictions = 0, rows[:1], []
    for t, (x, _) in enumerate(sequence):
        eta = mpmath.sqrt(8 * mpmath.log(len(experts)) / (t - start + 1))
        predictions.append(ewa(experts, eta, "absolute")(sequence[start:t], x))
        pairs = [(h, g) for h in rows for g in experts if all(h[u] == g[u] for u, _ in sequence[:start])]
        if max(sum(h[u] != g[u] for u, _ in sequence[start : t + 1]) for h, g in pairs) > threshold:
            start, patterns = t + 1, {}
            for row in rows:
                patterns.setdefault(tuple(row[u] for u, _ in sequence[:start]), row)
            experts = list(patterns.values())
    return predictions


def relaxed_prediction(rows, history, x, dummies, signs):
    """The minimiser in (9.2), found among the multiples of 1/8."""

    def rest(y):
        seen = [*history, (x, y)]
        return max(
            2 * sum(e * row[u] for u, e in zip(dummies, signs)) - sum(abs(row[u] - v) for u, v in seen) for row in rows
        )

    return min((Fraction(k, 8) for k in range(9)), key=lambda p: max(abs(p - y) + rest(y) for y in (0, 1)))


def is_covered(functions, rows, contexts, scale):
    prefixes = [contexts[: t + 1] for t in range(len(contexts))]
    return all(any(all(abs(g(p) - row[p[-1]]) <= scale for p in prefixes) for g in functions) for row in rows)
