"""The bounds of the monograph by Wu, Grama and Szpankowski, as formulas that can be evaluated, optimised and checked.

Each bound is also an attribute of this package.

>>> xr.bounds.finite_class_regret.evaluate(T=8, size=2).exact
2*sqrt(log(2))
"""

from exactreg.bounds.entry import Bound
from exactreg.bounds.library import all_bounds, from_name, from_source, names, search, with_source
from exactreg.bounds.tuning import Optimum
from exactreg.errors import unknown

__all__ = ["Bound", "Optimum", "all_bounds", "from_name", "from_source", "names", "search", "with_source"]


def __getattr__(name: str) -> Bound:
    if name not in names(false=True):
        raise AttributeError(str(unknown("bound", name, names())))
    return from_name(name)


def __dir__() -> list[str]:
    return [*__all__, *names()]
