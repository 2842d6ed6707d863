"""`Notebook` under a real IPython shell, cell by cell, and once through papermill."""

import sys
from pathlib import Path

import matplotlib as mpl
import nbformat
import pandas as pd
import papermill
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat import v4
from PIL import Image

from experiments.notebook import Notebook, gather
from experiments.scraps import record_of
from facelib.errors import InputError

IMPORTS = """
import numpy as np, pandas as pd
from pathlib import Path
from matplotlib.figure import Figure
from experiments.notebook import Notebook
from experiments.verdicts import Interval, judge, not_testable
from facelib.errors import Unavailable
IMPORTED = 5
"""
PARAMETERS = """profile = "full"
photos = ""
features = ["gist", "sface"]
repeats = {"full": 10, "sample": 2}
K = {"full": [5, 40], "sample": [5]}
nb = Notebook("00_test", globals(), lists=["features", "K"])
"""
START = 'nb.start(features=("gist", "sface"))'


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_NOTEBOOK_OUTPUT", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setattr(Notebook, "_started", {})
    with mpl.rc_context():
        yield InteractiveShell.instance()
    InteractiveShell.clear_instance()


@pytest.fixture
def run(shell):
    """Run cells, and return what they report."""

    def run(*cells):
        with capture_output() as captured:
            for cell in cells:
                shell.run_cell(cell, store_history=True).raise_error()
        outputs = [
            v4.new_output(
                "display_data",
                {k: v for k, v in o.data.items() if "json" in k},
                metadata=o.metadata,
            )
            for o in captured.outputs
        ]
        return record_of(v4.new_notebook(cells=[v4.new_code_cell("cells", outputs=outputs)]))

    run(IMPORTS, PARAMETERS)
    return run


@pytest.mark.parametrize(
    ("line", "name", "meant"),
    [
        ('profile = "sample"', "repeats", 2),
        ('features = "sface"', "features", ["sface"]),
        ('features = ("sface", "gist")', "features", ["sface", "gist"]),
        ("K = 7", "K", [7]),
        ("K = np.arange(2, 4)", "K", [2, 3]),
        ("photos = Path('mine')", "photos", "mine"),
    ],
)
def test_the_cell_alone_leaves_a_usable_value_typed_or_injected(run, shell, line, name, meant):
    run(START, "later = 1", PARAMETERS.replace("nb =", f"{line}\nnb ="))
    assert repr(shell.user_ns[name]) == repr(meant)
    assert run("later = 2", START)["parameters"][name] == meant
    run(PARAMETERS, f"# Parameters\n{line}\n")
    assert run("later = 3", START, START)["parameters"][name] == meant


def test_a_passed_value_holds_even_if_it_is_the_other_profiles_default(run):
    values = run('# Parameters\nprofile = "sample"\nrepeats = 10\n', START)["parameters"]
    assert (values["repeats"], values["K"]) == (10, [5])
    assert list(values) == ["profile", "photos", "features", "repeats", "K"]


@pytest.mark.parametrize("line", ["repeat = 3", 'features = "sfase"'])
def test_start_refuses_what_the_notebook_does_not_offer(run, line):
    with pytest.raises(InputError, match=line.split()[0]):
        run(f"# Parameters\n{line}\n", START)


def test_a_table_names_its_origin_and_what_was_not_run(run, tmp_path):
    record = run(
        "with nb.optional('sface'):\n    raise Unavailable('no models')",
        "frame = pd.DataFrame({'method': ['=A_B'], 'faces': [7], 'rate': [2 / 3]})",
        "nb.table('rates', frame.set_index('method'), 'Rates.', data='ORL', features=features)",
    )
    rows = (tmp_path / "tables/00_test/rates.csv").read_text().splitlines()
    assert rows == ["method,faces,rate,features,data", "'=A_B,7,0.6667,gist,ORL"]
    latex = (tmp_path / "tables/00_test/rates.tex").read_text()
    assert "Features: gist, sface (not run)." in latex and r"=A\_B & 7 & 0.6667" in latex
    assert record["not_run"] == {"sface": "no models"}


