"""The catalogue of classes, and the operations that make classes from classes."""

from exactreg.problem.classes.basic import cube, experts, intervals, singletons, thresholds
from exactreg.problem.classes.boolean import (
    conjunctions,
    halfspaces,
    monotone_conjunctions,
    monotone_functions,
    parities,
)
from exactreg.problem.classes.graphs import neighborhoods
from exactreg.problem.classes.grids import (
    bernoulli_grid,
    lipschitz_grid,
    monotone_grid,
    product_thresholds,
    rectangles,
)
from exactreg.problem.classes.operations import composition, dual, product, restriction, smoothing, union
from exactreg.problem.classes.orbits import all_binary
from exactreg.problem.classes.seeded import random_binary, random_labels, random_real

__all__ = [
    "all_binary",
    "bernoulli_grid",
    "composition",
    "conjunctions",
    "cube",
    "dual",
    "experts",
    "halfspaces",
    "intervals",
    "lipschitz_grid",
    "monotone_conjunctions",
    "monotone_functions",
    "monotone_grid",
    "neighborhoods",
    "parities",
    "product",
    "product_thresholds",
    "random_binary",
    "random_labels",
    "random_real",
    "rectangles",
    "restriction",
    "singletons",
    "smoothing",
    "thresholds",
    "union",
]
