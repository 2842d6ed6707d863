"""A notebook's parameters, each read as its default says it is meant.

papermill passes "[5,10]", "false" and "1e-3" as text, and accepts any name.
"""

import difflib
import json
import math
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from facelib.errors import InputError

PROFILES = ("full", "sample")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def plain_values(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The numbers, texts and lists in a namespace, apart from private names and CONSTANTS."""
    values = {}
    for name, value in namespace.items():
        hidden = name[0] == "_" or name == "In" or (len(name) > 1 and name.isupper())
        if not hidden and (not isinstance(value, dict) or set(value) == set(PROFILES)):
            with suppress(TypeError):
                values[name] = json.loads(json.dumps(value, default=_for_json))
    return values


def _for_json(value: Any) -> Any:
    if isinstance(value, range | np.ndarray | np.generic):
        return np.asarray(value).tolist()
    return os.fspath(value)


def as_list(value: Any) -> list[Any]:
    """One value serves for a list of one, and text may hold several between commas."""
    if isinstance(value, str):
        return [part.strip(" '\"") for part in value.strip(" []()").split(",") if part.strip()]
    return value if isinstance(value, list) else [value]


def resolve(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's value: the given one, checked, or else the default for the profile."""
    profile = given.get("profile", defaults.get("profile", "full"))
    if profile not in PROFILES:
        raise InputError(f"profile must be 'full' or 'sample', not {profile!r}")
    values = {name: _in_profile(default, profile) for name, default in defaults.items()}
    for name, value in given.items():
        if name not in defaults:
            close = difflib.get_close_matches(name, defaults, n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(f"unknown parameter {name!r}.{hint} There are: {', '.join(defaults)}")
        try:
            values[name] = _read_like(_in_profile(defaults[name], "full"), value)
        except (ValueError, OverflowError) as error:
            raise InputError(f"parameter {name} is {value!r}: {error}") from None
    return values


def _in_profile(default: Any, profile: str) -> Any:
    return default[profile] if isinstance(default, dict) else default


def _read_like(example: Any, value: Any) -> Any:
    """An `example` of None stands for an optional number."""
    text = str(value).strip().lower()
    nothing = value is None or text in ("", "null", "~")
    if isinstance(example, list):
        items = [] if nothing else as_list(value)
        if example and not items:
            raise ValueError("expected at least one value")
        return [_read_like(example[0] if example else "", item) for item in items]
    if isinstance(value, list | dict):
        raise ValueError("expected a single value")
    if isinstance(example, str):
        return "" if nothing else str(value)
    if isinstance(example, bool):
        if text not in _TRUTH:
            raise ValueError("expected true or false")
        return _TRUTH[text]
    if example is None and (nothing or text == "none"):
        return None
    if not math.isfinite(number := float(text)):
        raise ValueError("expected a finite number")
    if isinstance(example, int) and not number.is_integer():
        raise ValueError("expected a whole number")
    return int(number) if number.is_integer() and not isinstance(example, float) else number
