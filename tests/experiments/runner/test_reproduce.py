import json
import re
import shutil
import socket
from functools import partial
from pathlib import Path

import pytest

from experiments import datasets
from experiments.runner import provenance, results
from experiments.runner.__main__ import main
from experiments.runner.dependencies import dependencies

ON_WEB16 = """
import sys
import pandas as pd
from experiments.datasets import local_set
with nb.required("web16"):
    folder = local_set("web16")
print("progress 50%", file=sys.stderr)
print(folder)
nb.private("sheet.txt").write_text("faces")
nb.table("rates", pd.DataFrame({"rate": [0.5]}), "Rates.", data="web16", features="gist")
nb.claim("A | B", where="Wang 2011, Table 1", paper="0.7", ours="0.5", holds=False, see=["rates"])
"""


def snapshot(folder):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def add_web16():
    Path("data/web16").mkdir(exist_ok=True)
    Path("data/web16/labels.csv").write_text("labels")


def test_results_are_published_tidy_and_outlive_their_data(checkout, write_notebook, capsys):
    write_notebook("12_crawl", ON_WEB16, quick=False)
    add_web16()
    assert main(["reproduce"]) == 0
    assert capsys.readouterr().out.endswith("The report is in reports/README.md\n")

    published = snapshot("reports")
    readme = published["reports/README.md"].decode()
    assert "| A &#124; B (Table 1) | 0.7 | 0.5 | **not reproduced** | [table](" in readme
    links = re.findall(r"\]\((.*?)\)", readme)
    assert {f"reports/{link}" for link in links} == published.keys() - {
        "reports/README.md",
        "reports/records/12_crawl.json",
    }
    assert Path("build/full/private/12_crawl/sheet.txt").exists()
    assert not any(str(checkout).encode() in content for content in published.values())
    cells = json.loads(published["reports/notebooks/12_crawl.ipynb"])["cells"]
    assert [o["text"] for o in cells[-1]["outputs"] if "text" in o] == [["$FACELIB_DATA/web16\n"]]
    manifest = json.loads(published["reports/manifest.json"])
    assert manifest["notebooks"]["12_crawl"]["seeds"] == {"seed": 0}
    assert len(manifest["notebooks"]["12_crawl"]["data_sha256"]["web16"]) == 64
    assert "numpy" in manifest["environments"][0]["versions"]

    shutil.rmtree("data/web16")
    assert main(["reproduce"]) == 0
    assert capsys.readouterr().out.endswith("The report is in build/full/README.md\n")
    assert "| web16 | not run: FACELIB_DATA has no" in Path("build/full/README.md").read_text()
    assert not Path("build/full/tables/12_crawl").exists()
    assert snapshot("reports") == published
    assert main(["reproduce"]) == 0
    assert "0 to run, 1 up to date" in capsys.readouterr().out


def test_a_failure_stops_no_other_notebook_and_alone_runs_again(write_notebook, capsys):
    write_notebook("01_bad", "1 / 0")
    write_notebook("02_good")
    assert main(["reproduce"]) == 1
    assert "01_bad: FAILED, ZeroDivisionError" in capsys.readouterr().out
    assert Path("build/full/failed/01_bad.ipynb").exists()
    assert [path.name for path in Path("reports/notebooks").iterdir()] == ["02_good.ipynb"]
    assert not list(Path("build/full").glob(".partial*"))

    write_notebook("01_bad")
    assert main(["reproduce"]) == 0
    assert "1 to run, 1 up to date" in capsys.readouterr().out
    assert not Path("build/full/failed/01_bad.ipynb").exists()


def test_a_failed_download_leads_to_the_sample_profile(write_notebook, monkeypatch, capsys):
    shutil.rmtree("data/lfw")
    write_notebook("01_chosen", "assert profile == 'sample'")
    write_notebook("02_other", "1 / 0")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(datasets, "_LFW_HOST", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FACELIB_OFFLINE")
        assert main(["reproduce", "1"]) == 0
    first, *_, last = capsys.readouterr().out.splitlines()
    assert first.startswith("LFW cannot be had (could not download")
    assert last == f"{first} The report is in build/sample/README.md"
    assert not Path("reports").exists()


def test_a_change_reaches_only_the_notebooks_that_depend_on_it(
    checkout, write_notebook, monkeypatch
):
    package = checkout / "package/facelib"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "solver.py").write_text("STEP = 1")
    (package / "crawl.py").write_text("def load(): return web16()")
    monkeypatch.setattr(provenance, "dependencies", partial(dependencies, package=package))
    paths = [write_notebook(name, f"import facelib.{name}") for name in ("solver", "crawl")]

    def fingerprints():
        setting = provenance.prepare("full")
        return {path.stem: provenance.provenance(path, setting)["fingerprint"] for path in paths}

    before = fingerprints()
    for change, expected in [
        ((package / "solver.py").touch, set()),
        (lambda: (package / "solver.py").write_text("STEP = 2"), {"solver"}),
        (add_web16, {"crawl"}),
        (lambda: Path("data/web16/labels.csv").write_text("other labels"), {"crawl"}),
        (lambda: write_notebook("crawl", "import facelib.crawl", "x = 1"), {"crawl"}),
        (lambda: (package / "__init__.py").write_text("x = 1"), {"solver", "crawl"}),
    ]:
        change()
        after = fingerprints()
        assert {name for name in after if after[name] != before[name]} == expected
        before = after


@pytest.mark.parametrize(("checksum", "current"), [(None, True), ("abc", False)])
def test_not_run_is_tried_again_unless_an_input_is_still_missing(checksum, current):
    record = {"fingerprint": "f", "not_run": {"sface": "why"}}
    wanted = {"fingerprint": "f", "data": {"models": checksum}}
    assert provenance.is_current(record, wanted) is current


def test_bad_input_gets_a_message(write_notebook, capsys):
    write_notebook("01_a")
    assert main(["reproduce", "99"]) == 2
    with results.locked(Path("build/full")):
        assert main(["reproduce"]) == 2
    Path("notebooks/01_a.ipynb").write_text("<<<<<<< HEAD")
    assert main(["reproduce"]) == 2
    assert capsys.readouterr().err.splitlines() == [
        "no notebook '99'; there are: 01_a",
        "another run is writing to build/full",
        "notebooks/01_a.ipynb: not a Jupyter notebook",
    ]
