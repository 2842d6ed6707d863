"""Every notebook can be edited: `-k 05` tries one. The sample profile runs each to its end."""

import ast
import json
import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from experiments.runner.execute import kernel_options
from experiments.runner.notebooks import defaults_of, tagged, title_of
from experiments.runner.sweep_file import read_sweep
from experiments.scraps import read_notebook, record_of

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
REWRITE = re.compile(r"`([^`]*)` in place of `([^`]*)`")
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def things_to_try(path):
    heading, *bullets = re.split(r"(?m)^(?:[-*]|\d\.) ", read_notebook(path).cells[-1].source)
    assert heading.startswith("## Things to try")
    return bullets


def edits(path):
    """The lines that the things to try open with, apart from those that need the user's files."""
    bullets = [bullet for bullet in things_to_try(path) if not REWRITE.search(bullet)]
    lines = [re.match(r"[^`]*`([\w\[\]:\"]+ = [^`]*)`", bullet) for bullet in bullets]
    return [line[1] for line in lines if line and not re.search(r"~/|\.py:|\.npz|\.zim", line[1])]


def typed(source, line):
    """The parameters cell with `line` in place of the statement that set the same name."""
    name = ast.parse(line).body[0].targets[0].id
    (old,) = [node for node in ast.parse(source).body if re.match(rf"{name}\b", ast.unparse(node))]
    return source.replace(ast.get_source_segment(source, old), line, 1)


def add_to_a_later_cell(notebook, line):
    """Put `line` after the first statement that sets its name."""
    name = re.match(r"\w+", line)[0]
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        for node in ast.parse(cell.source).body:
            if isinstance(node, ast.Assign) and re.search(
                rf"\b{name}\b", ast.unparse(node.targets)
            ):
                old = ast.get_source_segment(cell.source, node)
                cell.source = cell.source.replace(old, f"{old}\n{line}", 1)
                return
    pytest.fail(f"no cell sets {name}")


def pictures(cell):
    shown = [output.get("data", {}) for output in cell.outputs]
    pngs = [data["image/png"] for data in shown if "image/png" in data]
    return pngs or [data["text/html"] for data in shown if "<img" in data.get("text/html", "")]


@each_notebook
def test_a_notebook_is_in_shape(path):
    code = [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert title_of(path) != path.stem
    assert len(things_to_try(path)) in (2, 3)
    assert len(tagged(path, "rerun")) == 1

    (cell,) = tagged(path, "parameters")
    defaults = defaults_of(path)
    assert edits(path)[0].split()[0] in defaults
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


@contextmanager
def fresh_kernel(path, folder, edit=""):
    """The notebook on the sample profile with `edit` typed in, and a function that runs cells."""
    notebook = read_notebook(path)
    (cell,) = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    if "profile" in defaults_of(path):
        cell.source = typed(cell.source, 'profile = "sample"')
    unedited = cell.source
    if edit.partition(" ")[0] in defaults_of(path):
        cell.source = typed(cell.source, edit)
    elif edit:
        add_to_a_later_cell(notebook, edit)

    def run(places, *, undo=False):
        cell.source = unedited if undo else cell.source
        try:
            for place in places:
                client.execute_cell(notebook.cells[place], place)
        except CellExecutionError as error:
            if error.ename != "SystemExit":
                raise
            lacking = " ".join(record_of(notebook)["not_run"].values())
            pytest.skip(f"needs FACELIB_DATA or FACELIB_MODELS: {lacking}")

    variables = {"FACELIB_NOTEBOOK_OUTPUT": str(folder), "PYTHONPATH": str(ROOT)}
    with kernel_options(folder, variables, processes=1) as options:
        client = NotebookClient(notebook, startup_timeout=300, **options)
        with client.setup_kernel():
            yield notebook, run


def place_of(path, tag):
    return read_notebook(path).cells.index(tagged(path, tag)[0])


@pytest.mark.parametrize(
    ("path", "edit"),
    [(path, edit) for path in NOTEBOOKS for edit in edits(path)],
    ids=lambda value: getattr(value, "stem", value),
)
def test_a_thing_to_try_runs_in_a_fresh_kernel(path, edit, tmp_path):
    """As far as the main figure, and the first cell that uses the edit. The first edit shows."""
    name = re.match(r"\w+", edit)[0]
    parameters, figure = place_of(path, "parameters"), place_of(path, "rerun")
    with fresh_kernel(path, tmp_path, edit) as (notebook, run):
        code = [place for place, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
        use = next(
            place
            for place in code
            if place > parameters and re.search(rf"\b{name}\b", notebook.cells[place].source)
        )
        last = use if name in defaults_of(path) else use + 1  # A cell may only set the name.
        run(range(max(figure, last) + 1))
        edited = pictures(notebook.cells[figure])
        assert edited
        if edit == edits(path)[0]:
            run([parameters, figure], undo=True)
            assert pictures(notebook.cells[figure]) not in ([], edited)


@pytest.mark.parametrize(
    ("path", "new", "old"),
    [(path, *pair) for path in NOTEBOOKS for pair in REWRITE.findall("".join(things_to_try(path)))],
    ids=lambda value: getattr(value, "stem", value),
)
def test_a_rewritten_cell_runs_in_a_fresh_kernel_and_shows_something_else(path, new, old, tmp_path):
    with fresh_kernel(path, tmp_path) as (notebook, run):
        place, cell = next(
            (place, cell)
            for place, cell in enumerate(notebook.cells)
            if cell.cell_type == "code" and old in cell.source
        )
        run(range(place + 1))
        before = [output.get("data") for output in cell.outputs]
        cell.source = cell.source.replace(old, new, 1)
        run([place])
        assert [output.get("data") for output in cell.outputs] != before


@pytest.mark.parametrize("path", sorted(ROOT.glob("reports/records/*.json")), ids=lambda p: p.stem)
def test_a_published_claim_is_made_once_and_points_to_what_its_notebook_shows(path):
    record = json.loads(path.read_text(encoding="utf-8"))
    shown = {Path(exhibit).stem for exhibit in record["exhibits"]}
    assert {name for claim in record["claims"] for name in claim["see"]} <= shown
    places = [(claim["text"], claim["where"], claim["data"]) for claim in record["claims"]]
    assert len(set(places)) == len(places)


@pytest.mark.parametrize("path", sorted(ROOT.glob("sweeps/*.yml")), ids=lambda p: p.stem)
def test_a_shipped_sweep_fits_its_notebook(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    _, grid, _ = read_sweep(path)
    assert max(map(len, grid.values())) > 1


def test_the_contents_page_lists_every_notebook():
    page = (ROOT / "notebooks/README.md").read_text(encoding="utf-8")
    listed = re.findall(r"\*\*\[\d\d\. .*?\]\((.*?)\)\*\*", page)
    assert sorted(listed) == sorted(path.name for path in ROOT.glob("notebooks/*.ipynb"))
