"""The regrets (9.1) and (7.1) differ, although chapter 9 conjectures that they are equal.

Take the thresholds 00, 01, 11 on two equally likely points, two rounds and absolute loss. Say that the first point is
0, and the learner predicts p. After label 0 two hypotheses lead, and they cost the learner another 1/2 if the second
point is 1. After label 1 one hypothesis leads, and there is nothing more to lose.

In (9.1) the first label is picked before the second point is drawn: max(p + 1/4, 1 - p), which is 5/8 at p = 3/8.
In (7.1) it is picked afterwards: the mean of max(p, 1 - p) and max(p + 1/2, 1 - p), which is at least 3/4.
"""

import exactreg as xr

thresholds, uniform = xr.classes.thresholds(2), xr.processes.iid(["1/2", "1/2"])

hybrid = xr.hybrid_regret(thresholds, 2, loss="absolute", process=uniform)
expected = xr.expected_worst_case_regret(thresholds, 2, loss="absolute", process=uniform)
print(f"(9.1) = {hybrid.value}, with the first prediction {hybrid.learner().predict(0)} at point 0")
print(f"(7.1) = {expected.value}")

# The conjecture takes the worst law, and the learner does not know it. The gap stays.
for name, game in (("(9.1)", xr.hybrid_regret), ("(7.1)", xr.expected_worst_case_regret)):
    value = game(thresholds, 2, loss="absolute", process=xr.processes.unknown_iid()).value
    print(f"{name} under an unknown law = {value.decimal(8)}")
