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
        Under absolute loss with two labels, compute a round's value as a mean.
    prune : bool, default True
        Skip moves and designs that a cheaper bound rules out.
    eager : bool, default False
        Look for those even in a game that is too small to repay the search.
    plain_labels : bool, default True
        Drop unused labels, and recognise a multiple of absolute loss: a matrix, or a class with just two cells.

    Examples
    --------
    >>> plain = xr.Reductions(symmetry=False, cap=False)
    >>> print(xr.minimax_regret(xr.classes.experts(3), 12, loss="absolute", method="lattice", reductions=plain).value)
    7509/4096
    """

    cap: bool = True  # drop a hypothesis that cannot catch up
    symmetry: bool = True  # sort interchangeable hypotheses
    renamings: bool = True  # and take the least image of a state under the class's other symmetries
    products: bool = True  # split a design on which the class is a product
    hull: bool = True  # drop hypotheses and contexts that are mixtures of others
    merge_columns: bool = True  # equal and mirrored ones
    drop_constant: bool = True  # columns on which all hypotheses agree
    merge_moves: bool = True  # equal ones out of one state
    mean_of_two: bool = True  # under absolute loss with two labels, a round's value is a mean
    prune: bool = True  # moves and designs that a cheaper bound rules out
    eager: bool = False  # look for them even in a game that is too small to repay the search
    plain_labels: bool = True  # drop unused labels, and read a multiple of absolute loss as that


ALL = Reductions()


def require_reductions(reductions: Reductions) -> None:
    if not isinstance(reductions, Reductions):
        raise InvalidInput(f"reductions must be an xr.Reductions, not {brief(reductions)}")
