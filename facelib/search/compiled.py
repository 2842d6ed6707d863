"""How kernels are compiled and run.

Numba compiles a kernel again only when the kernel's own file changes. So whatever decides a
kernel's result, such as a constant or another kernel, stands in the same file.
"""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any

import numba

# Sums may be reordered so that they vectorise; infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}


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
    """A kernel whose `numba.prange` loops run on numba's threads. Only Python may call it."""
    parallel = kernel(function, parallel={"prange": True, "numpy": False, "setitem": False})
    # Under a name of its own, since the name chooses the cache's file.
    twin = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    twin.__qualname__ += "_serial"
    serial = kernel(twin)

    @functools.wraps(function)
    def run(*arguments: Any) -> Any:
        with turns.lock:
            return (serial if turns.threads_lost else parallel)(*arguments)

    return run


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Run the caller's parallel kernels on at most `count` threads; None changes nothing."""
    before = numba.get_num_threads()
    numba.set_num_threads(min(count or before, before))
    try:
        yield
    finally:
        numba.set_num_threads(before)


class _Turns:
    """Parallel kernels run one at a time: two at once would abort numba's `workqueue` layer."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.threads_lost = False

    def after_fork(self) -> None:
        """OpenMP's threads do not survive a fork, and numba ends a child that asks for them."""
        self.lock = threading.RLock()
        with suppress(ValueError):  # No thread has been started.
            self.threads_lost = numba.threading_layer() == "omp"


turns = _Turns()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=turns.after_fork)
