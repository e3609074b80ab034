"""The ways in which a game saves work."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Cuts:
    """The ways to save work. None changes a value, and the tests switch each off."""

    cap: bool = True  # drop a hypothesis that cannot catch up
    symmetry: bool = True  # sort interchangeable hypotheses
    renamings: bool = True  # and take the least image of a state under the class's other symmetries
    products: bool = True  # split a design on which the class is a product
    hull: bool = True  # drop hypotheses and contexts that are mixtures of others
    spanned: bool = True  # with very many hypotheses, keep a few sums in a state and not all the losses
    trees: bool = True  # search the trees of a deterministic class
    merge_columns: bool = True  # equal and mirrored ones
    drop_constant: bool = True  # columns on which all hypotheses agree
    merge_moves: bool = True  # equal ones out of one state
    ranked: bool = True  # graphs that are computed, not stored
    lattice: bool = True  # under log loss, merge histories with equal likelihoods
    types: bool = True  # sum over the types of a design
    mean_of_two: bool = True  # the kernel for absolute loss with two labels
    prune: bool = True  # moves and designs that a cheaper bound rules out


ALL_CUTS = Cuts()
