"""The files of the checkout that a notebook's code can reach, found without running it."""

import ast
from contextlib import suppress
from functools import cache
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

CHECKOUT = Path(__file__).resolve().parents[2]


def imported_by(cells: list[str], folder: Path) -> list[Path]:
    """The modules that the cells import, those that they import, and their packages' data."""
    sources = list(map(TransformerManager().transform_cell, cells))
    # `facelib` imports each public name on first use, and its stub says from where.
    stub = (CHECKOUT / "facelib" / "__init__.pyi").read_text(encoding="utf-8")
    public = {f"facelib/{name.name}": "facelib" / name for name in _named_in(stub)}
    found: set[Path] = set()
    while sources:
        for name in _named_in(sources.pop()):
            name = public.get(name.as_posix(), name)
            places = [root / part for root in (CHECKOUT, folder) for part in (name, *name.parents)]
            files = {Path(f"{place}{end}") for place in places for end in (".py", "/__init__.py")}
            for module in filter(Path.is_file, files - found):
                found.add(module)
                sources.append(module.read_text(encoding="utf-8"))
    packages = [module.parent for module in found if module.name == "__init__.py"]
    beside = [path for package in packages for path in package.glob("[!._]*")]
    data = [path for path in beside if path.suffix != ".py" and not (path / "__init__.py").exists()]
    data += [file for path in data for file in path.rglob("[!.]*")]
    return sorted(found.union(filter(Path.is_file, data)))


@cache
def _named_in(source: str) -> set[Path]:
    names = []
    with suppress(SyntaxError):  # Running the notebook reports it, with the line.
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Import(aliases):
                    names += [alias.name for alias in aliases]
                case ast.ImportFrom(module, aliases):
                    names += [f"{module}.{alias.name}" for alias in aliases]
                case ast.Attribute(ast.Name("facelib"), name):
                    names.append(f"facelib.{name}")
    return {Path(*name.split(".")) for name in names}
