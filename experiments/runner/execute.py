"""Run one notebook through papermill, under a temporary name until it has succeeded."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
import papermill
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from experiments.runner import results
from experiments.runner.notebooks import defaults_of, literal
from experiments.scraps import read_notebook, record_of
from facelib import settings

_THREADS = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")]


def _settings() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if key.startswith("FACELIB_")}


@dataclass(frozen=True)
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


def execute(job: Job) -> str:
    """Put the results into the job's folder. Return "", or else why the notebook failed."""
    name, folder = job.notebook.stem, job.root / job.folder
    source = job.root / job.notebook
    draft = folder / f".partial-{name}"
    executed = draft / "notebooks" / f"{name}.ipynb"
    shutil.rmtree(draft, ignore_errors=True)
    executed.parent.mkdir(parents=True)

    started = time.perf_counter()
    failure = _run(job, executed, draft)
    if failure:
        results.remove(folder, name)
        if executed.exists():
            (folder / "failed").mkdir(exist_ok=True)
            executed.rename(folder / "failed" / executed.name)
    else:
        seconds = round(time.perf_counter() - started, 1)
        record = record_of(read_notebook(executed)) | {"seconds": seconds, **job.provenance}
        record["parameters"] = record["parameters"] or defaults_of(source) | job.parameters
        results.write_json(record, draft / "records" / f"{name}.json")
        _tidy(executed, job.root)
        results.install(draft, folder, name)
    shutil.rmtree(draft)
    return failure


@contextmanager
def kernel_options(folder: Path, variables: dict[str, str]) -> Iterator[dict[str, Any]]:
    """Options for papermill or nbclient: this very interpreter, in `folder`, with `variables`."""
    environment = {**os.environ, **variables, "TQDM_DISABLE": "1"}
    with tempfile.TemporaryDirectory() as sockets:

        class Manager(AsyncKernelManager):
            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                # Kernels that start together can pick the same TCP port; files cannot clash.
                self.transport, self.ip = "ipc", f"{sockets}/kernel"
                self.kernel_spec_manager.kernel_dirs = []
                options |= {"env": environment, "cwd": folder, "stdout": DEVNULL, "stderr": DEVNULL}
                await super().start_kernel(**options)

        yield {"kernel_name": "python3", "kernel_manager_class": Manager}


def share_of_cores(processes: int) -> dict[str, str]:
    """The variables that keep a kernel to so many processes of one thread."""
    threads = dict.fromkeys(_THREADS, "1")
    return threads | {"OPENCV_FOR_THREADS_NUM": "1", "LOKY_MAX_CPU_COUNT": str(processes)}


def _run(job: Job, executed: Path, output: Path) -> str:
    variables = job.settings | {
        "FACELIB_NOTEBOOK_OUTPUT": str(output),
        "FACELIB_NOTEBOOK_NAME": job.notebook.stem,
    }
    if job.processes:
        variables |= share_of_cores(job.processes)
    with kernel_options(job.root, variables) as options:
        try:
            papermill.execute_notebook(
                literal(job.root / job.notebook),
                literal(executed),
                job.parameters,
                progress_bar=False,
                request_save_on_cell_execute=False,
                start_timeout=300,
                **options,
            )
        except papermill.PapermillExecutionError as error:
            return " ".join(f"{error.ename}: {error.evalue}".split())
        except DeadKernelError:
            return "its kernel died, perhaps for want of memory"
    return ""


def _tidy(path: Path, root: Path) -> None:
    """Drop what belongs to the machine and the moment: paths, times, widgets, warnings."""
    folders = {
        str(settings.data_dir()): "$FACELIB_DATA",
        str(settings.models_dir() or settings.cache_dir()): "$FACELIB_MODELS",
        str(settings.cache_dir()): "$FACELIB_CACHE",
        str(root): ".",
    }
    machine_path = re.compile("|".join(map(re.escape, sorted(folders, key=len, reverse=True))))
    notebook = nbformat.read(path, 4)
    del notebook.metadata["papermill"]
    notebook.metadata.pop("widgets", None)
    # JupyterLab would put this name in, and then ask to save the notebook.
    notebook.metadata["kernelspec"]["display_name"] = "Python 3 (ipykernel)"
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.id, cell.source = "injected-parameters", cell.source.strip()
        if cell.cell_type != "code":
            continue
        # The one error that gets this far is the exit of `Notebook.required`.
        cell.outputs = [
            output
            for output in cell.outputs
            if output.output_type != "error" and output.get("name") != "stderr"
        ]
        for output in cell.outputs:
            content = output.get("data", output)
            content.pop("application/vnd.jupyter.widget-view+json", None)
            for key in [key for key in content if key.startswith("text")]:
                content[key] = machine_path.sub(lambda found: folders[found[0]], content[key])
    nbformat.write(notebook, path)
