"""Find the notebooks, and read them without running them."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import Any

import papermill

from experiments.scraps import read_notebook
from facelib.errors import InputError

FOLDER = Path("notebooks")


def every_notebook() -> list[Path]:
    return sorted(FOLDER.glob("[!.]*.ipynb"))


def find_notebook(word: str) -> Path:
    """The notebook with this number, name or path."""
    paths = every_notebook()
    for path in paths:
        number, _, name = path.stem.partition("_")
        if word in (number, number.lstrip("0") or "0", name, path.stem, path.name):
            return path
    with suppress(OSError):  # Such as a name too long for a file.
        if word.endswith(".ipynb") and Path(word).is_file():
            return Path(word)
    raise InputError(f"no notebook {word!r}; there are: {', '.join(p.stem for p in paths)}")


def cells(path: Path, kind: str) -> list[Any]:
    """The notebook's "code" or "markdown" cells."""
    return [cell for cell in read_notebook(path).cells if cell.cell_type == kind]


def tagged(path: Path, tag: str) -> list[Any]:
    return [cell for cell in cells(path, "code") if tag in cell.metadata.get("tags", [])]


def title_of(path: Path) -> str:
    lines = (line for cell in cells(path, "markdown") for line in cell.source.splitlines())
    return next((line[2:] for line in lines if line.startswith("# ")), path.stem)


def defaults_of(path: Path) -> dict[str, Any]:
    """The literals that the parameters cell assigns."""
    defaults: dict[str, Any] = {}
    if not tagged(path, "parameters"):
        return defaults
    for name, about in papermill.inspect_notebook(literal(path)).items():
        with suppress(ValueError, SyntaxError):
            defaults[name] = ast.literal_eval(about["default"])
    return defaults


def literal(path: Path) -> str:
    """A path for papermill, which fills parameters into braces."""
    return str(path).replace("{", "{{").replace("}", "}}")


def with_profile(path: Path, profile: str) -> dict[str, Any]:
    """The parameter that sets the profile, unless the notebook has none or has this one.

    A published notebook so has no injected cell, which would undo a reader's edit.
    """
    return {} if defaults_of(path).get("profile", profile) == profile else {"profile": profile}
