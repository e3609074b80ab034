"""The games with random contexts, literally: every pure strategy of nature and of the labels is written out.

A law is a dictionary from sequences of contexts to probabilities, and a row holds a law over the labels for each
context. Linear programmes go to HiGHS as they are, so their values are floats.
"""

import math
from fractions import Fraction
from itertools import product

import highspy


def laws_of(choices, horizon, past=(), state=None):
    """Every law that nature can make, where choices(state, past) lists pairs (law of the next context, next state)."""
    if len(past) == horizon:
        return [{past: Fraction(1)}]
    found = []
    for law, after in choices(state, past):
        support = [x for x, mass in enumerate(law) if mass]
        for rests in product(*(laws_of(choices, horizon, (*past, x), after) for x in support)):
            found.append({xs: law[x] * mass for x, rest in zip(support, rests) for xs, mass in rest.items()})
    return found


def independent(laws):
    return laws_of(lambda state, past: [(laws[len(past)], None)], len(laws))[0]


def loss_of(name, law, label):
    if name == "log":
        return -math.log(law[label]) if law[label] else math.inf
    if name == "absolute":
        return 1 - law[label]
    if isinstance(name, list):
        return sum(p * row[label] for p, row in zip(law, name))
    return sum((p - (y == label)) ** 2 for y, p in enumerate(law)) / (2 if name == "square" else 1)


def worst(game, rows, laws, loss, labels, predict, maximum):
    """The regret of predict(contexts so far, labels so far), with `maximum` of a list in place of each supremum."""
    horizon, contexts = len(next(iter(laws[0]))), range(len(rows[0]))

    def regret(xs, ys, rivals=rows):
        best = min(sum(loss_of(loss, row[x], y) for x, y in zip(xs, ys)) for row in rivals)
        if best == math.inf:
            return -math.inf
        return sum(loss_of(loss, predict(xs[: t + 1], ys[:t]), y) for t, y in enumerate(ys)) - best

    def labels_last(law, rivals):
        every = list(product(range(labels), repeat=horizon))
        return sum(mass * maximum([regret(xs, ys, rivals) for ys in every]) for xs, mass in law.items())

    def in_turn(law, xs, ys):
        if len(xs) == horizon:
            return law[xs] * regret(xs, ys)
        coming = {sequence[len(xs)] for sequence in law if sequence[: len(xs)] == xs}
        return sum(maximum([in_turn(law, (*xs, x), (*ys, y)) for y in range(labels)]) for x in coming)

    def labels_first(law, functions):
        return sum(mass * regret(xs, tuple(f[x] for f, x in zip(functions, xs))) for xs, mass in law.items())

    if game == "worst-case":
        return maximum([labels_last(law, rows) for law in laws])
    if game == "average-case":
        return maximum([labels_last(law, [row]) for law in laws for row in rows])
    if game == "hybrid":
        return maximum([in_turn(law, (), ()) for law in laws])
    every = list(product(product(range(labels), repeat=len(contexts)), repeat=horizon))
    return maximum([labels_first(law, functions) for law in laws for functions in every])


def minimax(game, rows, laws, loss, labels):
    """For absolute loss or a matrix."""
    highs, predictions = highspy.Highs(), {}
    highs.silent()

    def predict(xs, ys):
        if (xs, ys) not in predictions:
            predictions[xs, ys] = [highs.addVariable() for _ in rows[0][0]]
            highs.addConstr(sum(predictions[xs, ys]) == 1)
        return predictions[xs, ys]

    def maximum(terms):
        bound = highs.addVariable(-highspy.kHighsInf)
        for term in terms:
            highs.addConstr(bound >= term)
        return bound

    rows = [[[float(p) for p in cell] for cell in row] for row in rows]
    laws = [{xs: float(mass) for xs, mass in law.items()} for law in laws]
    highs.minimize(worst(game, rows, laws, loss, labels, predict, maximum))
    return highs.getObjectiveValue()


def forced_by_changes(epochs, dimension, horizon):
    """Theorem 8.5, over every draw of contexts and labels, against every product of thresholds."""
    lengths = [len(range(epoch, horizon, epochs)) for epoch in range(epochs)]
    total = Fraction()
    for draws in product(product(range(dimension), (0, 1)), repeat=horizon):
        for b in range(dimension):
            low, high, seen, start = 0, 2**epochs, [], 0
            for length in lengths:
                middle = (low + high) // 2
                ys = [y for own, y in draws[start : start + length] if own == b]
                seen += [(middle, y) for y in ys]
                low, high = (low, middle) if 2 * sum(ys) >= len(ys) else (middle, high)
                start += length
            total += Fraction(len(seen), 2) - min(sum((x > a) != y for x, y in seen) for a in range(2**epochs))
    return total / (2 * dimension) ** horizon
