"""The committed notebooks and sweeps are in the shape that the runner needs."""

from pathlib import Path

import pytest

from experiments.runner.notebooks import cells, defaults_of, title_of
from experiments.runner.sweep_file import read_sweep

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_has_no_outputs_and_checks_its_parameters(path):
    code = cells(path, "code")
    assert not any(cell.outputs or cell.execution_count for cell in code)
    (place,) = [i for i, cell in enumerate(code) if "parameters" in cell.metadata.get("tags", [])]
    *parameters, last = code[place].source.splitlines()
    assert last.startswith(f'nb = Notebook("{path.stem}", globals()')
    assert code[place + 1].source.startswith("nb.start(")
    # papermill cannot list a parameter whose line has a second equals sign.
    assert sum(line.count("=") for line in parameters) == len(defaults_of(path))
    assert defaults_of(path)["profile"] == "full"
    assert title_of(path) != path.stem


@pytest.mark.parametrize("path", sorted(ROOT.glob("sweeps/*.yml")), ids=lambda p: p.stem)
def test_a_shipped_sweep_fits_its_notebook(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert len(read_sweep(path).points()) > 1
