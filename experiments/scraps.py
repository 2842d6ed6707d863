"""What a run reports, kept in the outputs of its cells in scrapbook's format.

A cell that runs again replaces its outputs, so a saved notebook always reports what it shows.
We do without the scrapbook package, which needs pyarrow for the sake of the few lines here.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display

from facelib.errors import InputError

_MEDIA_TYPE = "application/scrapbook.scrap.json+json"


def glue(kind: str, name: str, data: dict[str, Any], markdown: str = "") -> None:
    """Keep `data` in the running cell's outputs, where a reader sees only `markdown`."""
    scrap = {"name": name, "data": data, "encoder": "json", "version": 1}
    shown = {"text/markdown": markdown} if markdown else {"text/plain": ""}
    about: dict[str, Any] = {"kind": kind, "order": list(data)}  # A saved notebook sorts keys.
    about["scrapbook"] = {"name": name, "data": True, "display": False}
    display({_MEDIA_TYPE: scrap, **shown}, metadata=about, raw=True)


def read_notebook(path: Path) -> Any:
    import nbformat  # It takes seconds to load, and every notebook imports this file.

    try:
        return nbformat.v4.to_notebook_json(json.loads(path.read_bytes()))
    except (ValueError, AttributeError) as error:
        raise InputError(f"{path}: not a Jupyter notebook") from error


def record_of(notebook: Any) -> dict[str, Any]:
    """A run's parameters, exhibits, claims and results, the parts not run, and its failure."""
    record: dict[str, Any] = {"parameters": {}, "exhibits": {}, "not_run": {}}
    record |= {"claims": [], "results": []}
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source]
    failure = "" if all(cell.execution_count for cell in code) else "it was not run to its end"
    for output in (output for cell in code for output in cell.outputs):
        if output.output_type == "error":
            stopped = (output.ename, output.evalue) == ("SystemExit", "")  # By `Notebook.required`.
            failure = "" if stopped else " ".join(f"{output.ename}: {output.evalue}".split())
        elif (kind := output.get("metadata", {}).get("kind")) in record:
            data = {key: output.data[_MEDIA_TYPE]["data"][key] for key in output.metadata["order"]}
            if isinstance(record[kind], list):
                record[kind].append(data)
            else:
                record[kind] |= data
    return record | {"failure": failure}


def gather(notebooks: Path | str | Iterable[Path | str]) -> pd.DataFrame:
    """The headline numbers of executed notebooks: those in a folder, or those listed.

    A row is one call of `Notebook.result`, between the parameters that were passed to its run
    or that differ among the runs, and the columns ``status``, ``notebook`` and ``folder``, which
    holds the run's figures and tables.
    """
    if isinstance(notebooks, Path | str):
        source = Path(notebooks)
        notebooks = sorted(source.glob("[!.]*.ipynb")) if source.is_dir() else [source]
    records, passed = {}, {}
    for path in map(str, notebooks):
        run = read_notebook(Path(path))
        records[path] = record_of(run)
        passed[path] = run.metadata.get("papermill", {}).get("parameters", {})
    if not records:
        raise InputError("there is no executed notebook to gather")
    started = [record["parameters"] for record in records.values() if record["parameters"]]
    telling = {name for given in passed.values() for name in given}
    telling |= {name for run in started for name in run if run[name] != started[0].get(name)}
    rows = []
    for path, record in records.items():
        values = passed[path] | record["parameters"]
        point = {name: _as_cell(value) for name, value in values.items() if name in telling}
        folder = next((about.get("folder") for about in record["exhibits"].values()), None)
        rows += [point | row | {"notebook": path, "folder": folder} for row in _outcomes(record)]
    table, last = pd.DataFrame(rows), ["status", "notebook", "folder"]
    return table[[*table.columns.drop(last), *last]]


def _outcomes(record: dict[str, Any]) -> list[dict[str, Any]]:
    """A run's results, and a row for whatever kept others from being computed."""
    if record["failure"]:
        return [{"status": f"failed: {record['failure']}"}]
    rows = [result | {"status": "done"} for result in record["results"]]
    rows += [{"status": f"not run: {what}. {why}"} for what, why in record["not_run"].items()]
    return rows or [{"status": "done"}]


def _as_cell(value: Any) -> Any:
    if isinstance(value, list):
        return value[0] if len(value) == 1 else " ".join(map(str, value))
    return "none" if value is None else value
