"""Run one notebook through papermill."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import papermill
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from experiments.runner import results
from experiments.runner.notebooks import literal
from experiments.runner.provenance import is_current
from experiments.scraps import read_notebook, record_of

_THREADS = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")]


def _settings() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if key.startswith("FACELIB_")}


@dataclass
class Job:
    """One run. It carries the caller's folder and settings, since a cluster may do the work."""

    notebook: Path
    parameters: dict[str, Any]
    folder: Path
    provenance: dict[str, Any]
    processes: int | None = None
    """How many one-thread processes it may use; None leaves it the whole machine."""
    root: Path = field(default_factory=Path.cwd)
    settings: dict[str, str] = field(default_factory=_settings)

    def is_done(self) -> bool:
        return is_current(results.read_record(self.folder, self.notebook.stem), self.provenance)


def execute(job: Job) -> dict[str, Any]:
    """Put the results into the job's folder, and return their record."""
    name, folder = job.notebook.stem, job.root / job.folder
    executed = folder / "notebooks" / f"{name}.ipynb"
    results.remove(folder, name)
    executed.parent.mkdir(parents=True, exist_ok=True)
    variables = {"FACELIB_NOTEBOOK_OUTPUT": str(job.folder), "FACELIB_NOTEBOOK_NAME": name}
    started = time.perf_counter()
    with (
        kernel_options(job.root, job.settings | variables, job.processes) as options,
        suppress(papermill.PapermillExecutionError, DeadKernelError),  # The record has the failure.
    ):
        papermill.execute_notebook(
            literal(job.root / job.notebook),
            literal(executed),
            job.parameters,
            progress_bar=False,
            request_save_on_cell_execute=False,
            start_timeout=300,
            **options,
        )
    seconds = round(time.perf_counter() - started, 1)
    record = record_of(read_notebook(executed)) | {"seconds": seconds, **job.provenance}
    if record["failure"]:
        (folder / "failed").mkdir(exist_ok=True)
        executed.rename(folder / "failed" / executed.name)
    else:
        results.write_json(folder / "records" / f"{name}.json", record)
    return record


@contextmanager
def kernel_options(
    folder: Path, variables: dict[str, str], processes: int | None
) -> Iterator[dict[str, Any]]:
    """Options for papermill or nbclient: this very interpreter, in `folder`, with `variables`."""
    environment = {**os.environ, **variables, "TQDM_DISABLE": "1"}
    if processes:
        environment |= dict.fromkeys([*_THREADS, "OPENCV_FOR_THREADS_NUM"], "1")
        environment["LOKY_MAX_CPU_COUNT"] = str(processes)
    with tempfile.TemporaryDirectory() as sockets:

        class Manager(AsyncKernelManager):
            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                # Kernels that start together can pick the same TCP port; files cannot clash.
                self.transport, self.ip = "ipc", f"{sockets}/kernel"
                self.kernel_spec_manager.kernel_dirs = []
                options |= {"env": environment, "cwd": folder, "stdout": DEVNULL, "stderr": DEVNULL}
                await super().start_kernel(**options)

        # Collecting garbage less often shortens imports, compiling and drawing.
        start = ["--IPKernelApp.code_to_run=__import__('gc').set_threshold(20_000)"]
        yield {"kernel_name": "python3", "kernel_manager_class": Manager, "extra_arguments": start}
