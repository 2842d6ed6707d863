import os
import subprocess
import sys

import pytest

from facelib.search.compiled import kernel

SCRIPT = """
from facelib.search.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), len(double.stats.cache_hits))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME names the user's cache")
@pytest.mark.parametrize(("user_cache", "second_run"), [("cache", "42 1"), ("file/cache", "42 0")])
def test_kernels_of_a_read_only_install(tmp_path, user_cache, second_run):
    (tmp_path / "script.py").write_text(SCRIPT)
    # Plain files where the folders should go stop root too, which permissions would not.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "file").touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / user_cache), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, tmp_path / "script.py"]
    outputs = [subprocess.check_output(command, env=environment, text=True).strip() for _ in "12"]
    assert outputs == ["42 0", second_run]


def run(script, **environment):
    command = [sys.executable, "-B", script]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


CALLER = """
import other
from facelib.search.compiled import kernel
from other import STEP, called

@kernel
def caller(x):
    return called(x) + STEP + other.LEAP

print(caller(0), len(caller.stats.cache_hits))
"""
OTHER = """
from facelib.search.compiled import kernel

STEP, LEAP, DEEP = {}, {}, {}

@kernel
def called(x):
    return x + DEEP + {}
"""


def test_an_edit_in_another_file_is_compiled_and_nothing_else_is(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    outputs = []
    for values in ["0000", "0000", "1000", "1100", "1110", "1111"]:
        (tmp_path / "other.py").write_text(OTHER.format(*values))
        outputs.append(run(tmp_path / "caller.py"))
    assert outputs == ["0 0", "0 1", "1 0", "2 0", "3 0", "4 0"]


@pytest.mark.parametrize("terminal", [True, False])
def test_compiling_shows_on_a_terminal_only(terminal, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    namespace = {"__name__": "typed"}
    exec("def double(x): return 2 * x", namespace)  # With no file, it is never cached.
    assert kernel(namespace["double"])(21) == 42
    assert ("Compiling typed" in capsys.readouterr().err) == terminal


CONCURRENT = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from facelib import knn_graph

X = np.random.default_rng(0).standard_normal((2000, 16))

def weight(_):
    return knn_graph(X).sum()

results = [weight(0), *ThreadPoolExecutor(4).map(weight, range(12))]
with multiprocessing.get_context("fork").Pool(1) as pool:
    results.append(pool.apply_async(weight, [0]).get(timeout=120))
print(np.allclose(results, results[0], rtol=1e-12), "faiss" in __import__("sys").modules)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.parametrize("layer", ["workqueue", "default"])
def test_graphs_from_several_threads_and_a_forked_child_without_faiss(layer, tmp_path):
    (tmp_path / "script.py").write_text(CONCURRENT)
    settings = {"NUMBA_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    assert run(tmp_path / "script.py", NUMBA_THREADING_LAYER=layer, **settings) == "True False"
