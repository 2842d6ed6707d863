from pathlib import Path

import nbformat
import pytest
from nbformat import v4

# Stands in for `Notebook` where a test only needs a run to happen, since it starts sooner.
_QUICK = """
import json, os, pathlib
record = dict(parameters=dict(seed=0), exhibits=dict(), claims=[], not_run=dict(), results=[])
{code}
out = pathlib.Path(os.environ["FACELIB_NOTEBOOK_OUTPUT"], "records")
out.mkdir()
(out / "{name}.json").write_text(json.dumps(record))
"""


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
    def write(name, *code, quick=True):
        parameters = 'profile = "full"\nalpha = 0.3\nks = [5]\nseed = 0'
        if quick:
            code = [_QUICK.format(name=name, code="\n".join(code))]
        else:
            parameters += "\nfrom experiments.notebook import Notebook"
            parameters += f"\nnb = Notebook({name!r}, globals())"
            code = ["nb.start()", *code]
        cells = [
            v4.new_markdown_cell(f"# About {name}"),
            v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            *map(v4.new_code_cell, code),
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        path = Path("notebooks", f"{name}.ipynb")
        nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        return path

    return write
