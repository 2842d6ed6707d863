"""How kernels are compiled and run."""

import functools
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.extending import intrinsic
from tqdm import tqdm

# Sums may be reordered so that they vectorise; infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
}
_kernels: set[Callable[..., Any]] = set()


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function on first use, and keep the machine code for later runs.

    Numba keeps it beside the source or, for a read-only install, in the user's cache folder.
    """
    compiled = numba.njit(**_OPTIONS, **options)(function)
    _kernels.add(function)
    with suppress(RuntimeError):  # Neither place can be written to.
        compiled._cache = _Cache(function)
    return compiled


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


class _Cache(caching.FunctionCache):
    """Numba's own cache misses an edit to a constant or a kernel that another file holds."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple:
        options = _OPTIONS | {"fastmath": sorted(_OPTIONS["fastmath"])}
        parts = [options, *_baked(self._py_func, set())]
        digest = hashlib.sha256(repr(parts).encode()).hexdigest()
        return (*super()._index_key(signature, codegen), digest)


def _baked(value: Any, seen: set[FunctionType], names: tuple[str, ...] = ()) -> Iterator[Any]:
    """What compiling bakes in of a value: for a function, its code and the globals that it uses."""
    value = getattr(value, "py_func", value)
    if isinstance(value, FunctionType) and value in _kernels:
        if value not in seen:
            seen.add(value)
            yield value.__defaults__
            for code in _with_nested(value.__code__):
                yield code.co_code, code.co_names
                yield [constant for constant in code.co_consts if type(constant) is not CodeType]
                for name in code.co_names:
                    yield from _baked(value.__globals__.get(name), seen, code.co_names)
    elif isinstance(value, ModuleType):
        for name in names:
            rest = tuple(other for other in names if other != name)
            yield from _baked(vars(value).get(name), seen, rest)
    elif callable(value):
        yield from getattr(value, "_fields", ())  # Of a named tuple's class.
    elif value is not None:
        yield value.tolist() if isinstance(value, np.ndarray) else value


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


class _Progress(event.Listener):
    """A passing line on a terminal or in a notebook cell, while one of our kernels compiles."""

    def __init__(self) -> None:
        self._bars: list[tqdm] = []

    def on_start(self, compiling: Any) -> None:
        function = compiling.data["dispatcher"].py_func
        if function in _kernels:
            in_notebook = "ipykernel" in sys.modules
            watched = in_notebook or bool(sys.stderr and sys.stderr.isatty())
            bar = tqdm(
                desc=f"Compiling {function.__module__}, on first use only",
                bar_format="{desc}",
                leave=False,
                file=sys.stdout if in_notebook else sys.stderr,
                **({} if watched and not self._bars else {"disable": True}),
            )
            self._bars.append(bar)

    def on_end(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].py_func in _kernels:
            self._bars.pop().close()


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
turns = _Turns()
event.register("numba:compile", _Progress())
if sys.platform != "win32":
    os.register_at_fork(after_in_child=turns.after_fork)
