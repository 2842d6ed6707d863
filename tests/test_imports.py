"""Imports run one way, and the start is light."""

import ast
import graphlib
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import facelib

PACKAGE = Path(facelib.__file__).parent
PHOTOS_FILES_AND_PLOTS = {"PIL", "cv2", "matplotlib", "seaborn", "pathlib", "requests"}
EXTRAS = {"cvxpy", "dask", "distributed", "matplotlib"}


@pytest.fixture(scope="module")
def imports():
    """For each top-level part of the package, the other parts and the libraries it imports."""
    found = defaultdict(set)
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*.py")):
        part = f"facelib.{Path(path.relative_to(PACKAGE).parts[0]).stem}"
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                for alias in node.names:
                    name = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                    found[part].add(".".join(name[: 2 if name[0] == "facelib" else 1]))
        found[part].discard(part)
    return found


def own(names):
    return {name.removeprefix("facelib.") for name in names if name.startswith("facelib.")}


def test_no_two_parts_import_each_other(imports):
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("facelib.search") < order.index("facelib.refine")
    assert order.index("facelib.refine") < order.index("facelib.clean")


def test_nothing_imports_the_commands_or_the_experiments(imports):
    assert not [part for part, names in imports.items() if own(names) & {"cli", "experiments"}]


def test_search_and_refine_know_only_arrays(imports):
    assert own(imports["facelib.search"]) <= {"errors", "settings"}
    assert own(imports["facelib.refine"]) <= {"errors", "search"}
    assert not (imports["facelib.search"] | imports["facelib.refine"]) & PHOTOS_FILES_AND_PLOTS


@pytest.mark.parametrize("command", [["-c", "import facelib"], ["-m", "facelib", "--help"]])
def test_the_start_loads_no_extra(command):
    run = [sys.executable, "-X", "importtime", *command]
    log = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "facelib" in loaded
    assert not loaded & EXTRAS
