"""The catalogue of classes."""

from exactreg.problem.classes.basic import cube, experts, intervals, singletons, thresholds

__all__ = ["cube", "experts", "intervals", "singletons", "thresholds"]
