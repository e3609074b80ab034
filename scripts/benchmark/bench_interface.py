"""The public functions and commands that no other section times at two sizes. These have no targets.

The larger size has about ten times the input, or needs about ten times the work, so a ratio far above 10 is a gap.
EXACTREG_ONLY may choose the cases by a part of their label.

A case is a label, two sizes, and a function that builds the input of a size and returns the call to time. Each call is
timed once, on an input of its own, since results remember what they have computed.
"""

import math
import os
import random
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from timing import command, row, seconds, tenths, timed

import exactreg as xr
from exactreg import adversaries, bounds, covers, dimensions, families, learners

classes, noise, processes = xr.classes, xr.noise, xr.processes
binary, real, thresholds, experts = classes.random_binary, classes.random_real, classes.thresholds, classes.experts

SECONDS = 20
MASSART, RESPONSE = noise.massart("1/5"), noise.randomized_response("1/4", 3)
COLUMNS = ["regret", "finite_class_regret", "littlestone_regret_lower"]


def of(function, *builders, **options):
    """The case that calls a function. An argument that is itself a function is first applied to the size."""
    return lambda n: partial(function, *(b(n) if callable(b) else b for b in builders), **options)


def size(n):
    return n


def draws(count, below, seed=0):
    return np.random.default_rng(seed).integers(0, below, count).tolist()


def floats(*shape):
    return np.random.default_rng(0).random(shape)


def law(outcomes, seed=0):
    weights = [1 + weight for weight in draws(outcomes, 20, seed)]
    total = sum(weights)
    return [Fraction(weight, total) for weight in weights]


def laws(count, outcomes, seed=0):
    return [law(outcomes, seed + place) for place in range(count)]


def coins(hypotheses, contexts):
    return xr.FiniteClass(tenths(hypotheses, contexts))


def solved(hypotheses, horizon, loss="absolute"):
    return xr.minimax_regret(hypotheses, horizon, loss=loss)


def class_cases(folder):
    def linear(n):
        return xr.FiniteClass([[f"({a} + e)/2" for a in cells] for cells in tenths(n, 10)], parameter="e = 0..1")

    for build, small, large, *others in [
        (classes.experts, 14, 17),
        (classes.cube, 14, 17),
        (classes.thresholds, 3000, 10_000),
        (classes.singletons, 3000, 10_000),
        (classes.intervals, 200, 430),
        (classes.halfspaces, 4, 5),
        (classes.monotone_functions, 4, 5),
        (classes.conjunctions, 8, 9),
        (classes.monotone_conjunctions, 11, 13),
        (classes.parities, 11, 13),
        (classes.rectangles, 14, 21),
        (classes.product_thresholds, 20, 36, 3),
        (classes.bernoulli_grid, 10**4, 10**5),
        (classes.monotone_grid, 8, 11, 10),
        (classes.lipschitz_grid, 8, 10, 10, 1),
        (classes.random_binary, 10**4, 10**5, 200),
        (classes.random_real, 10**4, 10**5, 100),
        (classes.random_labels, 10**4, 10**5, 100),
    ]:
        yield f"classes.{build.__name__}({', '.join(['n', *map(str, others)])})", small, large, of(build, size, *others)
    tall, wide = partial(binary, contexts=200), partial(real, contexts=100)
    graph = partial(nx.barabasi_albert_graph, m=5, seed=0)
    yield "classes.neighborhoods, n vertices", 2000, 20_000, of(classes.neighborhoods, graph)
    yield "classes.all_binary(5), n taken", 3000, 30_000, lambda n: partial(taken, classes.all_binary(5), n)
    yield "classes.dual, n x 200", 10**4, 10**5, of(classes.dual, tall)
    yield "classes.union, twice n x 200", 10**4, 10**5, of(classes.union, tall, partial(tall, seed=1))
    yield "classes.product, n x 100 by 100 x 100", 100, 1000, of(classes.product, wide, wide(100))
    yield "classes.restriction, n x 200 to 50", 10**4, 10**5, of(classes.restriction, tall, list(range(50)))
    yield "classes.smoothing, n x 100", 10**4, 10**5, of(classes.smoothing, wide, "1/8")
    pair = of(partial(classes.composition, max), lambda n: [wide(n), wide(30, seed=1)])
    yield "classes.composition, n x 100 with 30 x 100", 100, 1000, pair
    for kind, small, table in [
        ("an array of bits", 10**4, lambda n: (floats(n, 100) < 0.5).astype(int)),
        ("an array of two-place floats", 10**4, lambda n: floats(n, 100).round(2)),
        ("an array of distinct floats", 200, lambda n: floats(n, 100)),
        ("a frame", 3000, lambda n: pd.DataFrame(floats(n, 100).round(2))),
        ("lists of Fractions", 500, lambda n: tenths(n, 100)),
        ("lists of text", 1000, lambda n: [list(map(str, cells)) for cells in tenths(n, 100)]),
        ("laws on three labels", 100, lambda n: np.eye(3)[(floats(n, 100) * 3).astype(int)] / 4 + 0.25),
    ]:
        yield f"FiniteClass from {kind}, n x 100", small, 10 * small, of(xr.FiniteClass, table)
    labels = of(xr.FiniteClass.from_labels, lambda n: (floats(n, 100) * 5).astype(int))
    yield "FiniteClass.from_labels, n x 100", 10**4, 10**5, labels
    yield "FiniteClass.rows, n x 100", 3000, 30_000, of(getattr, wide, "rows")
    yield "FiniteClass.subclass, half of n x 100", 10**4, 10**5, lambda n: partial(wide(n).subclass, slice(0, n, 2))
    yield "FiniteClass.at, n x 10", 1000, 10_000, lambda n: partial(linear(n).at, "1/3")
    for suffix, small in [(".csv", 2000), (".json", 2000), (".xlsx", 100)]:
        path = folder / f"class{suffix}"
        yield f"FiniteClass.write, n x 100, {suffix}", small, 10 * small, of(xr.FiniteClass.write, wide, path)
    yield "Loss, n actions x 3", 20, 44, of(xr.Loss, lambda n: laws(n, 3))


