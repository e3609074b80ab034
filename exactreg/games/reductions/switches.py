"""A switch for each reduction."""

from dataclasses import dataclass

from exactreg.errors import InvalidInput, brief


@dataclass(frozen=True)
class Reductions:
    """The ways in which a game against a class saves work. None changes a value, and each can be switched off.

    Parameters
    ----------
    cap : bool, default True
        Drop a hypothesis that cannot catch up: it is too far behind, or a better one agrees with it from now on.
    symmetry : bool, default True
        Sort interchangeable hypotheses.
    renamings : bool, default True
        Also merge states that the class's other symmetries map to each other.
    products : bool, default True
        Split a design on which the class is a product.
    hull : bool, default True
        Drop hypotheses and contexts that are mixtures of others.
    merge_columns : bool, default True
        Merge equal and mirrored contexts.
    drop_constant : bool, default True
        Drop contexts on which all hypotheses agree.
    merge_moves : bool, default True
        Merge equal moves out of one state.
    mean_of_two : bool, default True
        Under absolute loss with two labels, let the adversary toss a fair coin for each label, which is optimal.
    prune : bool, default True
        Skip moves and designs that a cheaper bound rules out.
    eager : bool, default False
        Look for symmetries, products and mixtures even in a game that is too small to repay the search.
    plain_labels : bool, default True
        Drop unused labels, and recognise a multiple of absolute loss: a matrix, or a class with just two cells.

    Examples
    --------
    >>> plain = xr.Reductions(symmetry=False, cap=False)
    >>> print(xr.minimax_regret(xr.classes.experts(3), 12, loss="absolute", method="lattice", reductions=plain).value)
    7509/4096
    """

    cap: bool = True
    symmetry: bool = True
    renamings: bool = True
    products: bool = True
    hull: bool = True
    merge_columns: bool = True
    drop_constant: bool = True
    merge_moves: bool = True
    mean_of_two: bool = True
    prune: bool = True
    eager: bool = False
    plain_labels: bool = True


ALL = Reductions()


def require_reductions(reductions: Reductions) -> None:
    if not isinstance(reductions, Reductions):
        raise InvalidInput(f"reductions must be an xr.Reductions, not {brief(reductions)}")
