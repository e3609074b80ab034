"""A learner on data, in floating point."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, Unpack

import numpy as np

from exactreg import learners
from exactreg.errors import InvalidInput, brief, unknown
from exactreg.learners.weighting import Weighting
from exactreg.learners.weights import ExponentialWeights
from exactreg.numbers.reading import NumberLike, read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import LawLike, read_probability
from exactreg.problem.design import read_design
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, LearnerLike, ShownContext, as_learner
from exactreg.problem.losses import LOG, LossFunction, LossLike, read_loss
from exactreg.problem.rates import RateByRound, RateLike
from exactreg.problem.sequential_class import Hypotheses, SequentialClass, require_playable
from exactreg.problem.table_reading import without_mask
from exactreg.simulation import guarantees
from exactreg.simulation.floating import Ledger, at_one_rate, by_round, float_rate, run_weights
from exactreg.simulation.forecasts import Forecasts, of_class, of_table, read_outcomes, require_same_order
from exactreg.simulation.leader import run_leader
from exactreg.simulation.run import Run
from exactreg.simulation.stepping import log_loss, predictions_of


class NamedOptions(TypedDict, total=False):
    eta: RateLike | None
    prior: LawLike | None
    alpha: NumberLike | None
    penalty: NumberLike | None
    seed: int | None


# The learners that can be named, with the options that each takes.
NAMED = {
    "ewa": ("eta", "prior"),
    "randomized_ewa": ("eta", "prior", "seed"),
    "bayes": ("prior",),
    "smoothed_bayes": ("alpha", "prior"),
    "weighted_majority": ("penalty",),
    "erm": (),
    "halving": (),
    "consistent": (),
    "krichevsky_trofimov": (),
    "laplace": (),
}


def play(
    learner: LearnerLike | str,
    contexts: Iterable[object],
    labels: Iterable[NumberLike],
    *,
    loss: LossLike,
    hypotheses: Hypotheses | None = None,
    **options: Unpack[NamedOptions],
) -> Run:
    """Run a learner over one sequence of data, and compare its loss with the best hypothesis's.

    It works in floating point, so its results are not exact.

    Parameters
    ----------
    learner : Learner, callable or str
        A learner, a function (history, context) -> prediction, or a name: "ewa", "randomized_ewa", "bayes",
        "smoothed_bayes", "weighted_majority", "erm", "halving", "consistent", "krichevsky_trofimov" or "laplace".
    contexts : sequence or table
        The context of each round. For a learner by name, the forecasts: a row for each round, a column for each expert,
        and for more than two labels a third axis.
    labels : sequence of int
        The label of each round. Exponential weights and Bayes also take a tie, 1/2.
    loss : str or Loss
        Such as "absolute", "square" or "log".
    hypotheses : FiniteClass or SequentialClass, optional
        The class to compare with. By default the learner's own or, for a learner by name, the table's experts.
    **options
        For a learner by name: those of `eta`, `prior`, `alpha`, `penalty` and `seed` that it has.

    Returns
    -------
    Run
        With `predictions`, `losses` and `regrets` by round; the totals `loss`, `regret` and `hypothesis_losses`;
        `guarantee`, the least bound of a theorem that applies, or None; and `draw_on(axes)`, which plots it. Without a
        class to compare with, what concerns one is None.

    Raises
    ------
    InvalidInput
        If a forecast is no probability, the labels do not match the rounds, or an option is not the learner's.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Chapter 3, and the theorem that `guarantee` names.

    Examples
    --------
    >>> run = xr.play("bayes", [[0.5, 0.25], [0.5, 1.0]], [1, 1], loss="log")
    >>> run.predictions.round(4).tolist(), round(run.regret, 4), str(run.guarantee)
    ([0.375, 0.6667], 0.0, 'regret <= 0.693147 (Theorem 3.5)')
    """
    rule = read_loss(loss)
    require_same_order(getattr(contexts, "index", None), getattr(labels, "index", None), "the rounds and their labels")
    prior = getattr(options.get("prior"), "index", None)
    require_same_order(getattr(contexts, "columns", None), prior, "the experts and their prior")
    contexts = without_mask(contexts, "the forecasts" if isinstance(learner, str) else "the contexts")
    if isinstance(learner, str):
        if hypotheses is not None:
            raise InvalidInput("a learner that is given by name is compared with the columns of the table, not a class")
        return _play_named(learner, of_table(contexts), labels, rule, options)
    if options:
        raise InvalidInput(f"{min(options)} is for a learner that is given by name; give it to the learner itself")
    own = getattr(learner, "hypotheses", None)
    hypotheses = own if hypotheses is None else require_playable(hypotheses)
    if not isinstance(hypotheses, FiniteClass | SequentialClass):
        return _play_alone(learner, contexts, labels, rule)
    rule.check(hypotheses)
    positions = read_design(hypotheses, contexts)
    player = as_learner(learner, hypotheses.labels, len(positions))
    if (
        isinstance(player, ExponentialWeights)
        and player.weighting.form != "majority"
        and player.hypotheses == hypotheses
    ):
        forecasts = of_class(hypotheses, rule, positions, player.shown)
        ties = _takes_ties(rule) and _takes_ties(player.weighting.loss)
        outcomes = read_outcomes(labels, len(positions), rule.labels(hypotheses), ties)
        return _play_weights(forecasts, outcomes, rule, player.weighting, _gaps(player), player.played)
    outcomes = read_outcomes(labels, len(positions), rule.labels(hypotheses))
    shown = [hypotheses.contexts[position] for position in positions]
    return _play_any(
        player, shown, outcomes, rule, hypotheses.labels, hypotheses, of_class(hypotheses, rule, positions)
    )


def _takes_ties(loss: LossFunction) -> bool:
    """These losses keep their range, convexity and exp-concavity at the outcome 1/2, so the guarantees stand."""
    return loss.name in ("square", "brier", "absolute", "log")


def _gaps(learner: ExponentialWeights) -> np.ndarray:
    """Each hypothesis's gap to the leader."""
    gaps = {part: float(learner.cumulative.gap(learner.relative, part)) for part in set(learner.relative)}
    return np.array([gaps[part] for part in learner.relative])


