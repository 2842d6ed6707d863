from pathlib import Path

import nbformat
import pytest
from nbformat import v4


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """An empty checkout as the current folder, with a stand-in for LFW and no models."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FACELIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("FACELIB_MODELS", str(tmp_path / "models"))
    Path("notebooks").mkdir()
    Path("data/lfw/lfw/Ann").mkdir(parents=True)
    Path("data/lfw/lfw/Ann/Ann_0001.jpg").write_text("a photo")
    return tmp_path


@pytest.fixture
def write_notebook(checkout):
    """A `quick` notebook makes no `Notebook`, and so starts sooner."""

    def write(name, *code, quick=True, tags=()):
        parameters = 'profile = "full"\nalpha = 0.3\nks = [5]\nseed = 0\nphotos = ""'
        if quick:
            code = ["import os", *code]
        else:
            parameters = f"from experiments.notebook import Notebook\n{parameters}"
            parameters += f"\nnb = Notebook({name!r}, globals())"
            code = ["nb.start()", *code]
        cells = [
            v4.new_markdown_cell(f"# About {name}"),
            v4.new_code_cell(parameters, metadata={"tags": ["parameters", *tags]}),
            *map(v4.new_code_cell, code),
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        path = Path("notebooks", f"{name}.ipynb")
        nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        return path

    return write
