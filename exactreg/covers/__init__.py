"""Sequential covers, as classes of experts with memory, and the check that one covers a class."""

from exactreg.covers.checking import Coverage, check
from exactreg.covers.combining import composition, mixture_grid
from exactreg.covers.corrections import by_epochs, from_m_soa, from_mistake_bound
from exactreg.covers.cover import Cover
from exactreg.covers.realization import from_realization_tree, from_star_littlestone

__all__ = [
    "Cover",
    "Coverage",
    "by_epochs",
    "check",
    "composition",
    "from_m_soa",
    "from_mistake_bound",
    "from_realization_tree",
    "from_star_littlestone",
    "mixture_grid",
]
