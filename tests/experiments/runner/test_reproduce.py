import json
import re
import shutil
import socket
from pathlib import Path

import pytest

from experiments import datasets, downloads
from experiments.runner import imports, provenance, results
from experiments.runner.__main__ import main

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
nb.claim("A | B", where="Wang 2011, Table 1", paper="0.7", ours="0.5", holds=False, headline=True)
from matplotlib.figure import Figure
nb.figure("empty", Figure(), "Nothing.", data="web16")
"""


def snapshot(folder):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def add_web16():
    Path("data/web16").mkdir(exist_ok=True)
    Path("data/web16/labels.csv").write_text("labels")


def test_results_are_published_tidy_and_outlive_their_data(checkout, write_notebook, capsys):
    write_notebook("12_crawl", ON_WEB16, quick=False)
    add_web16()
    Path("README.md").write_text("Before\n<!-- headlines -->\nold\n<!-- /headlines -->\nAfter")
    assert main(["reproduce"]) == 0
    assert capsys.readouterr().out.endswith("published in reports/README.md.\n")

    published = snapshot("reports")
    readme = published["reports/README.md"].decode()
    line = "12_crawl.ipynb) (Table 1) | 0.7 | 0.5 | **not reproduced** |"
    assert f"| [A &#124; B](notebooks/{line}" in readme
    assert "Before\n<!-- headlines -->\n\n| Claim |" in (front := Path("README.md").read_text())
    assert f"(reports/notebooks/{line}\n\n<!-- /headlines -->\nAfter" in front
    links = re.findall(r"\]\((.*?)\)", readme + published["reports/files.md"].decode())
    assert {f"reports/{link}" for link in links if "docs/" not in link} == published.keys() - {
        "reports/README.md",
        "reports/records/12_crawl.json",
        "reports/thumbnails/12_crawl.png",
    }
    assert {"tables/12_crawl/rates.tex", "figures/12_crawl/empty.pdf"} < set(links)
    assert Path("build/full/private/12_crawl/sheet.txt").exists()
    assert not any(str(checkout).encode() in content for content in published.values())
    cells = json.loads(published["reports/notebooks/12_crawl.ipynb"])["cells"]
    assert [o["text"] for o in cells[-1]["outputs"] if "text" in o] == [["$FACELIB_DATA/web16\n"]]
    manifest = json.loads(published["reports/manifest.json"])["notebooks"]["12_crawl"]
    assert manifest["parameters"]["seed"] == 0
    assert len(manifest["data"]["web16"]) == 64
    assert "numpy" in manifest["environment"]["versions"]

    shutil.rmtree("data/web16")
    assert main(["reproduce"]) == 0
    readme = Path("build/full/README.md").read_text()
    assert "| web16 | not run: FACELIB_DATA has no" in readme
    assert "Without web16: web16 is not here and FACELIB_OFFLINE forbids" in readme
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
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setattr(datasets, "_LFW_HOSTS", [url])
        for name in downloads.SOURCES:
            monkeypatch.setitem(downloads.SOURCES, name, downloads.Source(url))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FACELIB_OFFLINE")
        assert main(["reproduce", "1"]) == 0
    first, *others, last = capsys.readouterr().out.splitlines()
    refused = [line.split(":")[0] for line in others if line.endswith("Connection refused)")]
    assert refused == [f"Going on without {name}" for name in downloads.SOURCES]
    assert first.startswith("Going on without lfw: could not download")
    assert last.startswith("LFW cannot be had, so this is the sample profile")
    assert last.endswith("The report is in build/sample/README.md.")
    assert not Path("reports").exists()


def test_a_change_puts_out_of_date_whatever_it_may_reach(checkout, write_notebook, monkeypatch):
    monkeypatch.setattr(imports, "CHECKOUT", checkout)
    files = {
        "facelib/__init__.py": "",
        "facelib/__init__.pyi": "from .solver import solve as solve",
        "facelib/solver.py": "def solve():\n    from facelib import kernel",
        "facelib/kernel.py": "",
        "facelib/model.npz": "",
        "facelib/gallery/__init__.py": "",
        "facelib/gallery/front/page.js": "",
        "notebooks/my.py": "",
    }
    for file, text in files.items():
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).write_text(text)
    paths = [
        write_notebook("a", "import facelib", "%time 1\nfacelib.solve()"),
        write_notebook("b", "import facelib.gallery, my"),
    ]

    def changed(file):
        return lambda: Path(file).write_text("1")

    def origins():
        data, _ = provenance.inputs("full")
        return {path.stem: provenance.provenance(path, data) for path in paths}

    for change, expected in [
        (Path("facelib/solver.py").touch, ""),
        (changed("facelib/kernel.py"), "a"),
        (changed("facelib/model.npz"), "ab"),
        (changed("facelib/gallery/front/page.js"), "b"),
        (changed("notebooks/my.py"), "b"),
        (add_web16, ""),
        (lambda: Path("data/web16/labels.csv").write_text("other labels"), "ab"),
        (lambda: write_notebook("b", "x = 1"), "b"),
    ]:
        records = {name: origin | {"not_run": {}} for name, origin in origins().items()}
        change()
        after = origins()
        stale = [name for name in after if not provenance.is_current(records[name], after[name])]
        assert "".join(stale) == expected


@pytest.mark.parametrize(
    ("then", "now", "current"), [(None, None, True), (None, "a", False), ("a", "a", False)]
)
def test_not_run_is_tried_again_unless_an_input_is_still_missing(then, now, current):
    record = {"fingerprint": "f", "not_run": {"sface": "why"}, "data": {"models": then}}
    assert provenance.is_current(record, {"fingerprint": "f", "data": {"models": now}}) is current


def test_timed_notebooks_run_first_and_only_leaves_the_rest_published(write_notebook, monkeypatch):
    log = "print({!r}, os.environ.get('LOKY_MAX_CPU_COUNT'), file=open('log', 'a'), flush=True)"
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    write_notebook("01_a", log.format("a"))
    write_notebook("02_b", log.format("b"), tags=["timed"])
    assert main(["reproduce"]) == 0
    assert re.fullmatch(r"b None\na \d+\n", Path("log").read_text())

    before = Path("reports/records/01_a.json").read_bytes()
    monkeypatch.setattr(provenance, "imported_by", lambda *_: [Path("log").absolute()])
    assert main(["reproduce", "02"]) == 0
    assert Path("reports/records/01_a.json").read_bytes() == before
    notebooks = json.loads(Path("reports/manifest.json").read_text())["notebooks"]
    assert notebooks["01_a"]["code"] != notebooks["02_b"]["code"]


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
