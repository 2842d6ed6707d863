"""A researcher's own methods and embeddings, as the parameters `methods` and `data` name them."""

import importlib.util
import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, is_zipfile

import numpy as np

from experiments.gaussian import gaussian_faces
from experiments.wang.database import Database
from experiments.wang.protocol import compare
from facelib.errors import InputError
from facelib.refine.solve import check_size
from facelib.search.features import unit_rows

_ARRAYS = ("X", "given", "queries", "answers")
_FEWEST_FACES = 20
# Names and dimensions of simulated crawls: a quick one, and then the sizes of our real ones.
_TRY_OUTS = ((12, 200), (62, 200), (62, 128), (62, 2048))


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
        sys.path.insert(0, str(path.parent))  # Like a script, it may import the files beside it.
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    function = getattr(module, name, None)
    if not callable(function):
        raise InputError(f"methods: {path.name} has no function {name!r}")
    return f"{name} ({path.name})", function


def _try_out(name: str, function: Callable[..., Any]) -> None:
    """Check what a function returns. It may need many faces, or one kind of features."""
    failures = []
    for names, dimensions in _TRY_OUTS:
        faces = gaussian_faces(names, 50, dimensions=dimensions, scale=0.3)
        X = unit_rows(faces.X)
        database = Database.of(X[20:], faces.given[20:], X[:20], faces.truth[:20])
        try:
            compare(database, [5], {name: function}, repeats=2)
            return
        except InputError:
            raise
        except (ValueError, IndexError) as error:
            failures.append(error)
    raise InputError(f"methods: {name} fails on simulated faces: {failures[0]!r}") from failures[0]


def _database(path: Path) -> Database:
    """The archive's crawl, without the queries that are rows of X."""
    if not path.is_file():
        raise InputError(f"data: there is no file {path.absolute()}")
    try:
        database = Database.of(**_arrays(path))
        check_size("cda", (len(database.X), len(database.names)))
        if len(database.X) < max(_FEWEST_FACES, 2 * len(database.names)):
            raise InputError(
                f"{len(database.X)} faces of {len(database.names)} names are too few; the methods "
                f"need {_FEWEST_FACES} faces, and two for each name on average"
            )
        filed = {row.tobytes() for row in database.X.astype(np.float32)}
        fresh = np.array([row.tobytes() not in filed for row in database.queries.astype("f4")])
        if not fresh.any():
            raise InputError("the queries are rows of X; hold them out of it")
        if len(np.unique(database.answers[fresh])) < 2:
            raise InputError("the queries that are not rows of X must show two people or more")
    except InputError as error:
        raise InputError(f"data: in {path.name}, {error}") from None
    return database.asking(fresh)


def _arrays(path: Path) -> dict[str, np.ndarray]:
    """Objects are not read, since unpickling them could run any code."""
    if not is_zipfile(path):
        raise InputError("there is no whole archive; write it with numpy.savez")
    arrays = {}
    with np.load(path) as archive:
        if missing := [key for key in _ARRAYS if key not in archive]:
            raise InputError(
                f"there is no array {missing[0]!r}; it needs {', '.join(_ARRAYS)}, and has "
                f"{', '.join(archive) or 'none'}"
            )
        for key in (key for key in (*_ARRAYS, "truth") if key in archive):
            try:
                arrays[key] = archive[key]
            except (ValueError, BadZipFile, zlib.error) as error:
                raise InputError(
                    f"{key} cannot be read ({error}). Save plain arrays: names as "
                    "`np.array(names, str)`, and embeddings as `np.stack(rows)`"
                ) from error
    return arrays
