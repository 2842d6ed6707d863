import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import facelib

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


def test_no_kernel_takes_its_result_from_another_file():
    """Numba's cache would miss an edit there."""
    strays = set()
    for path in Path(facelib.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_text())
        imported = {
            alias.asname or alias.name
            for node in tree.body
            if isinstance(node, ast.ImportFrom) and node.module.startswith("facelib")
            for alias in node.names
        }
        for node in tree.body:
            if any(ast.unparse(d).endswith("kernel") for d in getattr(node, "decorator_list", [])):
                used = [n for line in node.body for n in ast.walk(line) if isinstance(n, ast.Name)]
                strays |= imported & {name.id for name in used}
    assert strays == {"look_ahead"}  # A hint to the processor, which changes no result.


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
