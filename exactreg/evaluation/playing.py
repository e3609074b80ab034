"""A learner on data. This alone is plain floating point."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactreg import learners
from exactreg.errors import InvalidInput, brief, unknown
from exactreg.evaluation import guarantees
from exactreg.evaluation.floating import Forecasts, Ledger, losses, run_weights
from exactreg.games.strategy import OptimalLearner
from exactreg.learners.weighting import Weighting
from exactreg.learners.weights import ExponentialWeights
from exactreg.numbers.reading import read_count
from exactreg.numbers.value import Value
from exactreg.problem.cells import read_probability
from exactreg.problem.design import read_design
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner, as_learner, needs_checking, read_prediction
from exactreg.problem.losses import LOG, LossFunction, read_loss
from exactreg.problem.sequential_class import Hypotheses, SequentialClass, require_playable
from exactreg.resources import checkpoint, reserve

# The learners that can be named, with the options that each takes.
NAMED = {
    "ewa": ("eta", "prior"),
    "randomized_ewa": ("eta", "prior", "seed"),
    "bayes": ("prior",),
    "smoothed_bayes": ("alpha", "prior"),
    "weighted_majority": ("eta",),
    "erm": (),
    "halving": (),
    "consistent": (),
    "krichevsky_trofimov": (),
    "laplace": (),
}
SUM_TOLERANCE = 1e-6  # by which the probabilities of a forecast may miss 1


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """Floats, with no proved error bound. Without a class to compare with, what concerns it is None."""

    predictions: np.ndarray
    losses: np.ndarray  # the learner's, by round
    hypothesis_losses: np.ndarray | None  # totals
    best_losses: np.ndarray | None  # the least total after each round
    guarantee: guarantees.Guarantee | None
    eta: float | None = None

    @property
    def loss(self) -> float:
        return float(self.losses.sum())

    @property
    def regrets(self) -> np.ndarray | None:
        """After each round. Where the best loss is infinite there is no regret, and the entry is nan."""
        if self.best_losses is None:
            return None
        return self.losses.cumsum() - np.where(np.isinf(self.best_losses), np.nan, self.best_losses)

    @property
    def regret(self) -> float | None:
        if self.hypothesis_losses is None:
            return None
        return self.loss - best if math.isfinite(best := float(self.hypothesis_losses.min())) else math.nan

    def draw_on(self, axes: Any) -> None:
        """Plot the regret by round, and the guarantee for the whole run, on matplotlib axes."""
        curve, name = (self.losses.cumsum(), "loss") if self.best_losses is None else (self.regrets, "regret")
        axes.plot(np.arange(1, len(self.losses) + 1), curve, label=name)
        if self.guarantee:
            axes.axhline(self.guarantee.bound, color="gray", linestyle="--", label=str(self.guarantee))
        axes.set(xlabel="round", ylabel=f"cumulative {name}")
        axes.legend()

    def __repr__(self) -> str:
        return f"<Run of {len(self.losses)} rounds, in floating point: loss {self.loss}, regret {self.regret}>"


def play(learner: Any, contexts: Any, labels: Any, *, loss: Any, hypotheses: Any = None, **options: Any) -> Run:
    """Run a learner over data, in floating point, and compare it with its own class or with `hypotheses`.

    The learner may also be a name such as "ewa", with `options` such as `eta`. Then `contexts` is a table of forecasts:
    a row for each round, a column for each expert, and for more than two labels a third axis.

    >>> run = xr.play("bayes", [[0.5, 0.25], [0.5, 1.0]], [1, 1], loss="log")
    >>> run.predictions.round(4).tolist(), round(run.regret, 4), str(run.guarantee)
    ([0.375, 0.6667], 0.0, 'regret <= 0.693147 (Theorem 3.5)')
    """
    rule = read_loss(loss)
    if isinstance(learner, str):
        if hypotheses is not None:
            raise InvalidInput("a learner that is given by name is compared with the columns of the table, not a class")
        return _play_named(learner, _table(contexts), labels, rule, options)
    if options:
        raise InvalidInput(f"{min(options)} is for a learner that is given by name; give it to the learner itself")
    own = learner.strategy.game.source if isinstance(learner, OptimalLearner) else getattr(learner, "hypotheses", None)
    hypotheses = own if hypotheses is None else require_playable(hypotheses)
    if not isinstance(hypotheses, FiniteClass | SequentialClass):
        return _play_alone(learner, contexts, labels, rule)
    rule.check(hypotheses)
    positions = read_design(hypotheses, contexts)
    outcomes = _outcomes(labels, len(positions), rule.labels(hypotheses))
    player = as_learner(learner, hypotheses, len(positions))
    if (
        isinstance(player, ExponentialWeights)
        and player.weighting.form != "majority"
        and player.hypotheses == hypotheses
    ):
        forecasts = _of_class(hypotheses, rule, positions, player.shown)
        return _play_weights(forecasts, outcomes, rule, player.weighting, _lags(player), player.played)
    shown = [hypotheses.contexts[position] for position in positions]
    return _play_any(
        player, shown, outcomes, rule, hypotheses.labels, hypotheses, _of_class(hypotheses, rule, positions)
    )


def _outcomes(labels: Any, rounds: int, count: int) -> np.ndarray:
    try:
        given = np.asarray(labels if hasattr(labels, "__len__") else list(labels))
    except (TypeError, ValueError):
        given = np.empty(())
    if given.shape != (rounds,):
        raise InvalidInput(f"there are {rounds} rounds, so the labels must be a list of as many, not {brief(labels)}")
    valid = np.isin(given, np.arange(count)) if given.dtype.kind in "biufO" else np.zeros(rounds, bool)
    if not valid.all():
        place = int(valid.argmin())
        raise InvalidInput(
            f"round {place + 1} has the label {brief(given.tolist()[place])}, not one of 0 to {count - 1}"
        )
    return given.astype(np.intp)


def _table(forecasts: Any) -> Forecasts:
    try:
        table = np.asarray(forecasts, float)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"the forecasts must be a table of numbers with rows of one length: {error}") from None
    if table.ndim not in (2, 3) or not table.shape[1] or table.shape[2:] in ((0,), (1,)):
        raise InvalidInput(f"the forecasts need a row for each round and a column for each expert, not {table.shape}")

    def rows(start: int, stop: int) -> np.ndarray:
        block = np.ascontiguousarray(table[start:stop])
        if not 0 <= block.min() <= block.max() <= 1:
            t, expert, *_ = place = tuple(np.argwhere(~((block >= 0) & (block <= 1)))[0])
            raise InvalidInput(
                f"in round {start + t + 1}, expert {expert} says {block[place]}, which is no probability"
            )
        if block.ndim == 3 and (wrong := np.abs((sums := block.sum(axis=2)) - 1) > SUM_TOLERANCE).any():
            t, expert = np.argwhere(wrong)[0]
            raise InvalidInput(
                f"in round {start + t + 1}, the probabilities of expert {expert} add up to {sums[t, expert]:.9g}, not 1"
            )
        return np.ascontiguousarray(block[:, :, 1]) if block.shape[2:] == (2,) else block

    return Forecasts(len(table), table.shape[1], table.shape[2] if table.ndim == 3 else 2, rows)


def _floats(cells: Any, loss: LossFunction) -> np.ndarray:
    """Under log loss a probability that rounds to certainty would cost its hypothesis an infinite loss."""
    rounded = np.array(cells, float)
    certain = (rounded == 0) | (rounded == 1)
    if loss == LOG and any(cell != 0 and cell != 1 for cell in np.array(cells, object)[certain]):
        raise InvalidInput(
            "play works in floating point, where a probability of this class cannot be told from 0 or 1; "
            "step through the learner with predict and after, which are exact"
        )
    return rounded


def _of_class(
    hypotheses: Hypotheses, loss: LossFunction, positions: tuple[int, ...], shown: tuple[int, ...] = ()
) -> Forecasts:
    if isinstance(hypotheses, SequentialClass):
        column = hypotheses.column

        def rows(start: int, stop: int) -> np.ndarray:
            columns = []
            for t in range(start, stop):
                checkpoint("asking the experts", t, len(positions))
                columns.append(column((*shown, *positions[: t + 1])))
            return _floats(columns, loss)

    else:
        reserve(3 * len(hypotheses) * len(hypotheses.contexts), "the class by contexts")
        palette, codes = _floats(hypotheses.palette, loss), np.ascontiguousarray(hypotheses.codes.T)

        def rows(start: int, stop: int) -> np.ndarray:
            return palette.take(codes[list(positions[start:stop])], axis=0, mode="clip")

    return Forecasts(len(positions), len(hypotheses), hypotheses.labels, rows)


def _lags(learner: ExponentialWeights) -> np.ndarray:
    """The rate times each hypothesis's gap to the leader."""
    gaps = {part: float(learner.standings.gap(learner.standing, part)) for part in set(learner.standing)}
    return float(learner.weighting.rate or 0) * np.array([gaps[part] for part in learner.standing])


