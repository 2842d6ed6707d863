"""The options of an export, and the values that each may take."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from facelib.errors import InputError

_WORDS = {"kind": ("crops", "aligned", "photos"), "split_by": ("name", "people")}
_NUMBERS = {
    "margin": (Real, 0, 10),
    "size": (Integral, 16, 2048),
    "min_size": (Real, -np.inf, np.inf),
    **dict.fromkeys(["min_confidence", "min_sharpness", "min_detector_score"], (Real, 0, 1)),
    "max_yaw": (Real, 0, 90),
    **dict.fromkeys(["min_per_name", "max_per_name"], (Integral, 1, np.inf)),
    "split": (Real, 0.001, 0.999),
    "pairs": (Integral, 2, 1_000_000),
    "seed": (Integral, 0, np.inf),
}


def export_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The options among a call's or a command's arguments, once they are checked."""
    options = {name: arguments[name] for name in (*_WORDS, *_NUMBERS)}
    for argument, words in _WORDS.items():
        if options[argument] not in words:
            raise InputError(
                f"`{argument}` must be one of {', '.join(words)}, not {options[argument]!r}"
            )
    for argument, (number, low, high) in _NUMBERS.items():
        value: Any = options[argument]
        if value is None and argument != "seed":
            continue
        if not isinstance(options[argument], number):
            whole = "whole " if number is Integral else ""
            raise InputError(f"`{argument}` must be a {whole}number, not {value!r}")
        if not low <= value <= high:
            span = f"at least {low}" if high == np.inf else f"from {low} to {high}"
            raise InputError(f"`{argument}` must be {span}, not {value}")
    kind = options["kind"]
    if options["margin"] is not None and kind != "crops":
        raise InputError(f'`margin` does not apply to `kind="{kind}"`')
    for argument in ("size", "pairs"):
        if options[argument] is not None and kind == "photos":
            raise InputError(f'`{argument}` does not apply to `kind="photos"`, which copies files')
    if options["split_by"] != "name" and not options["split"]:
        raise InputError("`split_by` needs `split`, the share for the test set")
    if (options["min_per_name"] or 0) > (options["max_per_name"] or np.inf):
        raise InputError("`min_per_name` is above `max_per_name`")
    return options | {"no_duplicates": bool(arguments["no_duplicates"])}
