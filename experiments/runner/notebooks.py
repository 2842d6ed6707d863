"""Find the notebooks, and read them without running them."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import Any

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
    source = "".join(cell.source for cell in tagged(path, "parameters")[:1])
    defaults = {}
    with suppress(SyntaxError):  # Running the notebook reports it, with the line.
        for statement in ast.parse(source).body:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    with suppress(ValueError):
                        defaults[name] = ast.literal_eval(value or "")
    return defaults


def with_profile(path: Path, profile: str) -> dict[str, Any]:
    """The parameter that sets the profile, if the notebook has one."""
    return {"profile": profile} if "profile" in defaults_of(path) else {}