def taken(listed, count):
    return [listed[place] for place in random.Random(0).sample(range(len(listed)), count)]


def game_cases(folder):
    three, five = experts(3), coins(5, 3)

    def game(horizon):
        return solved(three, horizon)

    def certificate(horizon):
        xr.write_certificate(game(horizon), folder / "proof.json")
        return folder / "proof.json"

    def tree(depth):
        return xr.littlestone_dimension(classes.cube(depth)).witness

    def along(depth):
        return partial(xr.contextual_shtarkov_sum, real(8, depth), tree=tree(depth))

    remembering = xr.SequentialClass([lambda seen, k=k: sum(seen[-k:]) % 2 for k in (1, 2, 3)], [0, 1])
    yield "SequentialClass, regret of 3 experts, T", 9, 12, of(solved, remembering, size)
    yield "by_horizon, 2 experts, T", 1000, 3000, of(getattr, partial(solved, experts(2)), "by_horizon")
    yield "adversary, log loss, 5 x 3, T", 16, 30, lambda T: solved(five, T, "log").adversary
    yield "adversary, square loss, 5 x 3, T", 7, 11, lambda T: solved(five, T, "square").adversary
    for loss, small, large in [("absolute", 10, 20), ("log", 20, 45), ("square", 6, 9)]:
        fixed = of(xr.fixed_design_regret, five, lambda n: [0, 1, 2] * n, loss=loss, digits=12)
        yield f"fixed_design_regret, {loss} loss, 5 x 3, rounds each", small, large, fixed
    sequential = xr.sequential_rademacher_complexity
    yield "sequential_rademacher_complexity, thresholds(5), T", 25, 40, of(sequential, thresholds(5), size)
    yield "sequential_rademacher_complexity, 5 x 3, T", 30, 55, of(sequential, five, size)
    yield "contextual_shtarkov_sum along a tree, 8 hypotheses, depth", 9, 12, along
    cycling = partial(xr.forced_regret, lambda history: (len(history) % 8, "1/2"), three, loss="absolute")
    yield "forced_regret of a function, 3 experts, T", 11, 14, of(cycling, size)
    yield "average_regret, 5 x 3, rounds each", 10, 22, of(xr.average_regret, five, lambda n: [0, 1, 2] * n)
    yield "write_certificate, 3 experts, T", 60, 130, of(xr.write_certificate, game, folder / "written.json")
    yield "check_certificate, 3 experts, T", 30, 65, of(xr.check_certificate, certificate)
    for draw, depths, horizons in [(xr.to_dot, (9, 12), (20, 44)), (xr.to_tikz, (5, 8), (11, 25))]:
        yield f"{draw.__name__}, a tree, depth", *depths, of(draw, tree)
        yield f"{draw.__name__}, the adversary of 3 experts, T", *horizons, of(draw, lambda T: game(T).adversary())
    for suffix in (".pdf", ".svg", ".png"):
        yield f"draw, a tree, {suffix}, depth", 4, 7, of(xr.draw, tree, folder / f"tree{suffix}")


