import json

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

from experiments.notebook import Notebook
from facelib.errors import InputError, Unavailable

PARAMETERS = """
profile = "full"
features = ["gist", "sface"]
repeats = {"full": 10, "sample": 2}
nb = Notebook("00_test", globals())
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Play the parameters cell, papermill's injected cell, and the start."""
    monkeypatch.setenv("FACELIB_NOTEBOOK_OUTPUT", str(tmp_path))

    def start(**injected):
        cell = {"Notebook": Notebook, "IMPORTED": 5, "In": [PARAMETERS]}
        exec(PARAMETERS, cell)
        cell.update(injected, _i3="IPython's history")
        cell["nb"].start(features=("gist", "sface"))
        return cell

    with mpl.rc_context():
        yield start


def record(folder):
    return json.loads((folder / "records/00_test.json").read_text())


def test_start_gives_the_notebook_its_final_values(start, tmp_path):
    cell = start(profile="sample", features="gist")
    expected = {"profile": "sample", "features": ["gist"], "repeats": 2}
    assert record(tmp_path)["parameters"] == expected == {key: cell[key] for key in expected}


@pytest.mark.parametrize("injected", [{"repeat": 3}, {"features": "sfase"}, {"IMPORTED": 1}])
def test_start_refuses_what_the_notebook_does_not_offer(start, injected):
    with pytest.raises(InputError, match=next(iter(injected))):
        start(**injected)


def test_the_start_cell_can_be_run_again_by_hand(start):
    cell = start()
    cell["computed_later"] = 1
    cell["nb"].start()
    assert cell["repeats"] == 10


def test_a_table_names_its_origin_and_what_was_not_run(start, tmp_path):
    nb = start()["nb"]
    with nb.optional("sface"):
        raise Unavailable("no models")
    frame = pd.DataFrame({"method": ["=ORI"], "faces": [7], "rate": [2 / 3]}).set_index("method")
    nb.table("rates", frame, "Rates.", data="ORL", features=["gist", "sface"])
    assert (tmp_path / "tables/00_test/rates.csv").read_text().splitlines() == [
        "method,faces,rate,features,note,data",
        "'=ORI,7,0.6667,gist,,ORL",
        ",,,sface,not run: no models,ORL",
    ]
    assert record(tmp_path)["not_run"] == {"sface": "no models"}


def test_optional_hides_no_other_failure(start):
    with pytest.raises(ZeroDivisionError), start()["nb"].optional("sface"):
        _ = 1 / 0


def test_claims_get_verdicts_and_link_to_what_was_shown(start, tmp_path):
    nb = start()["nb"]
    figure = Figure()
    figure.subplots().plot([0, 1])
    nb.figure("line", figure, "A line.", data="ORL", features="gist")
    assert figure.texts[0].get_text() == "Data: ORL. Features: gist."
    assert Image.open(tmp_path / "figures/00_test/line.png").width > 300

    stated = {"where": "Wang 2011, Table 1", "paper": "1", "ours": "2"}
    for holds in (np.True_, False, None):
        nb.claim("It rises", **stated, holds=holds, see=["line"])
    claims = record(tmp_path)["claims"]
    assert [c["verdict"] for c in claims] == ["reproduced", "not reproduced", "not testable here"]
    assert claims[0]["see"] == ["figures/00_test/line.png"]
    with pytest.raises(ValueError, match="curve"):
        nb.claim("It rises", **stated, holds=True, see=["curve"])
