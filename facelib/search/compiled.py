"""The one way in which kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered so that they vectorise; infinities keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function on first use, and keep the machine code for later runs.

    Numba keeps it beside the source or, for a read-only install, in the user's cache folder.
    """
    try:
        return numba.njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # Neither place can be written to.
        return numba.njit(**_OPTIONS, **options)(function)


def inline_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that is pasted into the kernels that call it."""
    return kernel(function, inline="always")


def parallel_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel whose `numba.prange` loops run on numba's threads."""
    return kernel(function, parallel={"prange": True, "numpy": False, "setitem": False})
