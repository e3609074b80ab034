"""The quantities of infinite families, and those of source coding."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from exactreg.errors import Undefined
from exactreg.families import Family
from exactreg.families.expansions import length
from exactreg.families.pointwise import Pointwise
from exactreg.families.redundancy import average_regret, minimax_redundancy
from exactreg.numbers.value import Value
from exactreg.quantities.quantity import Misuse, Quantity

if TYPE_CHECKING:
    from exactreg.quantities.instance import Instance


def design_of(i: Instance) -> Any:
    """A family's design is the horizon, as a length, unless one is given."""
    if not isinstance(i.hypotheses, Family) or i.point.design is not None:
        return i.design
    if i.horizon is None:
        raise Misuse("a family needs horizons= or a design (on the command line, --horizons or --design)")
    return i.horizon


def _asymptotic(i: Instance) -> Value:
    family, design = i.hypotheses, i.optional_design
    if isinstance(family, Pointwise) and family.repeats_contexts(design, i.rounds):
        raise Undefined(f"the expansion of {family.title} is for distinct contexts, and here some come again")
    by_shares = family.has_contexts and not isinstance(family, Pointwise)
    return Value((family.asymptotic(design) if by_shares else family.asymptotic()).subs(length(), i.rounds))


_OF_FAMILIES: dict[str, Any] = {"losses": ("log",), "classes": "family"}
QUANTITIES = (
    Quantity(
        "minimax_redundancy",
        r"\bar{R}_T(x^T)",
        "the average-case minimax redundancy on the design: the capacity",
        lambda i: minimax_redundancy(i.hypotheses, design_of(i), digits=i.digits),
        ("design",),
    ),
    Quantity(
        "average_regret",
        r"\bar{r}_T(x^T)",
        "the minimax mean regret on the design, with labels drawn from a hypothesis",
        lambda i: average_regret(i.hypotheses, design_of(i), digits=i.digits),
        ("design",),
        losses=("log",),
    ),
    Quantity(
        "asymptotic_regret",
        r"\widetilde{\mathrm{reg}}_T",
        "the expansion of a family's fixed-design regret, at T",
        _asymptotic,
        ("T",),
        follows=("design",),
        **_OF_FAMILIES,
    ),
    Quantity(
        "discretized_regret",
        r"\underline{\mathrm{reg}}_T",
        "the sequential log-loss regret of a family's finite alpha-cover: a lower bound on its own",
        lambda i, alpha: i.hypotheses.regret_bounds(i.rounds, alpha, digits=i.digits).lower,
        ("T",),
        ("alpha",),
        side="lower",
        **_OF_FAMILIES,
    ),
    Quantity(
        "covering_bound",
        r"\overline{\mathrm{reg}}_T",
        "the upper bound of Theorem 5.3 on a family's sequential log-loss regret",
        lambda i, alpha: i.hypotheses.covering_bound(i.rounds, alpha),
        ("T",),
        ("alpha",),
        side="upper",
        **_OF_FAMILIES,
    ),
)