def _play_weights(
    forecasts: Forecasts,
    outcomes: np.ndarray,
    loss: LossFunction,
    weighting: Weighting,
    gaps: np.ndarray,
    played: int = 0,
) -> Run:
    if weighting.form == "randomized" and loss.name == "deterministic-zero-one":
        raise InvalidInput(f'under "{loss}" a learner may not randomise; use "absolute"')
    surprises = np.array([float(LOG(Value(mass), 1)) for mass in weighting.prior or [1]])
    if isinstance(rate := weighting.rate, RateByRound):
        eta, guarantee, weigh = None, None, by_round(rate, gaps, surprises, played)
    else:
        lags = (eta := float_rate(rate)) * gaps + surprises
        guarantee = guarantees.of_weights(weighting, lags, forecasts.rounds, forecasts.width, loss)
        weigh = at_one_rate(eta, lags)
    predictions, paid, ledger = run_weights(forecasts, outcomes, loss, weighting, weigh, played)
    return Run(predictions, paid, ledger.totals, ledger.best, guarantee, eta)


def _play_named(name: str, forecasts: Forecasts, labels: object, loss: LossFunction, options: Mapping[str, Any]) -> Run:
    if name not in NAMED:
        raise unknown("learner", name, NAMED)
    options = {option: setting for option, setting in options.items() if setting is not None}
    for option in options.keys() - set(NAMED[name]):
        raise InvalidInput(f"{name} takes {' and '.join(NAMED[name]) or 'no option'}, not {option}")
    shape = FiniteClass.from_labels([[0]], labels=forecasts.width)
    loss.check(shape)
    outcomes = read_outcomes(labels, forecasts.rounds, loss.labels(shape), "prior" in NAMED[name] and _takes_ties(loss))
    if name == "erm" and (followed := run_leader(forecasts, outcomes, loss)):
        predictions, paid, ledger = followed
        return Run(predictions, paid, ledger.totals, ledger.best, None)
    if "prior" in NAMED[name]:
        if name == "smoothed_bayes" and "alpha" not in options:
            raise InvalidInput("smoothed_bayes needs alpha")
        weighting = Weighting.read(
            forecasts.size,
            LOG if name.endswith("bayes") else loss,
            options.get("eta"),
            options.get("prior"),
            form="randomized" if name == "randomized_ewa" else "averaged",
            smoothing=read_probability(options.get("alpha", 0), "alpha"),
            seed=read_count(options.get("seed", 0), "the seed"),
        ).tuned(forecasts.size, forecasts.rounds)
        return _play_weights(forecasts, outcomes, loss, weighting, np.zeros(forecasts.size))
    follows_experts = forecasts.rounds and name not in ("krichevsky_trofimov", "laplace")
    hypotheses = _with_every_expert(forecasts) if follows_experts else shape
    player = getattr(learners, name)(hypotheses, **options, **({"loss": loss} if name == "erm" else {}))
    return _play_any(player, list(range(forecasts.rounds)), outcomes, loss, forecasts.width, hypotheses, forecasts)


