"""Imports run one way, through the layers named here, and the start is light."""

import ast
import graphlib
import subprocess
import sys
import tomllib
from collections import defaultdict
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import facelib

PACKAGE = Path(facelib.__file__).parent
# A part may import the parts of earlier layers. Any other module at the top of the package is a
# small helper, which may import helpers alone.
LAYERS = [
    {"search"},
    {"refine", "faces"},
    {"verify", "wikimedia", "annotation"},
    {"biography"},
    {"mined"},
    {"annotate", "mining"},
    {"clean"},
    {"gallery"},
    {"cli"},
]
ARRAYS_ONLY = ("search", "refine", "clean")
PHOTOS_FILES_AND_PLOTS = {"PIL", "cv2", "matplotlib", "seaborn", "pathlib", "requests"}
EXTRAS = {"anywidget", "cvxpy", "dask", "distributed", "matplotlib"}


@pytest.fixture(scope="module")
def imports():
    """For each part of the wheel, the other parts and the libraries that it imports."""
    found = defaultdict(set)
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("__*.py")):
        part = Path(path.relative_to(PACKAGE).parts[0]).stem
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                for alias in node.names:
                    name = f"{getattr(node, 'module', '')}.{alias.name}".strip(".").split(".")
                    found[part].add(".".join(name[: 2 if name[0] == "facelib" else 1]))
        found[part] -= {f"facelib.{part}", "facelib.__version__"}
    return found


def layer(part):
    return next((number for number, parts in enumerate(LAYERS, 1) if part in parts), 0)


def test_parts_import_only_helpers_and_earlier_layers(imports):
    upwards = [
        (part, name)
        for part, names in imports.items()
        for name in names
        if name.startswith("facelib.") and layer(name.split(".")[1]) >= max(layer(part), 1)
    ]
    assert not upwards


def modules_imported_by(path):
    """Wherever the import stands: also inside a function, or only for type checkers."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("package", ["facelib", "experiments"])
def test_no_files_import_each_other_in_a_circle(package):
    graph = {}
    for path in (PACKAGE.parent / package).rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        name = name.removesuffix(".__init__")
        graph[name] = {m for m in modules_imported_by(path) if not f"{name}.".startswith(f"{m}.")}
    assert len(graph) > 50
    graphlib.TopologicalSorter(graph).prepare()


def test_the_papers_systems_load_nothing_of_the_gallery():
    program = (
        "import sys; from facelib import Annotator, Verifier, find_faces, find_subject, mine\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "facelib.mining" in loaded
    assert not [name for name in loaded if name.startswith(("facelib.gallery", "facelib.clean"))]


def test_the_library_never_imports_the_experiments(imports):
    assert not [part for part, names in imports.items() if "experiments" in names]


@pytest.mark.parametrize("part", ARRAYS_ONLY)
def test_the_mathematics_knows_only_arrays(imports, part):
    assert not imports[part] & PHOTOS_FILES_AND_PLOTS


@pytest.mark.parametrize("command", [["-c", "import facelib"], ["-m", "facelib", "--help"]])
def test_the_start_loads_no_extra(command):
    run = [sys.executable, "-X", "importtime", *command]
    log = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "facelib" in loaded
    assert not loaded & EXTRAS


def base_distributions():
    """facelib's own dependencies, and theirs."""
    project = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text("utf-8"))["project"]
    found, pending = set(), list(project["dependencies"])
    while pending:
        needed = Requirement(pending.pop())
        name = canonicalize_name(needed.name)
        if name not in found and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            found.add(name)
            pending += metadata.requires(name) or []
    return found


def test_every_module_of_the_wheel_imports_with_the_base_dependencies_alone():
    base = base_distributions()
    absent = {"experiments"} | {
        module
        for module, homes in metadata.packages_distributions().items()
        if base.isdisjoint(map(canonicalize_name, homes)) and module not in {"facelib", "__main__"}
    }
    paths = [
        path.relative_to(PACKAGE.parent).with_suffix("") for path in PACKAGE.rglob("[a-z]*.py")
    ]
    modules = [".".join(path.parts) for path in paths]
    assert {"matplotlib", "IPython", "cvxpy"} <= absent and "facelib.gallery.gallery" in modules
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({absent}))\nimport {', '.join(modules)}"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
