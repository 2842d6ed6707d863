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

def sface_only(X, y):
    return y + 0 * (X @ np.ones(128) > 0)

def broken(X, y):
    return y[len(y)]

def pair(X, y):
    return X, y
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
        (["my.py:pair"], "not a tuple"),
        (["my.py:broken"], r"broken \(my.py\) fails on simulated faces: IndexError"),
        (["my.py:scores"] * 2, "twice"),
    ],
)
def test_a_bad_method_is_named_at_once(files, methods, message):
    with pytest.raises(InputError, match=message):
        own.read(methods, "")


def test_a_method_that_only_suits_the_real_features_is_let_through(files):
    assert list(own.read(["my.py:sface_only"], "").methods) == ["sface_only (my.py)"]


def test_a_method_imports_the_file_beside_it(files, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/beside.py").write_text(METHODS)
    (tmp_path / "code/main.py").write_text("from beside import unchanged")
    assert list(own.read(["code/main.py:unchanged"], "my.npz").methods) == ["unchanged (main.py)"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda names: names.astype("S"),
        lambda names: names[:, None],
        lambda names: names[None],
        lambda names: (names == "Bob").astype(np.float32),
        lambda names: (names == "Bob").astype(np.uint8),
    ],
)
def test_names_are_read_however_they_were_saved(files, saved):
    clean, given = own.read([], "my.npz").database, saved(files["given"])
    answers = files["answers"] if given.dtype.kind in "SU" else 1 * (files["answers"] == "Bob")
    np.savez("my.npz", **files | {"given": given, "truth": given, "answers": answers})
    read = own.read([], "my.npz").database
    assert read.given.tolist() == read.truth.tolist() == clean.given.tolist()
    assert read.answers.tolist() == clean.answers.tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answers": None}, "no array 'answers'.* has X, given, queries$"),
        ({"queries": np.eye(11)}, "in my.npz, queries has 11 columns"),
        ({"given": np.array(["Ann"] * 40, object)}, "given cannot be read .*names, str"),
        ({"given": np.r_[np.ones(39), np.nan]}, "row 39 has none"),
        ({"given": np.eye(40)}, r"not the shape \(40, 40\)"),
        ({"answers": ["Ann"] * 11}, "two people"),
        ({"X": np.eye(4), "given": ["Ann", "Bob"] * 2}, "4 faces of 2 names are too few"),
    ],
)
def test_a_bad_archive_is_named_at_once(files, change, message):
    np.savez("my.npz", **{k: array for k, array in (files | change).items() if array is not None})
    with pytest.raises(InputError, match=message):
        own.read([], "my.npz")


@pytest.mark.parametrize(("name", "message"), [("gone.npz", "no file"), ("my.py", "no whole")])
def test_what_is_no_archive_is_refused(files, name, message):
    with pytest.raises(InputError, match=message):
        own.read([], name)
