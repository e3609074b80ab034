"""Learners, adversaries and covers."""

from functools import partial

import exactreg as xr
from exactreg import adversaries, classes, covers, learners
from interface.inputs import MASSART, binary, coins, draws, experts, floats, of, size, thresholds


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


GROUPS = (learner_cases, adversary_and_cover_cases)
