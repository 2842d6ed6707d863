"""Which files of the package a notebook depends on, read from its import statements."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import facelib
from experiments.runner.notebooks import cells

PACKAGE = Path(facelib.__file__).parent


def dependencies(notebook: Path, package: Path = PACKAGE) -> list[Path]:
    """The modules that the notebook imports, directly or not, and their data files."""
    files = [*package.rglob("[!.]*"), *package.with_name("experiments").rglob("[!.]*")]
    files = [path for path in files if path.is_file() and "__pycache__" not in path.parts]
    sources = {path: path.read_text(encoding="utf-8") for path in files if path.suffix == ".py"}
    modules = {_module_name(path, package): path for path in sources}
    # The package loads its public names lazily, so each counts only where it is used.
    lazy = {
        f"{package.name}.{name.rpartition('.')[2]}": name
        for name in _imports(sources[package / "__init__.py"], package.name)
    }

    found: set[Path] = set()
    pending = [name for cell in cells(notebook, "code") for name in _imports(cell.source, "")]
    while pending:
        name = pending.pop()
        name = name if name in modules else lazy.get(name, name)
        for module, path in modules.items():
            above = f"{name}.".startswith(f"{module}.")
            below = name.endswith(".") and module.startswith(name)
            if (above or below) and path not in found:
                found.add(path)
                if module != package.name:
                    pending += _imports(sources[path], _module_name(path.parent, package))

    data = [path for path in files if path not in sources]
    return sorted(found.union(path for path in data if found & _readers(path, sources)))


def _module_name(path: Path, package: Path) -> str:
    return ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


def _readers(data: Path, sources: dict[Path, str]) -> set[Path]:
    """The modules that name a data file or, if none does, those in the nearest folder."""
    if naming := {path for path, source in sources.items() if data.name in source}:
        return naming
    beside = ({path for path in sources if path.parent == folder} for folder in data.parents)
    return next(filter(None, beside))


@lru_cache(maxsize=1024)
def _imports(source: str, parent: str) -> tuple[str, ...]:
    try:
        return tuple(_dotted_names(ast.parse(re.sub(r"(?m)^[%!].*", "", source)), parent))
    except SyntaxError:
        return ()  # Running the notebook reports it.


def _dotted_names(tree: ast.AST, parent: str) -> Iterator[str]:
    """Every name that may be a module. One that ends in a dot stands for a whole subpackage."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                base = [parent.rsplit(".", level - 1)[0]] if level else []
                yield from (".".join(filter(None, [*base, module, a.name])) for a in aliases)
            case ast.Attribute(ast.Name("facelib"), name):
                yield f"facelib.{name}"
            case ast.Constant(str(text)) if re.fullmatch(r"facelib\.[\w.]+", text):
                yield text  # Given to importlib, perhaps as the start of an f-string.
