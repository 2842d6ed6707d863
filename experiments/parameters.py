"""Read a notebook parameter as its default says it is meant.

papermill passes "[5,10]", "false" and "1e-3" as text, and accepts any name.
"""

import difflib
import math
from collections.abc import Mapping
from typing import Any

from facelib.errors import InputError

PROFILES = ("full", "sample")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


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