def _with_every_expert(forecasts: Forecasts) -> FiniteClass:
    """A class counts equal rows once, so contexts that are never shown spell each expert's number."""
    table = forecasts.rows(0, forecasts.rounds).swapaxes(0, 1)
    digits = np.arange(forecasts.size)[:, None] >> np.arange(forecasts.size.bit_length()) & 1
    return FiniteClass(np.concatenate((table, digits if table.ndim == 2 else np.eye(forecasts.width)[digits]), axis=1))


def _play_alone(learner: LearnerLike, contexts: Iterable[ShownContext], labels: object, loss: LossFunction) -> Run:
    """With no class, the first prediction tells how many labels there are."""
    if isinstance(contexts, str) or not np.iterable(contexts):
        raise InvalidInput(f"the contexts must be a list with one for each round, not {brief(contexts)}")
    shown, width = list(contexts), 2
    if shown and (isinstance(learner, Learner) or callable(learner)):
        first: Any = learner.draw(shown[0]) if isinstance(learner, Learner) else learner((), shown[0])
        width = max(2, len(first)) if isinstance(first, tuple | list) or np.ndim(first) else 2
    shape = FiniteClass.from_labels([[0]], labels=width)
    loss.check(shape)
    outcomes = read_outcomes(labels, len(shown), loss.labels(shape))
    return _play_any(as_learner(learner, shape.labels, len(shown)), shown, outcomes, loss, width, None, None)


def _play_any(
    learner: Learner,
    shown: list[ShownContext],
    outcomes: np.ndarray,
    loss: LossFunction,
    width: int,
    hypotheses: Hypotheses | None,
    forecasts: Forecasts | None,
) -> Run:
    predictions, paid = np.empty(len(shown) if width == 2 else (len(shown), width)), np.empty(len(shown))
    rounds, is_log = list(zip(shown, outcomes.tolist())), loss.scoring.multiplies
    for t, cell in enumerate(predictions_of(learner, rounds, width)):
        predictions[t] = cell
        if is_log:
            paid[t] = log_loss(cell, rounds[t][1])
    if not is_log:
        paid = loss.in_floats(predictions[:, None], outcomes)[:, 0]
    if forecasts is None:
        return Run(predictions, paid, None, None, None)
    ledger = Ledger(forecasts, loss)
    for part, cells in forecasts.blocks():
        ledger.add(part, loss.in_floats(cells, outcomes[part]))
    guarantee = guarantees.of_mistakes(learner, hypotheses, loss, float(ledger.totals.min()))
    return Run(predictions, paid, ledger.totals, ledger.best, guarantee)
