import numpy as np
import pytest

from experiments.wang import own
from experiments.wang.protocol import compare, hits
from facelib.errors import InputError

METHODS = """
import numpy as np

def unchanged(X, y):
    return y

def scores(X, y):
    return np.eye(y.max() + 1)[y]

def short(X, y):
    return y[1:]

def wide_only(X, y):
    return y + 0 * (X[:, 2000] > 0)
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    """my.py and my.npz, whose first query is a row of X."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my.py").write_text(METHODS)
    X = np.random.default_rng(0).normal(size=(50, 4))
    names = np.resize(["Ann", "Bob"], 50)
    arrays = {"X": X[:40], "given": names[:40], "queries": X[39:], "answers": names[39:]}
    np.savez("my.npz", **arrays)
    return arrays


def test_own_methods_run_on_own_data_under_their_names(files):
    mine = own.read(["my.py:unchanged", "my.py:scores"], "my.npz")
    results = compare(mine.database, [3], mine.methods)
    assert mine.title == "my.npz" and len(mine.database.queries) == 10
    for name in ("unchanged (my.py)", "scores (my.py)"):
        assert hits(results, name).equals(hits(results, "ORI"))


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        (["my.py"], "FILE.py:FUNCTION"),
        (["gone.py:unchanged"], "no file .*gone.py"),
        (["my.py:gone"], "my.py has no function 'gone'"),
        (["my.py:short"], r"short \(my.py\) must return"),
        (["my.py:scores"] * 2, "twice"),
    ],
)
def test_a_bad_method_is_named_at_once(files, methods, message):
    with pytest.raises(InputError, match=message):
        own.read(methods, "")


def test_a_method_that_only_suits_the_real_features_is_let_through(files):
    assert list(own.read(["my.py:wide_only"], "").methods) == ["wide_only (my.py)"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answers": None}, "my.npz has no array 'answers'"),
        ({"queries": np.eye(11)}, "in my.npz, queries has 11 columns"),
        ({"given": np.array(["Ann"] * 40, object)}, "objects are not read"),
    ],
)
def test_a_bad_archive_is_named_at_once(files, change, message):
    np.savez("my.npz", **{k: array for k, array in (files | change).items() if array is not None})
    with pytest.raises(InputError, match=message):
        own.read([], "my.npz")


@pytest.mark.parametrize(("name", "message"), [("gone.npz", "no file"), ("my.py", "not an arch")])
def test_what_is_no_archive_is_refused(files, name, message):
    with pytest.raises(InputError, match=message):
        own.read([], name)
