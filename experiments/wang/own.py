"""A researcher's own methods and embeddings, as the parameters `methods` and `data` name them."""

import importlib.util
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from experiments.gaussian import gaussian_faces
from experiments.wang.database import Database
from experiments.wang.protocol import compare
from facelib.errors import InputError

_ARRAYS = ("X", "given", "queries", "answers")


@dataclass(frozen=True, eq=False)
class Own:
    methods: dict[str, Callable[..., Any]]
    """By the names that tables and figures show, such as "my_method (my.py)"."""
    database: Database | None
    title: str


def read(methods: Sequence[str], data: str) -> Own:
    """Load and check both parameters. It is quick, so call it before any long work."""
    functions = dict(map(_function, methods))
    if len(functions) < len(methods):
        raise InputError("methods holds one function twice, or two with the same file and name")
    if data:
        # The notebooks run these methods first, so their results are checked at once.
        return Own(functions, _database(Path(data).expanduser()), Path(data).name)
    for name, function in functions.items():
        _try_out(name, function)
    return Own(functions, None, "")


def _function(address: str) -> tuple[str, Callable[..., Any]]:
    file, _, name = address.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"methods takes FILE.py:FUNCTION, such as my.py:mend, not {address!r}")
    path = Path(file).expanduser().absolute()
    spec = importlib.util.spec_from_file_location(f"own_method_{path.stem}", path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError(f"methods: there is no file {path}")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # Like a script, it may import the files beside it.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    function = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"methods: {path.name} has no function {name!r}")
    return f"{name} ({path.name})", function


def _try_out(name: str, function: Callable[..., Any]) -> None:
    """Check what a function returns for a small simulated crawl."""
    faces = gaussian_faces(12, 50, dimensions=256, scale=0.3)
    X = faces.X / np.linalg.norm(faces.X, axis=1, keepdims=True)
    database = Database.of(X[20:], faces.given[20:], X[:20], faces.truth[:20])
    try:
        compare(database, [5], {name: function}, repeats=2)
    except InputError:
        raise
    except (ValueError, IndexError):
        return  # It may need more faces or features than these. The real crawl will tell.


def _database(path: Path) -> Database:
    """The archive's crawl, without the queries that are rows of X."""
    if not path.is_file():
        raise InputError(f"data: there is no file {path.absolute()}")
    try:
        with np.load(path) as archive:
            arrays = {key: archive[key] for key in (*_ARRAYS, "truth") if key in archive}
    except (ValueError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(
            f"data: {path.name} is not an archive of plain arrays. Write it with numpy.savez, "
            "and give names as numbers or as `np.array(names, str)`: objects are not read"
        ) from error
    if missing := [key for key in _ARRAYS if key not in arrays]:
        raise InputError(f"data: {path.name} has no array {missing[0]!r}; it needs {_ARRAYS}")
    try:
        database = Database.of(**arrays)
    except InputError as error:
        raise InputError(f"data: in {path.name}, {error}") from None
    filed = {row.tobytes() for row in database.X.astype(np.float32)}
    fresh = np.array([row.tobytes() not in filed for row in database.queries.astype(np.float32)])
    if fresh.sum() < 2:
        raise InputError(f"data: in {path.name}, the queries are rows of X; hold them out of it")
    return database.asking(fresh)
