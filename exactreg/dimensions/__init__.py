"""Combinatorial dimensions of a class, each with its witness."""

from exactreg.dimensions.branching import randomized_littlestone_dimension, sequential_covering_number
from exactreg.dimensions.graphs import one_inclusion_graph, realization_tree
from exactreg.dimensions.growth import growth_function
from exactreg.dimensions.profiles import Profile, fat_shattering_profile, sequential_fat_shattering_profile
from exactreg.dimensions.results import Dimension
from exactreg.dimensions.sets import fat_shattering_dimension, pseudo_dimension, vc_dimension
from exactreg.dimensions.stars import StarSearch, star_littlestone_dimension, star_number
from exactreg.dimensions.trees import TreeSearch, littlestone_dimension, sequential_fat_shattering_dimension

__all__ = [
    "Dimension",
    "Profile",
    "StarSearch",
    "TreeSearch",
    "fat_shattering_dimension",
    "fat_shattering_profile",
    "growth_function",
    "littlestone_dimension",
    "one_inclusion_graph",
    "pseudo_dimension",
    "randomized_littlestone_dimension",
    "realization_tree",
    "sequential_covering_number",
    "sequential_fat_shattering_dimension",
    "sequential_fat_shattering_profile",
    "star_littlestone_dimension",
    "star_number",
    "vc_dimension",
]
