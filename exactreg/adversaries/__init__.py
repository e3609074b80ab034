"""The constructions behind the monograph's lower bounds. `forced_regret` says exactly what an adversary forces."""

from exactreg.adversaries.changing import changing_thresholds
from exactreg.adversaries.packing import identification_bound, packing_class
from exactreg.adversaries.trees import blocks, random_signs, shattered_tree

__all__ = ["blocks", "changing_thresholds", "identification_bound", "packing_class", "random_signs", "shattered_tree"]
