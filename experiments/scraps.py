"""What a run reports, kept in the outputs of its cells in scrapbook's format.

A cell that runs again replaces its outputs, so a saved notebook always reports what it shows.
The scrapbook package can read these notebooks. We do without it: it needs pyarrow for the sake
of the few lines here.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import display

from facelib.errors import InputError

if TYPE_CHECKING:
    import nbformat

_MEDIA_TYPE = "application/scrapbook.scrap.json+json"


def glue(kind: str, name: str, data: dict[str, Any], markdown: str = "") -> None:
    """Keep `data` in the running cell's outputs, where a reader sees only `markdown`."""
    scrap = {"name": name, "data": data, "encoder": "json", "version": 1}
    shown = {"text/markdown": markdown} if markdown else {"text/plain": ""}
    about: dict[str, Any] = {"kind": kind, "order": list(data)}  # A saved notebook sorts keys.
    about["scrapbook"] = {"name": name, "data": True, "display": False}
    display({_MEDIA_TYPE: scrap, **shown}, metadata=about, raw=True)


def read_notebook(path: Path) -> nbformat.NotebookNode:
    import nbformat  # It takes seconds to load, and every notebook imports this file.

    try:
        return nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path}: not a Jupyter notebook") from error


def record_of(notebook: nbformat.NotebookNode) -> dict[str, Any]:
    """An executed notebook's parameters, exhibits, claims, results, and the parts not run."""
    record: dict[str, Any] = {
        "parameters": {},
        "exhibits": {},
        "claims": [],
        "not_run": {},
        "results": [],
    }
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if (kind := output.get("metadata", {}).get("kind")) in record:
            data = {key: output.data[_MEDIA_TYPE]["data"][key] for key in output.metadata["order"]}
            if isinstance(record[kind], list):
                record[kind].append(data)
            else:
                record[kind] |= data
    return record


def gather(notebooks: Path | str | Iterable[Path | str]) -> pd.DataFrame:
    """The headline numbers of executed notebooks: those in a folder, or those listed.

    A row is one call of `Notebook.result`, between the parameters that were passed to its run
    or that differ among the runs, and the columns ``status``, ``notebook`` and ``folder``, which
    holds the run's figures and tables.
    """
    if isinstance(notebooks, Path | str):
        source = Path(notebooks)
        notebooks = sorted(source.glob("[!.]*.ipynb")) if source.is_dir() else [source]
    runs = {str(path): read_notebook(Path(path)) for path in notebooks}
    if not runs:
        raise InputError("there is no executed notebook to gather")
    records = {path: record_of(run) for path, run in runs.items()}
    passed = {
        path: run.metadata.get("papermill", {}).get("parameters", {}) for path, run in runs.items()
    }
    started = [record["parameters"] for record in records.values() if record["parameters"]]
    telling = {name for given in passed.values() for name in given} | {
        name for values in started for name in values if values[name] != started[0].get(name)
    }
    rows = []
    for path, record in records.items():
        values = passed[path] | record["parameters"]
        point = {name: as_cell(value) for name, value in values.items() if name in telling}
        outcomes = rows_of(record, _failure(runs[path]))
        folder = next((about.get("folder") for about in record["exhibits"].values()), None)
        rows += [point | row | {"notebook": path, "folder": folder} for row in outcomes]
    table, last = pd.DataFrame(rows), ["status", "notebook", "folder"]
    return table[[*table.columns.drop(last), *last]]


def rows_of(record: dict[str, Any], failure: str = "") -> list[dict[str, Any]]:
    """A run's results, and a row for whatever kept others from being computed."""
    if failure:
        return [{"status": f"failed: {failure}"}]
    rows = [result | {"status": "done"} for result in record["results"]]
    rows += [{"status": f"not run: {what}. {why}"} for what, why in record["not_run"].items()]
    return rows or [{"status": "done"}]


def as_cell(value: Any) -> Any:
    """A parameter's value as one cell of a table."""
    if isinstance(value, list):
        return value[0] if len(value) == 1 else " ".join(map(str, value))
    return "none" if value is None else value


def _failure(notebook: nbformat.NotebookNode) -> str:
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source]
    for output in (output for cell in code for output in cell.outputs):
        if output.output_type == "error":
            stopped = (output.ename, output.evalue) == ("SystemExit", "")  # By `Notebook.required`.
            return "" if stopped else " ".join(f"{output.ename}: {output.evalue}".split())
    return "" if all(cell.execution_count for cell in code) else "it was not run to its end"
