"""Installation, with two stand-ins for Python: pip fails under the first."""

import os
import shutil
import subprocess
from pathlib import Path

PYTHON = """#!/bin/sh
case "$1 $2" in
  "-c "*) echo {name} ;;
  "-m pip") exit {pip} ;;
  "-m venv") test "$3" != --clear || rm -rf .venv
             mkdir -p .venv/bin; touch .venv/bin/pip; chmod +x .venv/bin/pip
             test -f .venv/bin/python || cp "$0" .venv/bin/python ;;
esac
"""


def test_a_retry_with_another_python_replaces_a_broken_venv_but_not_a_sound_one(tmp_path):
    for file in ("Makefile", "pyproject.toml", "requirements.lock"):
        shutil.copy(Path(__file__).parents[1] / file, tmp_path)
    for name, pip in {"bad": 1, "good": 0}.items():
        (tmp_path / name).write_text(PYTHON.format(name=name, pip=pip))
        (tmp_path / name).chmod(0o755)

    def setup(*arguments):
        environment = {"PATH": os.environ["PATH"]}
        return subprocess.run(["make", "setup", *arguments], cwd=tmp_path, env=environment)

    assert setup("PYTHON=./bad").returncode == 2
    assert setup("PYTHON=./good").returncode == 0
    (tmp_path / ".venv/own package").touch()
    os.utime(tmp_path / ".venv/.installed", (0, 0))
    assert setup().returncode == 0
    assert (tmp_path / ".venv/own package").exists()
