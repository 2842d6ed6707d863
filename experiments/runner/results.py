"""A folder of results: figures/, tables/, executed notebooks/, and records/ that list them.

A notebook's record is removed first and arrives last, so results with a record are whole.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from facelib.errors import Unavailable
from facelib.files import replacing


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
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


def forms(folder: Path, exhibit: str) -> list[str]:
    """A figure's or a table's file, and its copy for print if there is one."""
    stem, _, suffix = exhibit.rpartition(".")
    for_print = f"{stem}.{'pdf' if suffix == 'png' else 'tex'}"
    return [exhibit, for_print] if (folder / for_print).exists() else [exhibit]


def write_json(value: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def remove(folder: Path, name: str) -> None:
    files = [f"records/{name}.json", f"notebooks/{name}.ipynb", f"thumbnails/{name}.png"]
    for file in [*files, f"failed/{name}.ipynb"]:
        (folder / file).unlink(missing_ok=True)
    for kind in ("figures", "tables", "private"):
        shutil.rmtree(folder / kind / name, ignore_errors=True)


def install(draft: Path, folder: Path, name: str) -> None:
    """Rename a finished run's files into place."""
    remove(folder, name)
    parts = [f"{kind}/{name}" for kind in ("figures", "tables", "private")]
    for part in (*parts, f"notebooks/{name}.ipynb", f"records/{name}.json"):
        if (draft / part).exists():
            (folder / part).parent.mkdir(exist_ok=True)
            (draft / part).rename(folder / part)


def publish(source: Path, folder: Path, name: str) -> None:
    """Copy what the record lists, and so nothing from private/, if no input was lacking."""
    record = read_record(source, name)
    if record is None or record["not_run"] or record == read_record(folder, name):
        return
    remove(folder, name)
    files = [file for exhibit in record["exhibits"] for file in forms(source, exhibit)]
    for part in (*files, f"notebooks/{name}.ipynb", f"records/{name}.json"):
        (folder / part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / part, folder / part)
    # Its links to the manual start one folder deeper than in notebooks/.
    notebook = folder / "notebooks" / f"{name}.ipynb"
    notebook.write_bytes(notebook.read_bytes().replace(b"](../", b"](../../"))
