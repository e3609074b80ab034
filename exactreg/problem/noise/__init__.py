"""Noise kernels (chapter 10), their gaps, and tests between sets of laws."""

from exactreg.problem.noise.catalogue import (
    by_context,
    fixed,
    kernel_named,
    massart,
    polytope,
    randomized_response,
    total_variation_ball,
    tsybakov,
)
from exactreg.problem.noise.kernel import Kernel

__all__ = [
    "Kernel",
    "by_context",
    "fixed",
    "kernel_named",
    "massart",
    "polytope",
    "randomized_response",
    "total_variation_ball",
    "tsybakov",
]
