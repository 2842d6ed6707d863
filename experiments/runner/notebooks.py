"""Find the notebooks, and read them without running them."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import Any

import papermill

from experiments.scraps import read_notebook
from facelib.errors import InputError


def every_notebook() -> list[Path]:
    return sorted(Path("notebooks").glob("[!.]*.ipynb"))


def find_notebook(word: str) -> Path:
    """The notebook with this number, name or path."""
    paths = every_notebook()
    for path in paths:
        number, _, name = path.stem.partition("_")
        if word in (number, number.removeprefix("0"), name, path.stem, path.name):
            return path
    if word.endswith(".ipynb") and Path(word).is_file():
        return Path(word)
    raise InputError(f"no notebook {word!r}; there are: {', '.join(p.stem for p in paths)}")


def tagged(path: Path, tag: str) -> list[Any]:
    return [cell for cell in read_notebook(path).cells if tag in cell.metadata.get("tags", [])]


def title_of(path: Path) -> str:
    first_line = read_notebook(path).cells[0].source.partition("\n")[0]
    return first_line[2:] if first_line.startswith("# ") else path.stem


def defaults_of(path: Path) -> dict[str, Any]:
    """The literals that the parameters cell assigns."""
    defaults: dict[str, Any] = {}
    found = papermill.inspect_notebook(literal(path)) if tagged(path, "parameters") else {}
    for name, about in found.items():
        with suppress(ValueError, SyntaxError):
            defaults[name] = ast.literal_eval(about["default"])
    return defaults


def literal(path: Path) -> str:
    """A path for papermill, which fills parameters into braces."""
    return str(path).replace("{", "{{").replace("}", "}}")


def with_profile(path: Path, profile: str) -> dict[str, Any]:
    """Nothing is passed for the default, so no injected cell undoes a reader's edit later."""
    return {} if defaults_of(path).get("profile", profile) == profile else {"profile": profile}