def _play_weights(
    forecasts: Forecasts, outcomes: np.ndarray, loss: LossFunction, weighting: Weighting, lags: Any, played: int = 0
) -> Run:
    if not 1e-300 < (eta := float(weighting.rate or 0)) < 1e300:
        raise InvalidInput("play works in floating point, so eta must lie between 1e-300 and 1e300")
    if weighting.form == "randomized" and loss.name == "deterministic-zero-one":
        raise InvalidInput(f'under "{loss}" a learner may not randomise; use "absolute"')
    if weighting.prior:
        lags = lags + [float(LOG(Value(mass), 1)) for mass in weighting.prior]
    guarantee = guarantees.of_weights(weighting, lags, forecasts.rounds, forecasts.width, loss)
    predictions, paid, ledger = run_weights(forecasts, outcomes, loss, weighting, lags, played)
    return Run(predictions, paid, ledger.totals, ledger.best, guarantee, eta)


def _play_named(name: str, forecasts: Forecasts, labels: Any, loss: LossFunction, options: dict[str, Any]) -> Run:
    if name not in NAMED:
        raise unknown("learner", name, NAMED)
    options = {option: setting for option, setting in options.items() if setting is not None}
    for option in options.keys() - set(NAMED[name]):
        raise InvalidInput(f"{name} takes {' and '.join(NAMED[name]) or 'no option'}, not {option}")
    shape = FiniteClass.from_labels([[0]], labels=forecasts.width)
    loss.check(shape)
    outcomes = _outcomes(labels, forecasts.rounds, loss.labels(shape))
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
    hypotheses = _with_every_expert(forecasts) if forecasts.rounds else shape
    player = getattr(learners, name)(hypotheses, **options, **({"loss": loss} if name == "erm" else {}))
    return _play_any(player, list(range(forecasts.rounds)), outcomes, loss, forecasts.width, hypotheses, forecasts)


