"""Every notebook runs, and can be edited: `pytest tests/test_notebooks.py -k 05` tries one."""

import ast
import re
from pathlib import Path

import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from experiments.runner.execute import kernel_options, share_of_cores
from experiments.runner.notebooks import cells, defaults_of, tagged, title_of
from experiments.runner.sweep_file import read_sweep
from experiments.scraps import read_notebook, record_of

ROOT = Path(__file__).parents[1]
each_notebook = pytest.mark.parametrize(
    "path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem
)


def things_to_try(path):
    heading, *bullets = re.split(r"(?m)^(?:[-*]|\d\.) ", read_notebook(path).cells[-1].source)
    assert heading.startswith("## Things to try")
    return bullets


def first_edit(path):
    return re.search(r"`(.*?)`", things_to_try(path)[0])[1]


def typed(source, line):
    """The parameters cell with `line` in place of the statement that set the same name."""
    name = ast.parse(line).body[0].targets[0].id
    (old,) = [node for node in ast.parse(source).body if re.match(rf"{name}\b", ast.unparse(node))]
    return source.replace(ast.get_source_segment(source, old), line, 1)


def pictures(cell):
    shown = [output.get("data", {}) for output in cell.outputs]
    pngs = [data["image/png"] for data in shown if "image/png" in data]
    return pngs or [data["text/html"] for data in shown if "<img" in data.get("text/html", "")]


@each_notebook
def test_a_notebook_is_in_shape(path):
    code = cells(path, "code")
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert title_of(path) != path.stem
    assert len(things_to_try(path)) in (2, 3)
    assert len(tagged(path, "rerun")) == 1

    (cell,) = tagged(path, "parameters")
    defaults = defaults_of(path)
    assert first_edit(path).split()[0] in defaults
    parameters, _, made = cell.source.partition("nb = Notebook(")
    # papermill cannot list a parameter whose line has a second equals sign.
    assert parameters.count("=") == len(defaults)
    if made:
        call = ast.parse(f"Notebook({made}", mode="eval").body
        assert call.args[0].value == path.stem
        assert code[code.index(cell) + 1].source.startswith("nb.start(")
        assert defaults["profile"] == "full"
        full = {k: v["full"] if isinstance(v, dict) else v for k, v in defaults.items()}
        assert "=" not in made, "papermill warns of `lists=`; pass the list without its name"
        lists = ast.literal_eval(call.args[2]) if call.args[2:] else []
        assert set(lists) == {name for name, value in full.items() if isinstance(value, list)}


@each_notebook
def test_an_edit_shows_in_the_figure(path, tmp_path):
    notebook = read_notebook(path)
    parameters, figure = (
        notebook.cells.index(tagged(path, tag)[0]) for tag in ("parameters", "rerun")
    )
    cell = notebook.cells[parameters]
    if "profile" in defaults_of(path):
        cell.source = typed(cell.source, 'profile = "sample"')

    variables = {"FACELIB_NOTEBOOK_OUTPUT": str(tmp_path), "PYTHONPATH": str(ROOT)}
    with kernel_options(tmp_path, variables | share_of_cores(1)) as options:
        client = NotebookClient(notebook, startup_timeout=300, **options)
        with client.setup_kernel():
            try:
                for place, each in enumerate(notebook.cells):
                    client.execute_cell(each, place)
            except CellExecutionError as error:
                if error.ename != "SystemExit":
                    raise
                lacking = " ".join(record_of(notebook)["not_run"].values())
                pytest.skip(f"needs FACELIB_DATA or FACELIB_MODELS: {lacking}")
            record, before = record_of(notebook), pictures(notebook.cells[figure])

            cell.source = typed(cell.source, first_edit(path))
            for place in (parameters, figure):
                client.execute_cell(notebook.cells[place], place)

    assert before
    assert pictures(notebook.cells[figure]) not in ([], before)
    if record["parameters"]:  # The contents page shows a figure of each.
        assert any(exhibit.startswith("figures/") for exhibit in record["exhibits"])
    shown = {Path(exhibit).stem for exhibit in record["exhibits"]}
    assert {name for claim in record["claims"] for name in claim["see"]} <= shown
    places = [(claim["text"], claim["where"], claim["data"]) for claim in record["claims"]]
    assert len(set(places)) == len(places)


@pytest.mark.parametrize("path", sorted(ROOT.glob("sweeps/*.yml")), ids=lambda p: p.stem)
def test_a_shipped_sweep_fits_its_notebook(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert len(read_sweep(path).points()) > 1


def test_the_contents_page_lists_every_notebook():
    page = (ROOT / "notebooks/README.md").read_text(encoding="utf-8")
    listed = re.findall(r"\*\*\[\d\d\. .*?\]\((.*?)\)\*\*", page)
    assert sorted(listed) == sorted(path.name for path in ROOT.glob("notebooks/*.ipynb"))
