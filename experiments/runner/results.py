"""A folder of results: figures/, tables/, executed notebooks/, and records/ that list them.

A notebook's record is removed first and written last, so results with a record are whole.
"""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock, Timeout

from experiments.scraps import read_notebook
from facelib import settings
from facelib.errors import Unavailable


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise Unavailable(f"another run is writing to {folder}") from None


def read_record(folder: Path, name: str) -> dict[str, Any] | None:
    """None if the notebook has no results there, or has lost some of their files."""
    try:
        record = json.loads((folder / "records" / f"{name}.json").read_text(encoding="utf-8"))
    except (FileNotFoundError, ValueError):
        return None
    files = [f"notebooks/{name}.ipynb", *record["exhibits"]]
    return record if all((folder / file).is_file() for file in files) else None


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write(path, json.dumps(value, indent=1, ensure_ascii=False))


def remove(folder: Path, name: str) -> None:
    files = [f"records/{name}.json", f"notebooks/{name}.ipynb", f"thumbnails/{name}.png"]
    for file in [*files, f"failed/{name}.ipynb"]:
        (folder / file).unlink(missing_ok=True)
    for kind in ("figures", "tables", "private"):
        shutil.rmtree(folder / kind / name, ignore_errors=True)


def publish(source: Path, folder: Path, name: str) -> None:
    """Copy a notebook's results, apart from private/, if no input was lacking."""
    record = read_record(source, name)
    if record is None or record["not_run"] or record == read_record(folder, name):
        return
    remove(folder, name)
    for part in (f"figures/{name}", f"tables/{name}"):
        if (source / part).exists():
            shutil.copytree(source / part, folder / part)
    write(folder / f"notebooks/{name}.ipynb", _tidy(source / f"notebooks/{name}.ipynb"))
    write_json(folder / f"records/{name}.json", record)


def _tidy(path: Path) -> str:
    """The notebook without what belongs to the machine and the moment: paths, times, warnings."""
    notebook = read_notebook(path)
    notebook.metadata.pop("papermill")
    notebook.metadata.pop("widgets", None)
    # JupyterLab would put this name in, and then ask to save the notebook.
    notebook.metadata["kernelspec"]["display_name"] = "Python 3 (ipykernel)"
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            for output in cell.outputs:
                output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    folders = {
        settings.data_dir(): "$FACELIB_DATA",
        settings.models_dir() or settings.cache_dir(): "$FACELIB_MODELS",
        settings.cache_dir(): "$FACELIB_CACHE",
        Path.cwd(): ".",
    }
    text = nbformat.v4.writes(notebook).replace("](../", "](../../")  # It lies one folder deeper.
    for folder in sorted(folders, reverse=True):  # An inner folder comes before its parent.
        text = re.sub(rf"(?<![\w.]){re.escape(str(folder))}\b", folders[folder], text)
    return text
