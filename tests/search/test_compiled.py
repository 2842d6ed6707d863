import os
import subprocess
import sys

import pytest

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
