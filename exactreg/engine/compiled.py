"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use, for all cores, and keep the machine code on disk."""
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return njit(**options)(function)


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing, and so need not count references: that would cost more than its own work."""
    return kernel(function, _nrt=False)


def step(function: Callable[..., Any]) -> Any:
    """A part of a lean kernel, which the compiler writes out in place."""
    return njit(nogil=True, error_model="numpy", forceinline=True, _nrt=False, no_cpython_wrapper=True)(function)
