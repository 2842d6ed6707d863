"""A notebook's parameters, each read as its default says it is meant.

papermill passes "[5,10]", "false" and "1e-3" as text, and accepts any name.
"""

import difflib
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from IPython import get_ipython

from facelib.errors import InputError

PROFILES = ("full", "sample")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_ASSIGNED = re.compile(r"(?m)^([^\W_]\w*) *[:=]")


class Parameters:
    """The names that the running cell has assigned. Each is kept usable in the namespace."""

    _latest: "Parameters"

    def __init__(self, namespace: dict[str, Any], lists: Collection[str] = ()) -> None:
        self._namespace, self._shell = namespace, get_ipython()
        # IPython's `In` ends with the running cell. A notebook exported as a script has none.
        names = _ASSIGNED.findall(namespace["In"][-1]) if "In" in namespace else list(namespace)
        typed = {
            name: _plain(namespace[name], name in lists)
            for name in names
            if name in namespace and not name.startswith("_")
        }
        self._defaults = {name: value for name, value in typed.items() if _is_parameter(value)}
        self._given: dict[str, Any] = {}
        self._take([])
        if self._shell:
            Parameters._latest = self
            self._shell.events.register("post_run_cell", Parameters._after_cell)

    @staticmethod
    def _after_cell(result: Any) -> None:
        """papermill's cell takes effect when it runs, just as the parameters cell does."""
        cell = result.info.raw_cell if result and result.success else ""
        if cell.startswith("# Parameters\n") and "Notebook(" not in cell:
            Parameters._latest._given = {}
            Parameters._latest._take(_ASSIGNED.findall(cell))

    def check(self, choices: Mapping[str, Collection[Any]]) -> dict[str, Any]:
        """The values, with what has been assigned since. `choices` limits some of them."""
        # In a script, any new name may be a misspelt parameter. In Jupyter it may be anything.
        names = self._defaults if self._shell else self._namespace
        values = self._take(
            name
            for name in names
            if self._namespace[name] is not self._values.get(name, self._namespace)
            and (name in self._defaults or name not in self._known)
            and _is_parameter(_plain(self._namespace[name]))
        )
        for name, allowed in choices.items():
            for value in values[name] if isinstance(values[name], list) else [values[name]]:
                if value not in allowed:
                    raise InputError(f"parameter {name} is {value!r}: choose from {allowed}")
        return values

    def _take(self, names: Iterable[str]) -> dict[str, Any]:
        # papermill adds two names in capitals when it is asked to inject its paths.
        self._given |= {
            name: _plain(self._namespace[name])
            for name in names
            if not name.startswith(("_", "PAPERMILL_"))
        }
        self._values, self._known = resolve(self._defaults, self._given), set(self._namespace)
        self._namespace.update(self._values)
        return self._values


def _plain(value: Any, is_list: bool = False) -> Any:
    """A typed value in the types of JSON: a tuple, a range or an array is a list."""
    if isinstance(value, dict):
        return {key: _plain(item, is_list) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if is_list and isinstance(value, str):
        with suppress(ValueError):
            return _read_like([None], value)  # Numbers, if that is what it holds.
        return _read_like([], value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return [value] if is_list else value


def _is_parameter(value: Any) -> bool:
    if isinstance(value, dict):
        return set(value) == set(PROFILES) and all(map(_is_parameter, value.values()))
    if isinstance(value, list):
        return all(map(_is_parameter, value))
    return value is None or isinstance(value, int | float | str)


def resolve(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's value: the given one, checked, or else the default for the profile.

    A default `{"full": 10, "sample": 2}` depends on the profile; `None` stands for an optional
    number.
    """
    for name in given:
        if name not in defaults:
            close = difflib.get_close_matches(str(name), defaults, n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(
                f"unknown parameter {name!r}.{hint} The parameters are: {', '.join(defaults)}"
            )
    profile = given.get("profile", defaults.get("profile", "full"))
    if profile not in PROFILES:
        raise InputError(f"profile must be 'full' or 'sample', not {profile!r}")

    values = {}
    for name, default in defaults.items():
        example = default["full"] if isinstance(default, dict) else default
        if name not in given:
            values[name] = default[profile] if isinstance(default, dict) else default
            continue
        try:
            values[name] = _read_like(example, given[name])
        except (ValueError, OverflowError) as error:
            raise InputError(f"parameter {name} is {given[name]!r}: {error}") from None
    return values


def _read_like(example: Any, value: Any) -> Any:
    if isinstance(example, list):
        if isinstance(value, str):
            value = [part.strip(" '\"") for part in value.strip(" []()").split(",") if part.strip()]
        items = value if isinstance(value, list | tuple) else [value]
        if example and not items:
            raise ValueError("expected at least one value")
        return [_read_like(example[0] if example else "", item) for item in items]
    if isinstance(value, list | tuple | dict | set):
        raise ValueError("expected a single value")
    if isinstance(example, str):
        return "" if value is None else str(value)

    text = str(value).strip().lower()
    if isinstance(example, bool):
        if text not in _TRUTH:
            raise ValueError("expected true or false")
        return _TRUTH[text]
    if example is None and text in ("", "none", "null"):
        return None
    try:
        number = float(text)
    except ValueError:
        raise ValueError("expected a number, such as 5, 0.2 or 1e-3") from None
    if not math.isfinite(number):
        raise ValueError("expected a finite number")
    if isinstance(example, int) and not number.is_integer():
        raise ValueError("expected a whole number")
    return int(number) if number.is_integer() and not isinstance(example, float) else number
