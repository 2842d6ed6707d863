"""A notebook's parameters, each read as its default says it is meant.

papermill passes "[5,10]", "false" and "1e-3" as text, and accepts any name.
"""

import difflib
import math
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from facelib.errors import InputError

PROFILES = ("full", "sample")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def plain_values(namespace: Mapping[str, Any], lists: Collection[str] = ()) -> dict[str, Any]:
    """The numbers, texts and lists in a namespace, apart from private names and CONSTANTS."""
    values = {
        name: _plain(value, name in lists)
        for name, value in namespace.items()
        if name[0] != "_" and name != "In" and not (len(name) > 1 and name.isupper())
    }
    return {name: value for name, value in values.items() if _is_parameter(value)}


def check_choices(values: Mapping[str, Any], choices: Mapping[str, Collection[Any]]) -> None:
    for name, allowed in choices.items():
        for value in values[name] if isinstance(values[name], list) else [values[name]]:
            if value not in allowed:
                raise InputError(f"parameter {name} is {value!r}: choose from {allowed}")


def _plain(value: Any, is_list: bool = False) -> Any:
    """A typed value in the types of JSON: a tuple, a range or an array is a list."""
    if isinstance(value, dict) and set(value) == set(PROFILES):
        return {key: _plain(item, is_list) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic) and value.ndim < 2:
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
