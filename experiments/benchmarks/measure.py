"""Timing, time limits and peak memory."""

import multiprocessing
import pkgutil
import resource
import signal
import statistics
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from time import perf_counter
from typing import Any, TypeVar

Result = TypeVar("Result")
Record = dict[str, Any]


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The median wall-clock seconds of some runs, and the last result."""
    times = []
    for _ in range(repeats):
        started = perf_counter()
        result = work()
        times.append(perf_counter() - started)
    return statistics.median(times), result


def peak_gigabytes() -> float:
    """The most memory that this process has held."""
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Inside `isolated`, end the process after that time, even in the middle of compiled code."""
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def call(function: str, *arguments: Any) -> Any:
    """Import and call a function that is named as "module:name"."""
    return pkgutil.resolve_name(function)(*arguments)


def isolated(function: Callable[..., Record], *arguments: Any) -> Record:
    """Call a function in a new process. If its `time_limit` runs out, the record is empty."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(sender, function, arguments))
    process.start()
    sender.close()
    try:
        answer = receiver.recv()
    except EOFError:
        answer = None
    process.join()
    if process.exitcode == -signal.SIGALRM:
        return {}
    if not isinstance(answer, dict):
        raise RuntimeError(answer or f"{function.__name__} ended with code {process.exitcode}")
    return answer


def _answer(sender: Connection, function: Callable[..., Record], arguments: tuple) -> None:
    # cleanlab's workers need the platform's usual way of starting, not the one inherited here.
    multiprocessing.set_start_method(None, force=True)
    try:
        sender.send(function(*arguments))
    except Exception as error:
        traceback.print_exc()
        sender.send((str(error) or repr(error)).splitlines()[0])
    # This process would otherwise wait five minutes for idle photo workers to give up.
    for worker in multiprocessing.active_children():
        worker.terminate()