def dimension_cases(_):
    def subclasses(question, count):
        return partial(list, map(question, [np.flatnonzero(keep < 0.5).tolist() for keep in floats(count, 100)]))

    def stars(count):
        return subclasses(dimensions.StarSearch(binary(100, 16)).star, count)

    def trees(count):
        return subclasses(dimensions.TreeSearch(binary(100, 30)).dimension, count)

    def dimension(depth):
        return xr.littlestone_dimension(classes.cube(depth))

    tall = partial(binary, contexts=20)
    yield "vc_dimension, n x 20", 1000, 10_000, of(xr.vc_dimension, tall)
    yield "littlestone_dimension, n x 20", 1000, 10_000, of(xr.littlestone_dimension, tall)
    labelled = partial(classes.random_labels, contexts=20)
    yield "littlestone_dimension, three labels, n x 20", 500, 5000, of(xr.littlestone_dimension, labelled)
    yield "star_number, intervals(n)", 50, 110, of(xr.star_number, classes.intervals)
    fat = of(xr.sequential_fat_shattering_dimension, lambda n: xr.FiniteClass(floats(n, 10)), "1/10")
    yield "sequential_fat_shattering_dimension, n x 10 floats", 100, 1000, fat
    yield "Dimension.witness, cube(n)", 11, 14, of(getattr, dimension, "witness")
    yield "Dimension.to_json, cube(n)", 11, 14, lambda n: dimension(n).to_json
    yield "TreeSearch, n halves of 100 x 30", 300, 3000, trees
    yield "StarSearch, n halves of 100 x 16", 100, 1000, stars
    yield "realization_tree, n x 20", 500, 5000, of(xr.realization_tree, tall, list(range(20)))
    yield "one_inclusion_graph, cube(n)", 10, 13, of(xr.one_inclusion_graph, classes.cube)
    yield "one_inclusion_graph, intervals(n)", 50, 110, of(xr.one_inclusion_graph, classes.intervals)
    cube = of(learners.optimal_orientation, lambda n: xr.one_inclusion_graph(classes.cube(n)))
    yield "learners.optimal_orientation, cube(n)", 8, 11, cube


