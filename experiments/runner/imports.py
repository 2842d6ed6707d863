"""The files of the checkout that a notebook's code can reach, found without running it."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

from experiments.runner.notebooks import cells

CHECKOUT = Path(__file__).resolve().parents[2]


def imported_by(notebook: Path) -> list[Path]:
    """The modules that it imports, those that they import, and the data files beside them."""
    python = TransformerManager().transform_cell
    sources = [python(cell.source) for cell in cells(notebook, "code")]
    roots, public = (CHECKOUT, notebook.resolve().parent), _public_names()
    found: set[Path] = set()
    while sources:
        for name in _dotted_names(sources.pop()):
            for module in _modules(public.get(name, name), roots):
                if module not in found:
                    found.add(module)
                    sources.append(module.read_text(encoding="utf-8"))
    packages = {module.parent for module in found if module.name == "__init__.py"}
    return sorted(found | {file for package in packages for file in _data_files(package)})


@cache
def _dotted_names(source: str) -> set[str]:
    return set(_named_in(source))


def _named_in(source: str) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # Running the notebook reports it, with the line.
        return
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names):
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Attribute(ast.Name("facelib"), name):
                yield f"facelib.{name}"


def _public_names() -> dict[str, str]:
    """Where each name of `facelib` is defined, since the package imports it on first use."""
    stub = (CHECKOUT / "facelib" / "__init__.pyi").read_text(encoding="utf-8")
    return {f"facelib.{name.split('.')[-1]}": f"facelib.{name}" for name in _dotted_names(stub)}


def _modules(name: str, roots: tuple[Path, ...]) -> Iterator[Path]:
    for place in roots:
        for part in name.split("."):
            place /= part
            yield from filter(Path.is_file, [place.with_suffix(".py"), place / "__init__.py"])


def _data_files(package: Path) -> Iterator[Path]:
    for path in package.glob("[!._]*"):
        if path.is_file() and path.suffix != ".py":
            yield path
        elif path.is_dir() and not (path / "__init__.py").exists():
            yield from filter(Path.is_file, path.rglob("[!.]*"))