def test_tiny_numbers_stay_numbers_and_a_row_keeps_its_own_data(run, tmp_path):
    run(
        "frame = pd.DataFrame({'excess': [-2.0123e-14, 1], 'data': ['the paper', None]})",
        "nb.table('excess', frame, 'Excess.', data='ORL', digits=None)",
    )
    table = pd.read_csv(tmp_path / "tables/00_test/excess.csv")
    assert table[["excess", "data"]].to_numpy().tolist() == [[-2.01e-14, "the paper"], [1, "ORL"]]


def test_optional_hides_no_other_failure(run):
    with pytest.raises(ZeroDivisionError):
        run("with nb.optional('sface'):\n    1 / 0")


def test_a_figure_is_stamped_and_kept_in_both_formats(run, shell, tmp_path):
    run("figure = Figure()\nfigure.subplots().plot([0, 1]);")
    run("nb.figure('line', figure, 'A line.', data='LFW', features='gist')")
    run("nb.figure('line', figure, 'A line.', data='ORL', features='gist')")
    assert [t.get_text() for t in shell.user_ns["figure"].texts] == ["Data: ORL. Features: gist."]
    assert Image.open(tmp_path / "figures/00_test/line.png").width > 300
    assert (tmp_path / "figures/00_test/line.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("where", "holds", "verdict", "why"),
    [
        ("Wang 2011", "np.True_", "reproduced", ""),
        ("Wang 2011", "False", "not reproduced", ""),
        ("Wang 2011", "None", "not testable", ""),
        ("Wang 2011", "'inconclusive'", "inconclusive", ""),
        ("Wang 2011", "not_testable('other photos')", "not testable", "other photos"),
        ("Wang 2011", "judge(Interval(0, -2, 2), 1)", "inconclusive", ""),
        ("Our target", "False", "missed", ""),
    ],
)
def test_a_claim_gets_its_verdict(run, where, holds, verdict, why):
    (claim,) = run(f"nb.claim('Up', where={where!r}, paper='1', ours='2', holds={holds})")["claims"]
    assert (claim["verdict"], claim["why"]) == (verdict, why)


CELLS = [
    """import pandas as pd
from matplotlib.figure import Figure
from facelib.errors import Unavailable
from experiments.notebook import Notebook""",
    """profile = "full"
repeats = {"full": 10, "sample": 2}
ks = [5]
alpha = 0.3
nb = Notebook("21_name", globals())""",
    """nb.start()
nb.table("rates", pd.DataFrame({"rate": [alpha]}), "Rates.", data="ORL", features="gist")
nb.figure("empty", Figure(), "Nothing.", data="ORL", features="gist")
nb.claim("Up", where="Wang 2011", paper="1", ours="2", holds=True, see=["rates"])
nb.say("Done.")
nb.private("sheet.txt").write_text("faces")
nb.result(features="gist", total=repeats * sum(ks) + alpha)""",
    'with nb.required("LFW"):\n    raise Unavailable("no LFW")',
    "1 / 0",
]


def test_a_notebook_keeps_every_run_of_a_papermill_loop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = [v4.new_code_cell(source) for source in CELLS]
    cells[1].metadata["tags"] = ["parameters"]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), "old.ipynb")
    Path("runs").mkdir()
    for alpha in ("1e-1", 0.5):
        values = {"profile": "sample", "ks": "[5,10]", "alpha": alpha}
        done = papermill.execute_notebook("old.ipynb", f"runs/{alpha}.ipynb", values)

    assert "make data" in "".join(done.cells[-2].outputs[-1].traceback)
    table = gather("runs").sort_values("alpha")
    assert table.dropna()[["alpha", "total"]].to_numpy().tolist() == [[0.1, 30.1], [0.5, 30.5]]
    assert set(table["status"]) == {"done", "not run: LFW. no LFW"}
    kept = Path("build/manual/runs").glob("*/tables/21_name/rates.csv")
    assert sorted(pd.read_csv(path)["rate"][0] for path in kept) == [0.1, 0.5]
    assert pd.read_csv("build/manual/tables/21_name/rates.csv")["rate"][0] == 0.5


def test_a_column_has_one_number_of_decimals(run, tmp_path):
    run("nb.table('t', pd.DataFrame({'rate': [0.5, 0.125], 'n': [1.0, 20.0]}), 'T.', data='ORL')")
    rows = (tmp_path / "tables/00_test/t.tex").read_text().splitlines()
    assert [row for row in rows if row[0] == "0"] == [r"0.500 & 1 \\", r"0.125 & 20 \\"]