def playing(build, hypotheses, loss, rounds, flips=0.2):
    """Over the labels of one hypothesis on random contexts, with some of them flipped."""
    contexts, truth = draws(rounds, len(hypotheses.contexts)), hypotheses.rows[len(hypotheses) // 2]
    labels = [round(truth[x]) ^ int(chance < flips) for x, chance in zip(contexts, floats(rounds))]
    return partial(xr.play, build(hypotheses, rounds), contexts, labels, loss=loss, hypotheses=hypotheses)


def worst(build, hypotheses, loss, horizon):
    return partial(xr.learner_regret, build(hypotheses, horizon), hypotheses, horizon, loss=loss)


def any_horizon(build, *arguments, **options):
    return lambda hypotheses, _: build(hypotheses, *arguments, **options)


def learner_cases(_):
    many, soft, line, two, small = binary(100, 30), coins(100, 30), thresholds(30), classes.cube(1), thresholds(3)
    absolute = {"loss": "absolute"}

    def relaxation(hypotheses, horizon):
        return learners.relaxation(hypotheses, horizon, draws(2 * horizon, len(hypotheses.contexts), 1))

    def nml(hypotheses, horizon):
        return learners.nml(hypotheses, draws(horizon, len(hypotheses.contexts)))

    def epochs(hypotheses, horizon):
        return learners.epoch_ewa(hypotheses, horizon=horizon, **absolute)

    def mistakes(build, hypotheses):
        return partial(xr.learner_mistakes, build(hypotheses), hypotheses, 100)

    # The learner and its loss; a class and the fewer rounds for play; a class and two horizons for the worst case.
    for name, build, loss, played, rounds, *worst_case in [
        ("ewa", any_horizon(learners.ewa, "1/2", loss="square"), "square", soft, 10**4, coins(3, 2), 12, 22),
        ("randomized_ewa", any_horizon(learners.randomized_ewa, "1/2"), "absolute", many, 10**4, experts(3), 100, 220),
        ("bayes", any_horizon(learners.bayes), "log", soft, 10**4, coins(3, 2), 12, 22),
        ("smoothed_bayes", any_horizon(learners.smoothed_bayes, "1/8"), "log", many, 10**4, small, 14, 26),
        ("weighted_majority", any_horizon(learners.weighted_majority), "absolute", many, 2000, experts(3), 25, 55),
        ("erm", any_horizon(learners.erm), "absolute", many, 2000, experts(3), 25, 55),
        ("krichevsky_trofimov", any_horizon(learners.krichevsky_trofimov), "log", soft, 5000, coins(3, 1), 100, 320),
        ("laplace", any_horizon(learners.laplace, per_context=True), "log", soft, 5000, coins(3, 2), 14, 26),
        ("epoch_ewa", epochs, "absolute", line, 1000, small, 6, 9),
        ("doubling_epoch_ewa", partial(learners.doubling_epoch_ewa, **absolute), "absolute", line, 1000, small, 6, 9),
        ("epoch_relaxation", any_horizon(learners.epoch_relaxation), "absolute", line, 300, small, 4, 5),
        ("relaxation", relaxation, "absolute", line, 100, small, 4, 5),
        ("contextual_nml", learners.contextual_nml, "log", coins(3, 1), 30, coins(3, 2), 12, 22),
        ("nml", nml, "log", coins(3, 1), 30),
        ("l2_reduction", any_horizon(learners.l2_reduction, MASSART), "absolute", many, 1000),
        ("log_loss_reduction", any_horizon(learners.log_loss_reduction, MASSART), "absolute", many, 1000),
        ("pairwise_testing", any_horizon(learners.pairwise_testing, MASSART, "1/100"), "absolute", line, 300),
        ("hellinger_tester", any_horizon(learners.hellinger_tester, MASSART), "absolute", two, 3000),
        ("majority_tester", any_horizon(learners.majority_tester), "absolute", two, 3000),
    ]:
        shape = f"{len(played)} x {len(played.contexts)}"
        yield f"play learners.{name}, {shape}, T", rounds, 10 * rounds, partial(playing, build, played, loss)
        if worst_case:
            hypotheses, *horizons = worst_case
            shape = f"{len(hypotheses)} x {len(hypotheses.contexts)}"
            yield f"worst case of learners.{name}, {shape}, T", *horizons, partial(worst, build, hypotheses, loss)
    for name, build, played, family, *sizes in [
        ("consistent", learners.consistent, binary(10**4, 100), classes.intervals, 10, 16),
        ("halving", learners.halving, binary(10**4, 100), classes.intervals, 10, 16),
        ("soa", learners.soa, binary(1000, 30), classes.intervals, 10, 16),
        ("one_inclusion", learners.one_inclusion, classes.intervals(30), thresholds, 6, 9),
        ("m_soa", partial(learners.m_soa, alpha="1/8"), line, thresholds, 20, 45),
    ]:
        realizable = partial(playing, any_horizon(build), played, "absolute", flips=0)
        yield f"play learners.{name}, {len(played)} x {len(played.contexts)}, T", 3000, 30_000, realizable
        label = f"mistakes of learners.{name}, {family.__name__}(n)"
        yield label, *sizes, lambda n, build=build, family=family: mistakes(build, family(n))
    sample = of(learners.least_loss, many, lambda n: list(zip(draws(n, 30), draws(n, 2, 1))))
    yield "learners.least_loss, 100 x 30, n pairs", 10**4, 10**5, sample
    for name, loss in [("ewa", "brier"), ("randomized_ewa", "absolute"), ("bayes", "log"), ("erm", "absolute")]:
        named = of(xr.play, name, lambda n: floats(n, 20), partial(draws, below=2), loss=loss)
        yield f"play by name, {name}, 20 forecasters, T", 10**4, 10**5, named
    function = any_horizon(lambda _: lambda history, x: 0.5)
    yield "play a function, 100 x 30, T", 5000, 50_000, partial(playing, function, many, "absolute")


def adversary_and_cover_cases(_):
    line, grid = thresholds(7), classes.monotone_grid(3, 4)

    def along(build, *arguments, **options):
        """A cover is lazy, so the work is to run all of its experts over one sequence."""

        def work(horizon):
            cover = build(*arguments, horizon, **options)
            contexts = draws(horizon, len(cover.contexts))
            return [cover.column(contexts[: t + 1]) for t in range(horizon)]

        return of(work, size)

    def composed(horizon):
        return covers.composition(max, [covers.from_mistake_bound(classes.singletons(4), horizon)] * 2)

    def forced(horizon):
        return partial(xr.forced_regret, adversaries.blocks(line, horizon), line, horizon, loss="absolute")

    packing = partial(adversaries.packing_class, alpha="1/10")
    yield "adversaries.blocks, thresholds(7), T", 60, 190, of(adversaries.blocks, line, size)
    yield "adversaries.blocks, what it forces, T", 18, 30, forced
    yield "adversaries.shattered_tree, thresholds(n), T = 20", 255, 2047, of(adversaries.shattered_tree, thresholds, 20)
    yield "adversaries.random_signs, 3 experts, T", 30, 65, of(adversaries.random_signs, experts(3), size)
    yield "adversaries.packing_class, T = 1000, size", 300, 1000, of(packing, 1000, size)
    identified = of(adversaries.identification_bound, partial(packing, 200))
    yield "adversaries.identification_bound, T = 200, size", 100, 320, identified
    yield "covers.from_mistake_bound, thresholds(7), T", 18, 32, along(covers.from_mistake_bound, line)
    yield "covers.from_realization_tree, depth 6, T", 100, 1000, along(covers.from_realization_tree, line, depth=6)
    yield "covers.from_star_littlestone, T", 30, 300, along(covers.from_star_littlestone, line, scale=2, depth=6)
    yield "covers.from_m_soa, monotone_grid(3, 4), T", 6, 10, along(covers.from_m_soa, grid, alpha="1/8")
    yield "covers.by_epochs, thresholds(2), T", 7, 15, along(covers.by_epochs, thresholds(2), alpha=0, corrections=1)
    yield "covers.mixture_grid, T", 150, 600, along(covers.mixture_grid, coins(2, 5))
    yield "covers.composition, T", 20, 44, along(composed)
    checked = of(
        covers.check, partial(covers.from_realization_tree, thresholds(3), depth=2), thresholds(3), law="uniform"
    )
    yield "covers.check under a law, thresholds(3), T", 7, 9, checked


def family_cases(_):
    words, chain, pairs = families.multinomial(100), families.markov(4), families.conditional(3, 4)
    logistic = families.logistic(floats(20, 3).round(3).tolist())

    def regret(family, n):
        return family.fixed_design_regret(n, digits=12).value.decimal(12)

    def history(contexts, labels):
        return lambda n: list(zip(draws(n, contexts), draws(n, labels, 1)))

    def coding(family, n):
        return family.code_length(draws(n, family.labels), digits=12)

    def nml(n):
        return partial(xr.play, families.bernoulli().nml(n, digits=12), [0] * n, draws(n, 2), loss="log")

    yield "families.band, regret, n", 10**5, 10**6, of(regret, families.band(), size)
    each = of(regret, lambda n: families.conditional(3, n), lambda n: dict(enumerate(range(100, 100 + n))))
    yield "families.conditional, regret, n contexts", 100, 1000, each
    yield (
        "Family.worst_design_regret, 3 labels, 4 contexts, T",
        100,
        320,
        of(pairs.worst_design_regret, size, digits=12),
    )
    yield "Family.regret, 100 symbols, n", 3000, 30_000, of(words.regret, size)
    yield (
        "Family.shtarkov_sum, Bernoulli on an interval, n",
        1000,
        3200,
        of(families.bernoulli("1/4", "3/4").shtarkov_sum, size),
    )
    yield "Family.code_length, 100 symbols, n", 10**5, 10**6, of(coding, words, size)
    yield "Family.best_likelihood, Markov, n", 10**4, 10**5, of(chain.best_likelihood, history(1, 4))
    yield "Family.best_likelihood, logistic, n", 10**4, 10**5, of(logistic.best_likelihood, history(20, 2))
    yield "Family.statistic, Markov, n", 10**4, 10**5, of(chain.statistic, history(1, 4))
    fine = of(families.conditional(2, 2).discretize, partial(Fraction, 1))
    yield "Family.discretize, two coins, 1 / alpha", 200, 640, fine
    covering = of(families.conditional(2, 2).covering_bound, 1000, partial(Fraction, 1))
    yield "Family.covering_bound, two coins, 1 / alpha", 200, 640, covering
    yield "Family.asymptotic, multinomial(n)", 1000, 10_000, lambda n: families.multinomial(n).asymptotic
    yield "play Family.nml, all coins, T", 300, 1000, nml


def process_cases(_):
    line, three = thresholds(3), laws(3, 3)

    def hybrid(process):
        return lambda T: partial(xr.hybrid_regret, line, T, loss="absolute", process=process(T))

    def paths(horizon):
        return {tuple(draws(horizon, 3, seed)): chance for seed, chance in enumerate(law(200))}

    def explicit(count):
        return {tuple(map(int, f"{path:020b}")): chance for path, chance in enumerate(law(count))}

    yield "processes.iid, n contexts", 10**4, 10**5, of(processes.iid, law)
    yield "processes.smooth, n contexts", 10**4, 10**5, of(processes.smooth, law, "1/2")
    yield "processes.explicit, n sequences", 3000, 30_000, of(processes.explicit, explicit)
    text = of(processes.read_process, lambda n: "iid:" + ",".join(map(str, law(n))))
    yield "processes.read_process, n contexts", 10**4, 10**5, text
    yield "processes.one_of, n laws", 1000, 10_000, of(processes.one_of, lambda n: [*map(processes.iid, laws(n, 5))])
    for name, small, large, process in [
        ("product", 20, 36, lambda T: processes.product(laws(T, 3))),
        ("markov", 20, 36, lambda _: processes.markov("uniform", three)),
        ("changing", 4, 5, lambda _: processes.changing(three, 2)),
        ("adversarial", 60, 110, lambda _: processes.adversarial()),
        ("explicit, 200 sequences", 15, 26, lambda T: processes.explicit(paths(T))),
    ]:
        yield f"hybrid_regret under processes.{name}, T", small, large, hybrid(process)
    unknown = of(xr.hybrid_regret, classes.cube(1), size, loss="absolute", process=processes.unknown_iid())
    yield "hybrid_regret under processes.unknown_iid, one context, T", 10, 32, unknown
    wide = of(xr.hybrid_regret, partial(real, 4), 6, loss="absolute", process=processes.smooth("uniform", "1/2"))
    yield "hybrid_regret under processes.smooth, 4 x n, T = 6, n", 6, 12, wide


def noise_cases(_):
    two, line, other = classes.cube(1), thresholds(2), partial(law, seed=1)
    learner = learners.log_loss_reduction(line, MASSART)

    def varied(contexts):
        return noise.by_context([noise.massart(Fraction(x, 3 * contexts)) for x in range(contexts)])

    def apart(count, outcomes):
        return [[[(p + (x == y)) / 2 for x, p in enumerate(q)] for q in laws(count, outcomes, 99 * y)] for y in (0, 1)]

    for divergence, *order in [
        (noise.hellinger,),
        (noise.kl,),
        (noise.l2,),
        (noise.total_variation,),
        (noise.renyi, "1/2"),
    ]:
        printed = partial(lambda divergence, *arguments: divergence(*arguments).decimal(), divergence)
        yield f"noise.{divergence.__name__}, n outcomes", 1000, 10_000, of(printed, law, other, *order)
    for name in ("hellinger", "l2", "total_variation"):
        yield (
            f"noise.distance, {name}, n laws on 10 outcomes",
            10,
            100,
            lambda n, d=name: partial(noise.distance, *apart(n, 10), d),
        )
    yield "noise.fixed, n x n", 100, 320, of(noise.fixed, lambda n: laws(n, n))
    yield "noise.polytope, n laws on 10 outcomes", 100, 1000, of(noise.polytope, lambda n: apart(n, 10))
    yield "noise.total_variation_ball, n outcomes", 10, 20, of(noise.total_variation_ball, partial(laws, 2), "1/20")
    yield "noise.randomized_response, n labels", 100, 320, of(noise.randomized_response, "1/4", size)
    yield "noise.kernel_named, n labels", 100, 320, of(noise.kernel_named, "randomized_response:1/4,{}".format)
    yield (
        "noise.gap, randomised response, n labels",
        10,
        22,
        of(noise.gap, partial(noise.randomized_response, "1/4"), "l2"),
    )
    yield (
        "noise.gap of noise.by_context, n contexts",
        100,
        1000,
        of(noise.gap, varied, "hellinger", partial(binary, 20)),
    )
    yield "best_guess, n laws on 100 outcomes", 100, 1000, of(xr.best_guess, partial(laws, outcomes=100))
    yield "minimax_risk, a fixed channel, T", 20, 60, of(xr.minimax_risk, two, size, noise.fixed(laws(2, 2)))
    yield "minimax_risk, Tsybakov, T", 4, 6, of(xr.minimax_risk, two, size, noise.tsybakov(2, "1/2"))
    yield (
        "minimax_risk, three labels, T",
        4,
        6,
        of(xr.minimax_risk, xr.FiniteClass.from_labels([[0], [1], [2]]), size, RESPONSE),
    )
    yield "mistake_tail, two constants, T", 6, 9, of(xr.mistake_tail, two, size, MASSART, 2)
    yield "learner_risk, thresholds(2), T", 15, 32, of(xr.learner_risk, learner, line, size, MASSART)
    yield "learner_mistake_tail, thresholds(2), T", 10, 22, of(xr.learner_mistake_tail, learner, line, size, MASSART, 3)
    likely = of(xr.learner_high_probability_risk, learner, line, size, MASSART, "1/10")
    yield "learner_high_probability_risk, thresholds(2), T", 10, 22, likely
    yield "simulate_risk, thresholds(2), 100 runs, T", 100, 1000, of(xr.simulate_risk, learner, line, size, MASSART)


def number_cases(_):
    def logarithms(n):
        return xr.Value.sum(xr.Value(k).log() / k for k in range(2, n))

    def fraction(n):
        return xr.Value(Fraction(3**n + 1, 2**n))

    def for_bounds(work, count):
        return [work(bound) for bound in bounds.all_bounds()[:count]]

    def look_up(bound):
        return bounds.from_name(bound.name), bounds.with_source(bound.source), bounds.search(bound.name), bounds.names()

    def evaluate(count):
        return [
            bounds.from_source("Theorem 5.5").evaluate(d=2, R=1, L=1, T=T).decimal() for T in range(100, 100 + count)
        ]

    def optimize(bound, count, **symbols):
        return [bound.optimize(T=T, **symbols) for T in range(100, 100 + count)]

    def catalan(n):
        return [Fraction(math.comb(2 * k, k), (k + 1) * 4**k) for k in range(1, n)]

    def patternless(n):
        return [Fraction(k + 1, 97) for k in draws(n, 10**6)]

    for method in (xr.Value.decimal, xr.Value.evalf, xr.Value.enclosure, xr.Value.rounded):
        yield f"Value.{method.__name__}, n digits", 20_000, 200_000, of(method, lambda _: logarithms(5), size)
    for name, build, small in [("a fraction of powers n", fraction, 10**5), ("n logarithms", logarithms, 30)]:
        yield f"Value.exact, {name}", small, 10 * small, of(getattr, build, "exact")
        for method in (xr.Value.text, xr.Value.latex):
            yield f"Value.{method.__name__}, {name}", small, 10 * small, of(method, build)
    yield "Value.sum, n logarithms", 2000, 20_000, of(lambda n: logarithms(n).decimal(), size)
    yield "Value, n additions", 2000, 20_000, of(lambda n: float(sum(xr.Value(k).sqrt() for k in range(n))), size)
    yield "Value, sorting n roots", 1000, 10_000, of(sorted, lambda n: [xr.Value(k).sqrt() for k in draws(n, 10**9)])
    product = of(
        xr.Value.compare,
        lambda n: xr.Value(math.factorial(n)).log(),
        lambda n: xr.Value.sum(xr.Value(k + 1).log() for k in range(n)),
    )
    yield "Value.compare, log n! and its equal sum", 100, 1000, product
    yield "bounds, looking up n", 15, 150, of(partial(for_bounds, look_up), size)
    yield "Bound.latex, n bounds", 15, 150, of(partial(for_bounds, bounds.Bound.latex), size)
    yield "Bound.evaluate, n horizons", 300, 3000, of(evaluate, size)
    yield "Bound.optimize, a closed form, n horizons", 30, 300, of(optimize, bounds.ewa_regret, size, size=10)
    yield "Bound.optimize, a search, n horizons", 2, 20, of(optimize, bounds.linear_cover_regret, size, G="(1/alpha)^2")
    yield "guess_recurrence, n values that have one", 100, 1000, of(xr.guess_recurrence, catalan)
    yield "guess_recurrence, n values that have none", 50, 160, of(xr.guess_recurrence, patternless)


def sweep_cases(folder):
    game = {"loss": "absolute", "cache": False}

    def table(rows):
        columns = [*COLUMNS, xr.Column("sqrt(T)/2", "Half the root", "upper")]
        return xr.table(columns=columns, classes="experts:2..3", horizons=range(1, rows // 2 + 1), **game)

    def specification(horizon):
        path = folder / "table.toml"
        path.write_text(
            f'version = 1\nclasses = "experts:2"\nhorizons = "1..{horizon}"\nloss = "absolute"\ncolumns = {COLUMNS}'
        )
        return path

    def claim(text, listed, horizons, **options):
        return lambda n: partial(xr.verify, text, classes=listed(n), horizons=horizons(n), **options, **game)

    def search(tries):
        return xr.RandomSearch(tries=tries, steps=4)

    def scales(count):
        return partial(xr.table, columns=["sfat(a)"], classes=[real(30, 6)], parameters={"a": law(count)}, cache=False)

    yield "table, n rows", 60, 600, of(table, size)
    yield "table, n values of a parameter", 30, 300, scales
    yield "read_table, n rows", 60, 600, of(xr.read_table, specification, cache=False)
    for method in ("to_latex", "to_markdown", "to_csv", "to_json", "to_pandas", "plot"):
        yield f"Table.{method}, n rows", 40, 400, lambda n, method=method: getattr(table(n), method)
    yield "Table.pivot, n rows", 40, 400, of(lambda wide: wide.pivot("class").to_markdown(), table)
    yield "Table.write, .pdf, n rows", 40, 400, lambda n: partial(table(n).write, folder / "table.pdf")
    bounded = "regret <= sqrt(T*log(size)/2)"
    yield "verify, n horizons", 300, 1000, claim(bounded, lambda _: [experts(2)], lambda n: range(1, n))
    listed = claim(bounded, lambda n: [real(4, 3, seed=seed) for seed in range(n)], lambda _: "1..5")
    yield "verify, n classes", 100, 1000, listed
    yield "verify, RandomSearch, n tries", 100, 1000, claim(bounded, search, lambda _: [3])


def command_cases(folder):
    def cli(line, argument=size):
        def case(n):
            words = [word.format(argument(n)) if "{}" in word else word for word in line.split()]
            limit = [] if words[0] in ("check", "quantities") else ["--seconds", str(SECONDS), "--jobs", "1"]
            return partial(command, *words, *limit, cwd=folder)

        return case

    def forecasts(rounds):
        table = np.column_stack([floats(rounds, 10).round(3), draws(rounds, 2)])
        np.savetxt(folder / "rain.csv", table, "%g", ",", header=",".join([*"abcdefghij", "outcome"]), comments="")
        return "rain.csv"

    def saved(count):
        real(count, 10).write(folder / "saved.csv")
        return "saved.csv"

    def proof(horizon):
        xr.write_certificate(solved(experts(3), horizon), folder / "check.json")
        return "check.json"

    two = "--classes experts:2 --horizons 1..{} --loss absolute --no-cache"
    for line, small, large, *argument in [
        ("regret experts:4 -T {} --loss absolute --json", 80, 140),
        ("regret {} -T 3 --loss log", 1000, 10_000, saved),
        ("regret experts:3 -T {} --loss absolute --adversary adversary.dot", 20, 44),
        ("regret multinomial:10 -T {} --loss log", 10**4, 10**5),
        ("risk cube:1 -T {} --kernel massart:1/5", 8, 16),
        ("risk thresholds:9 -T {} --kernel massart:1/5 --learner l2 --runs 20", 200, 2000),
        ("expected thresholds:3 -T {} --loss absolute --process uniform --game hybrid", 40, 72),
        ("dimensions cube:{} --only littlestone --witnesses", 10, 13),
        ("bound Theorem 5.5 d=2 R=1 L=1 T=100 --digits {}", 1000, 10_000),
        ("quantities", 1, 1),
        (f"verify regret<=sqrt(T) {two}", 300, 1000),
        (f"table {two} --column regret -o table.tex -o table.pdf", 100, 1000),
        (f"guess regret {two}", 40, 130),
        ("check {}", 30, 65, proof),
        ("play {} --loss brier", 10**4, 10**5, forecasts),
        ("play {} --loss log --learner bayes --plot regret.pdf", 10**4, 10**5, forecasts),
    ]:
        yield f"exactreg {line.format('n')}", small, large, cli(line, *argument)


GROUPS = (
    class_cases,
    game_cases,
    dimension_cases,
    learner_cases,
    adversary_and_cover_cases,
    family_cases,
    process_cases,
    noise_cases,
    number_cases,
    sweep_cases,
    command_cases,
)


def attempt(case, n):
    """The time, or None if there was a refusal, and what to print."""
    stage = "its input"
    try:
        with xr.limits(seconds=SECONDS):
            work = case(n)
        stage = "the call"
        with xr.limits(seconds=SECONDS):
            time_taken = timed(work, 0)[1]
    except (xr.TooLarge, xr.Undecided, SystemExit) as refusal:  # the last is a command's
        return None, f"**{stage} refused**: {' '.join(str(refusal).split())}"
    return time_taken, seconds(time_taken)


def measure(label, small, large, case):
    warm = attempt(case, small)  # compiles and imports
    first, before = attempt(case, small) if warm[0] else warm
    second, after = attempt(case, large) if first else (None, "not tried")
    ratio = f"{second / first:.1f}x the time" if second else ""
    row(f"{label}: {large:,}", after, f"at {small:,}, {before}", ratio, "", met=None)


def run():
    with tempfile.TemporaryDirectory() as folder:
        for group in GROUPS:
            for label, *case in group(Path(folder)):
                if os.environ.get("EXACTREG_ONLY", "") in label:
                    measure(label, *case)
