"""The sizes, dimensions and mistake bounds of a class."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from exactreg import dimensions
from exactreg.errors import Undefined
from exactreg.mistakes.bound import mistake_bound
from exactreg.numbers.value import Value
from exactreg.quantities.quantity import Answer, Quantity

if TYPE_CHECKING:
    from exactreg.quantities.instance import Instance


def _contexts(instance: Instance) -> int:
    if not hasattr(instance.hypotheses, "contexts"):
        raise Undefined("this class has no contexts")
    return len(instance.hypotheses.contexts)


def _dimension(name: str, latex: str, description: str, function: Callable[..., Answer], *arguments: str) -> Quantity:
    def compute(instance: Instance, *given: Value) -> Answer:
        return function(instance.hypotheses, *given)

    return Quantity(
        name,
        latex,
        description,
        compute,
        arguments=arguments,
        classes="finite",
        is_count=not arguments and name != "rldim",
    )


def _mistake_bound(name: str, kind: str, description: str, **game: Any) -> Quantity:
    arguments = () if "order" in game else ("budget",)
    return Quantity(
        name,
        r"M_{\mathrm{" + kind + "}}",
        description,
        lambda i, *budget: mistake_bound(i.hypotheses, *budget, **game).value,
        arguments=arguments,
        optional=len(arguments),
        classes="deterministic",
        is_count=not arguments,
    )


QUANTITIES = (
    Quantity(
        "size",
        r"|\mathcal{H}|",
        "the number of hypotheses",
        lambda i: len(i.hypotheses),
        classes="finite",
        is_count=True,
        is_cheap=True,
    ),
    Quantity("contexts", r"|\mathcal{X}|", "the number of contexts", _contexts, is_count=True, is_cheap=True),
    Quantity(
        "labels", r"|\mathcal{Y}|", "the number of labels", lambda i: i.hypotheses.labels, is_count=True, is_cheap=True
    ),
    _dimension("vc", r"\mathrm{VC}", "the VC dimension", dimensions.vc_dimension),
    _dimension("ldim", r"\mathrm{Ldim}", "the Littlestone dimension", dimensions.littlestone_dimension),
    _dimension(
        "rldim", r"\mathrm{RLdim}", "the randomized Littlestone dimension", dimensions.randomized_littlestone_dimension
    ),
    _dimension("star", r"\mathrm{Star}", "the star number", dimensions.star_number),
    _dimension("sl", r"\mathrm{SL}", "the Star-Littlestone dimension", dimensions.star_littlestone_dimension, "scale"),
    _dimension("pdim", r"\mathrm{Pdim}", "the pseudo-dimension", dimensions.pseudo_dimension),
    _dimension("fat", r"\mathrm{fat}", "the fat-shattering dimension", dimensions.fat_shattering_dimension, "alpha"),
    _dimension(
        "sfat",
        r"\mathrm{sfat}",
        "the sequential fat-shattering dimension",
        dimensions.sequential_fat_shattering_dimension,
        "alpha",
    ),
    _dimension("growth", r"\Pi", "the most labelings of so many points", dimensions.growth_function, "points"),
    Quantity(
        "sequential_cover",
        r"\mathcal{N}_T",
        "the size of the smallest sequential cover",
        lambda i: dimensions.sequential_covering_number(i.hypotheses, i.rounds),
        needs=("T",),
        classes="finite",
    ),
    _mistake_bound("mistake_bound", "det", "the optimal mistake bound if some hypothesis errs at most so often"),
    _mistake_bound("randomized_mistake_bound", "rand", "the optimal expected mistake bound", randomized=True),
    _mistake_bound(
        "bandit_mistake_bound", "bandit", "the optimal mistake bound under bandit feedback", feedback="bandit"
    ),
    _mistake_bound("worst_order_mistakes", "worst", "the mistake bound on the worst announced order", order="worst"),
    _mistake_bound("best_order_mistakes", "best", "the mistake bound on the best announced order", order="best"),
    _mistake_bound(
        "self_directed_mistakes", "sd", "the mistake bound if the learner picks the points", order="self-directed"
    ),
)