def _with_every_expert(forecasts: Forecasts) -> FiniteClass:
    """A class counts equal rows once, so contexts that are never shown spell each expert's number."""
    table = forecasts.rows(0, forecasts.rounds).swapaxes(0, 1)
    digits = np.arange(forecasts.size)[:, None] >> np.arange(forecasts.size.bit_length()) & 1
    return FiniteClass(np.concatenate((table, digits if table.ndim == 2 else np.eye(forecasts.width)[digits]), axis=1))


def _play_alone(learner: Any, contexts: Any, labels: Any, loss: LossFunction) -> Run:
    """With no class, the first prediction tells how many labels there are."""
    if isinstance(contexts, str) or not np.iterable(contexts):
        raise InvalidInput(f"the contexts must be a list with one for each round, not {brief(contexts)}")
    shown, width = list(contexts), 2
    if shown and (isinstance(learner, Learner) or callable(learner)):
        first = learner.draw(shown[0]) if isinstance(learner, Learner) else learner((), shown[0])
        width = max(2, len(first)) if isinstance(first, tuple | list) or np.ndim(first) else 2
    shape = FiniteClass.from_labels([[0]], labels=width)
    loss.check(shape)
    outcomes = _outcomes(labels, len(shown), loss.labels(shape))
    return _play_any(as_learner(learner, shape, len(shown)), shown, outcomes, loss, width, None, None)


def _play_any(
    learner: Learner,
    shown: list[Any],
    outcomes: np.ndarray,
    loss: LossFunction,
    width: int,
    hypotheses: Hypotheses | None,
    forecasts: Forecasts | None,
) -> Run:
    predictions, player = np.empty(len(shown) if width == 2 else (len(shown), width)), learner
    history: list[tuple[Any, int]] = []
    exact_losses = []
    for t, (context, label) in enumerate(zip(shown, outcomes.tolist())):
        checkpoint("playing", t, len(shown))
        cell = player.draw(context)
        if needs_checking(player, cell, width):
            cell = read_prediction(cell, width, history, context)
        predictions[t] = cell
        if loss == LOG:  # a float would round a probability close to 0 or 1 to it
            exact_losses.append(float(loss(cell, label)))
        player = player.after(context, label)
        history.append((context, label))
    paid = np.array(exact_losses) if loss == LOG else losses(predictions[:, None], outcomes, loss)[:, 0]
    if forecasts is None:
        return Run(predictions, paid, None, None, None)
    ledger = Ledger(forecasts, loss)
    for part, cells in forecasts.blocks():
        ledger.add(part, losses(cells, outcomes[part], loss))
    guarantee = guarantees.of_mistakes(learner, hypotheses, loss, float(ledger.totals.min()))
    return Run(predictions, paid, ledger.totals, ledger.best, guarantee)
