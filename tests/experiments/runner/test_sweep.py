from pathlib import Path

import pandas as pd
import pytest
import yaml
from distributed import LocalCluster
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from experiments.runner.__main__ import main
from experiments.runner.sweep_file import read_sweep
from facelib.errors import InputError

SQUARE = """
assert alpha != 2 or os.path.exists("mended"), "two is broken"
from experiments.scraps import glue
glue("results", "square", dict(features="gist", square=alpha**2 + seed, parent=os.getppid()))
"""


def write_sweep(text):
    Path("grid.yml").write_bytes(text.encode())
    return Path("grid.yml")


def test_a_sweep_survives_a_failed_point_and_resumes(write_notebook, capsys):
    write_notebook("05_square", SQUARE)
    write_sweep("notebook: 05\ngrid:\n  alpha: [1e-1, 2]\nfixed:\n  seed: 1")
    assert main(["sweep", "grid.yml"]) == 1
    table = pd.read_csv("build/sweeps/grid/results.csv")
    assert table["status"].tolist() == ["done", "failed: AssertionError: two is broken"]

    Path("mended").touch()
    capsys.readouterr()
    assert main(["sweep", "grid.yml"]) == 0
    assert "1 to run, 1 up to date" in capsys.readouterr().out
    table = pd.read_csv("build/sweeps/grid/results.csv")
    assert " ".join(table) == "alpha seed features square parent status notebook folder profile"
    assert table[["alpha", "square"]].to_numpy().tolist() == [[0.1, 1.01], [2, 5]]
    assert Image.open("build/sweeps/grid/results.png").width > 300


def test_a_copied_notebook_is_swept_again_when_the_users_file_changes(write_notebook, capsys):
    code = "from matplotlib.figure import Figure\nnb.figure('f', Figure(), 'F.', data=photos)"
    original = write_notebook("06_hit", code, "nb.result(method='m', rate=alpha)", quick=False)
    original.rename("notebooks/30_{mine}.ipynb")
    Path("my.py").write_text("1")
    write_sweep("notebook: 30\ngrid:\n  photos: [null, my.py:f]")
    assert main(["sweep", "grid.yml"]) == 0
    table = pd.read_csv("build/sweeps/grid/results.csv", keep_default_na=False)
    assert table[["photos", "rate"]].to_numpy().tolist() == [["", 0.3], ["my.py:f", 0.3]]
    Path("my.py").write_text("22")
    capsys.readouterr()
    assert main(["sweep", "grid.yml"]) == 0
    assert "1 to run, 1 up to date" in capsys.readouterr().out


def test_a_sweep_runs_on_a_dask_cluster(write_notebook):
    write_notebook("05_square", SQUARE)
    write_sweep("notebook: 05_square\ngrid:\n  alpha: [3, 4]")
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert main(["sweep", "grid.yml", "--scheduler", cluster.scheduler_address]) == 0
        worker = cluster.workers[0].pid
    table = pd.read_csv("build/sweeps/grid/results.csv")
    assert table[["square", "parent"]].to_numpy().tolist() == [[9, worker], [16, worker]]


def test_a_file_saved_on_windows_is_read(write_notebook):
    write_notebook("05_square")
    text = "\ufeffnotebook: square\r\ngrid:\r\n  alpha: 1e-3\r\n  ks: [5, [5, 10]]\r\nfixed:\r\n"
    _, grid, fixed = read_sweep(write_sweep(text))
    assert (grid, fixed) == ({"alpha": [0.001], "ks": [[5], [5, 10]]}, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid: {alpah: [1]}", "Did you mean 'alpha'"),
        ("grid: {alpha: [1]}\nfixed: {sed: 1}", "Did you mean 'seed'"),
        ("grid: {alpha: [1, big]}", "alpha is 'big'"),
        ("grid: {alpha: []}", "alpha needs distinct values"),
        ("grid: {alpha: [0,1, 0,2]}", "decimals take a point"),
        ("grid: {alpha: [1], alpha: [2]}", "'alpha' appears twice"),
        ("grid: {alpha: [1]}\nfixed: {alpha: 2}", "both swept and fixed"),
        ("gird: {alpha: [1]}", "expected 'notebook:', 'grid:'"),
        ("grid:\n\talpha: [1]", "line 3"),
        (f"grid: {{alpha: {list(range(200))}, seed: {list(range(200))}}}", "40,000 points"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_before_anything_runs(write_notebook, capsys, text, message):
    write_notebook("05_square")
    write_sweep(f"notebook: 05_square\n{text}")
    assert main(["sweep", "grid.yml"]) == 2
    error = capsys.readouterr().err
    assert error.startswith("grid.yml: ")
    assert message in error
    assert not Path("build").exists()


WORDS = st.sampled_from(["alpha", "ks", "seed", "profile", "sample", "05", "x.ipynb", "1e999"])
VALUES = st.recursive(
    WORDS | st.none() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=6,
)
DOCUMENTS = st.fixed_dictionaries(
    {"notebook": st.just("05") | VALUES, "grid": st.dictionaries(WORDS, VALUES, max_size=2)},
    optional={"fixed": VALUES},
).map(yaml.safe_dump)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    DOCUMENTS, st.integers(0, 60), st.just("") | st.text("[]{}:&*!?-'\"\\U\t\n\0 a1", max_size=4)
)
def test_a_generated_file_is_read_or_refused_by_name(write_notebook, text, place, damage):
    write_notebook("05_square")
    try:
        _, grid, _ = read_sweep(write_sweep(text[:place] + damage + text[place:]))
        assert grid and all(grid.values())
    except InputError as error:
        assert str(error).startswith("grid.yml: ")
