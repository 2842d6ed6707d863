"""How kernels are compiled and run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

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
    """A kernel whose `numba.prange` loops run on numba's threads."""
    return kernel(function, parallel={"prange": True, "numpy": False, "setitem": False})


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Run the caller's parallel kernels on at most `count` threads; None changes nothing."""
    before = numba.get_num_threads()
    numba.set_num_threads(min(count or before, before))
    try:
        yield
    finally:
        numba.set_num_threads(before)


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, start loading `array[index]` into the cache. Any index is harmless."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        read, keep_near, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, read, keep_near, is_data])

    return numba.void(array, numba.intp), generate


prefetch: Any = intrinsic(_prefetch)
