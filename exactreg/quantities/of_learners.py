"""The worst cases of the monograph's learners: over all contexts, or on the design if there is one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from exactreg import learners
from exactreg.evaluation.worst_case import learner_mistakes, learner_regret
from exactreg.families.pointwise import Pointwise
from exactreg.numbers.reading import read_number
from exactreg.numbers.value import Value
from exactreg.problem.design import DesignLike
from exactreg.problem.learner import Learner
from exactreg.quantities.quantity import EVERY_RENAMING, Answer, Quantity, Renaming

if TYPE_CHECKING:
    from exactreg.quantities.instance import Instance


def _quantity(
    name: str, description: str, compute: Callable[..., Answer], needs: tuple[str, ...] = ("T",), **form: Any
) -> Quantity:
    latex = r"\mathrm{" + name.replace("_", r"\ ") + "}"
    return Quantity(name, latex, description, compute, needs, follows=("design",), **{"classes": "finite", **form})


def _design(i: Instance) -> DesignLike | None:
    """Counts say too little for a learner, unless they are of one context."""
    design = i.optional_design
    if isinstance(design, Mapping) and sum(map(bool, design.values())) <= 1:
        return [context for context, count in design.items() for _ in range(count)]
    return design


def _regret(
    name: str, description: str, build: Callable[..., Learner], loss: str | None = None, **form: Any
) -> Quantity:
    def compute(i: Instance, *arguments: Value) -> Answer:
        learner, rival, design = build(i, *arguments), i.hypotheses, _design(i)
        if isinstance(rival, Pointwise) and design is None:
            rival = rival.enough_for(i.rounds)
        return learner_regret(learner, rival, i.rounds, loss=loss or i.loss, design=design, digits=i.digits)

    needs, losses = (("T",), (loss,)) if loss else (("T", "loss"), ())
    return _quantity(name, f"the worst regret of {description}", compute, needs, losses=losses, **form)


def _mistakes(name: str, description: str, sees: tuple[Renaming, ...], classes: str = "deterministic") -> Quantity:
    def compute(i: Instance) -> Answer:
        return learner_mistakes(getattr(learners, name)(i.hypotheses), i.hypotheses, i.rounds, design=_design(i))

    return _quantity(
        name, f"the most mistakes of {description} on realizable data", compute, sees=sees, classes=classes
    )


def _weighted_majority(i: Instance, eta: Value) -> Answer:
    learner, factor = learners.weighted_majority(i.hypotheses, eta), 2 * (1 + read_number(eta))
    return learner_regret(learner, i.hypotheses, i.rounds, loss="absolute", design=_design(i), factor=factor)


def _m_soa(i: Instance, alpha: Value) -> Answer:
    learner = learners.m_soa(i.hypotheses, alpha)
    return learner_mistakes(learner, learner.rounded, i.rounds, design=_design(i), tolerance=2 * learner.alpha)


QUANTITIES = (
    _regret(
        "ewa",
        "exponential weights, by default at the tuned rate",
        lambda i, eta=None: learners.ewa(i.hypotheses, eta, loss=i.loss),
        arguments=("eta",),
        optional=1,
    ),
    _regret(
        "randomized_ewa",
        "randomised exponential weights, in expectation",
        lambda i, eta=None: learners.randomized_ewa(i.hypotheses, eta, loss=i.loss),
        arguments=("eta",),
        optional=1,
    ),
    _regret("bayes", "Bayes with the uniform prior, under log loss", lambda i: learners.bayes(i.hypotheses), "log"),
    _regret(
        "smoothed_bayes",
        "smoothed Bayes, under log loss",
        lambda i, alpha: learners.smoothed_bayes(i.hypotheses, alpha),
        "log",
        arguments=("alpha",),
    ),
    _regret(
        "krichevsky_trofimov",
        "adding 1/2 to each context's counts, under log loss",
        lambda i: learners.krichevsky_trofimov(i.hypotheses, per_context=True),
        "log",
        classes="any",
    ),
    _regret(
        "laplace",
        "adding 1 to each context's counts, under log loss",
        lambda i: learners.laplace(i.hypotheses, per_context=True),
        "log",
        classes="any",
    ),
    _regret("snml", "sequential NML, under log loss", lambda i: learners.snml(i.hypotheses), "log", classes="any"),
    _regret("erm", "following the leader", lambda i: learners.erm(i.hypotheses, loss=i.loss), sees=("rows",)),
    _regret(
        "epoch_ewa",
        "exponential weights in adaptive epochs",
        lambda i, limit=None: learners.epoch_ewa(i.hypotheses, limit, loss=i.loss, horizon=max(1, i.rounds)),
        arguments=("threshold",),
        sees=("rows",),
        optional=1,
    ),
    _regret(
        "epoch_relaxation",
        "the relaxation learner, in expectation, under absolute loss",
        lambda i: learners.epoch_relaxation(i.hypotheses),
        "absolute",
    ),
    _mistakes("consistent", "the first consistent hypothesis", ("rows",)),
    _mistakes("halving", "halving", ("labels",)),
    _mistakes("soa", "the standard optimal algorithm", ("labels",)),
    _mistakes("one_inclusion", "the one-inclusion algorithm", EVERY_RENAMING, "binary"),
    _quantity(
        "weighted_majority",
        "the most mistakes of the weighted majority beyond 2(1 + eta) times the best hypothesis's",
        _weighted_majority,
        arguments=("eta",),
        sees=("labels",),
    ),
    _quantity(
        "m_soa",
        "the most errors above 2 alpha of M-SOA on the rounded class",
        _m_soa,
        arguments=("alpha",),
        sees=("labels",),
    ),
)
