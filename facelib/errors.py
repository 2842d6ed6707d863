"""The two failures that a user can mend. Commands show either as a message, without a traceback."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """An argument or a file is not what it should be; the message names it and the cause."""


class Unavailable(RuntimeError):
    """A data set, a model, a server or an optional package cannot be had."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise Unavailable(
            f"{module} is not installed. In a facelib checkout, run: pip install '.[{extra}]'"
        ) from error
