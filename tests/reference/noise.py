"""The games with noisy labels, written literally from their definitions. `sets[x][y]` is a list of laws."""

from fractions import Fraction
from itertools import product

import highspy


def _programme():
    programme = highspy.Highs()
    programme.silent()
    return programme


def _minimum(programme, objective):
    programme.minimize(objective)
    assert programme.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return programme.getObjectiveValue()


def _worst_cases(programme, rows, schedules, horizon, loss_now, loss_at_end):
    """For each row, an expression that bounds the operator Q of Definition 10.1 from above."""

    def onwards(row, schedule, history):
        if len(history) == horizon:
            return loss_at_end(row, history)
        bound = programme.addVariable()
        for x, y in enumerate(row):
            laws = schedule[len(history)][x][y]
            later = [onwards(row, schedule, (*history, (x, z))) for z in range(len(laws[0]))]
            for law in laws:
                programme.addConstr(bound >= loss_now(y, history, x) + sum(float(p) * v for p, v in zip(law, later)))
        return bound

    return [[onwards(row, schedule, ()) for schedule in schedules] for row in rows]


def _least(programme, worst_cases, prior):
    bounds = [programme.addVariable() for _ in worst_cases] if prior else [programme.addVariable()] * len(worst_cases)
    for bound, cases in zip(bounds, worst_cases):
        for case in cases:
            programme.addConstr(bound >= case)
    return _minimum(programme, sum(float(p) * bound for p, bound in zip(prior or [1], bounds)))


def risk(rows, labels, schedules, horizon, prior=None):
    """(10.2), in floats. With a prior, the learner need only do well on average over the rows."""
    programme, predictions = _programme(), {}

    def loss(y, history, x):
        if (history, x) not in predictions:
            predictions[history, x] = [programme.addVariable() for _ in range(labels)]
            programme.addConstr(sum(predictions[history, x]) == 1)
        return 1 - predictions[history, x][y]

    return _least(programme, _worst_cases(programme, rows, schedules, horizon, loss, lambda row, history: 0), prior)


def tail(rows, labels, schedules, horizon, mistakes, prior=None):
    """(10.3), over the probability that the learner gives to each whole sequence of its own predictions."""
    programme, plans = _programme(), {}

    def plan(history, x, predicted):
        if (history, x, predicted) not in plans:
            options = [programme.addVariable() for _ in range(labels)]
            plans.update({(history, x, (*predicted[:-1], y)): option for y, option in enumerate(options)})
            before = plan(history[:-1], history[-1][0], predicted[:-1]) if history else 1
            programme.addConstr(sum(options) == before)
        return plans[history, x, predicted]

    def too_many(row, history):
        return sum(
            plan(history[:-1], history[-1][0], predicted)
            for predicted in product(range(labels), repeat=horizon)
            if sum(row[x] != y for (x, _), y in zip(history, predicted)) > mistakes
        )

    return _least(programme, _worst_cases(programme, rows, schedules, horizon, lambda *_: 0, too_many), prior)


def learner_worst_case(predict, row, sets, horizon, score, history=()):
    """The worst mean of score(mistakes), where `predict(history, x)` is a law that is drawn from anew each round."""
    if len(history) == horizon:
        right = [predict(history[:t], x)[row[x]] for t, (x, _) in enumerate(history)]
        total = Fraction()
        for wrong in product((0, 1), repeat=horizon):
            chance = Fraction(1)
            for is_wrong, p in zip(wrong, right):
                chance *= 1 - p if is_wrong else p
            total += chance * score(sum(wrong))
        return total
    best = 0
    for x, y in enumerate(row):
        seen = range(len(sets[x][y][0]))
        later = [learner_worst_case(predict, row, sets, horizon, score, (*history, (x, z))) for z in seen]
        best = max(best, *(sum(p * value for p, value in zip(law, later)) for law in sets[x][y]))
    return best


def pairwise_majority(rows, errors, history, x):
    """The probability that Algorithm 10.2 with the testers of Theorem 10.8 predicts 1."""

    def tester(i, j, past, x):
        first, second = rows[min(i, j)], rows[max(i, j)]
        votes = [z == second[c] for c, z in past if first[c] != second[c]]
        return second[x] if 2 * sum(votes) > len(votes) else first[x]

    def against(i, j, t):
        past = enumerate(history[:t])
        return sum(rows[i][c] != rows[j][c] and tester(i, j, history[:r], c) != rows[i][c] for r, (c, _) in past)

    alive = everyone = range(len(rows))
    for t in range(1, len(history) + 1):
        alive = [i for i in alive if max(against(i, j, t) for j in everyone) <= errors] or alive
    return Fraction(sum(rows[i][x] for i in alive), len(alive))
