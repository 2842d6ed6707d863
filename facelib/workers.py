"""Run one function over many items: in this process, on all cores, or on a Dask cluster."""

import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from tqdm import tqdm

from facelib.errors import Unavailable, require

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_ITEMS_PER_TASK = 16
_TASKS_AHEAD = 1024  # Of the caller, so that results cannot pile up behind a slow one.
_LOG_EVERY_SECONDS = 60
_SCHEDULER_SECONDS = 10
_FETCH_SECONDS = 60
_FIRST_WORKER_SECONDS = 60
_NEXT_WORKER_SECONDS = 20  # Enough for Dask to restart a worker that has died.


def run_all(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    label: str,
    scheduler: str | None = None,
    serial: bool = False,
) -> Generator[Result, None, None]:
    """Yield ``function(item)`` for each item, in order, with a progress bar.

    Local workers are new processes with one native thread each, since a fork after faiss or
    numba has started threads can hang. ``serial`` is for work too short to repay their start.
    """
    if not items:
        return
    if scheduler:
        results = _on_cluster(function, items, scheduler)
    elif serial or len(items) == 1:
        results = map(function, items)
    else:
        results = _on_cores(function, items)
    yield from progress(results, label, len(items))


def progress(
    items: Iterable[Item], label: str, total: int | None = None, **style: Any
) -> Iterable[Item]:
    """``items``, with a bar on a terminal or in a notebook cell once they have taken a moment.

    The bar is text, which needs no widgets. A log gets a line a minute. TQDM_DISABLE=1 hides both.
    """
    in_notebook = "ipykernel" in sys.modules and sys.modules["IPython"].get_ipython() is not None
    if not in_notebook and not sys.stderr.isatty():
        return items if os.environ.get("TQDM_DISABLE") else _logged(items, label, total, style)
    stream = sys.stdout if in_notebook else sys.stderr  # A notebook paints stderr as a warning.
    return tqdm(items, label, total, leave=False, file=stream, delay=0.5, mininterval=0.25, **style)


def _logged(
    items: Iterable[Item], label: str, total: int | None, style: dict[str, Any]
) -> Iterator[Item]:
    started = said = time.monotonic()
    for done, item in enumerate(items, 1):
        if (now := time.monotonic()) - said >= _LOG_EVERY_SECONDS:
            line = tqdm.format_meter(done, total, now - started, ncols=0, prefix=label, **style)
            print(line, file=sys.stderr, flush=True)
            said = now
        yield item


@contextmanager
def busy(label: str) -> Iterator[None]:
    """The same for work that has no steps to count: show how long it has been going."""
    done = threading.Event()
    ticks = progress(iter(lambda: done.wait(2), True), label, bar_format="{desc}: {elapsed}")
    clock = threading.Thread(target=list, args=(ticks,), daemon=True)
    clock.start()
    try:
        yield
    finally:
        done.set()
        clock.join()


def _on_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    import joblib

    with joblib.parallel_config("loky", inner_max_num_threads=1, initializer=_start_worker):
        parallel = joblib.Parallel(n_jobs=-1, return_as="generator")
    # Neither is a fault: a worker that has grown on large photos is replaced, and Ctrl-C or an
    # error leaves tasks unused. They come from other threads, so the filter has to stay.
    warnings.filterwarnings("ignore", "A worker stopped while", module="joblib")
    warnings.filterwarnings("ignore", r"\d+ tasks .* adjusting the input", module="joblib")
    try:
        for batch in _batches(items, _TASKS_AHEAD):
            with _ctrl_c_ignored():
                results = parallel(joblib.delayed(function)(item) for item in batch)
            yield from results
    except BrokenExecutor as error:
        raise Unavailable(
            "a worker process was killed, perhaps for want of memory. Finished work is kept; "
            "LOKY_MAX_CPU_COUNT=1 runs with fewer workers"
        ) from error


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """Processes started meanwhile inherit this, so Ctrl-C cannot break into their imports."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _start_worker() -> None:
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent alone answers Ctrl-C.
    threading.Thread(target=_exit_with, args=(os.getppid(),), daemon=True).start()


def _exit_with(parent: int) -> None:
    """joblib's workers would outlive a parent that is killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _run_batch(function: Callable[[Item], Result], batch: Sequence[Item]) -> list[Result]:
    return [function(item) for item in batch]


def _on_cluster(
    function: Callable[[Item], Result], items: Sequence[Item], address: str
) -> Iterator[Result]:
    """joblib's own Dask backend would wait for ever once the last worker has died."""
    distributed = require("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=_SCHEDULER_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise Unavailable(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise Unavailable(f"the Dask scheduler at {address} has no worker") from error
        pending: deque[Any] = deque()
        try:
            for batch in _batches(items, min(_MOST_ITEMS_PER_TASK, 1 + len(items) // 64)):
                pending.append(client.submit(_run_batch, function, batch, pure=False))
                if len(pending) == _TASKS_AHEAD:
                    yield from _result(client, pending.popleft(), address)
            while pending:
                yield from _result(client, pending.popleft(), address)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise Unavailable(f"the Dask cluster at {address} gave up: {error}") from error


def _result(client: Any, future: Any, address: str) -> Any:
    """Wait for a task as long as the cluster has a worker."""
    while True:
        try:
            future.exception(timeout=1)
            # A finished task starts again if its worker dies before the result is fetched.
            return future.result(timeout=_FETCH_SECONDS)
        except TimeoutError:
            if future.status == "error":
                return future.result()  # This raises the task's own error.
            _need_a_worker(client, address)


def _need_a_worker(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_NEXT_WORKER_SECONDS)
    except (OSError, RuntimeError) as error:
        raise Unavailable(
            f"the Dask cluster at {address} has lost its last worker or its scheduler. "
            "Finished work is kept; start them again and repeat the call"
        ) from error
