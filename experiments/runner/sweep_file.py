"""Read a sweep's YAML file, and check it against its notebook before anything runs."""

import math
from pathlib import Path
from typing import Any

import yaml

from experiments.parameters import resolve
from experiments.runner.notebooks import defaults_of, find_notebook
from facelib.errors import InputError
from facelib.files import read_text

_MOST_POINTS = 10_000


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, for the parameter's default to interpret."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            keys = [key.value for key, _ in node.value]
            raise InputError(f"{max(keys, key=keys.count)!r} appears twice")
        return mapping


def read_sweep(path: Path) -> tuple[Path, dict[str, list[Any]], dict[str, Any]]:
    """The notebook, the values of each swept parameter, and the fixed ones."""
    text = read_text(path)
    try:
        match yaml.load(text, _Loader):
            case {"notebook": str(name), "grid": dict(grid), **rest} if grid:
                fixed = rest.pop("fixed", None) or {}
                if not rest and isinstance(fixed, dict):
                    return _checked(find_notebook(name), grid, fixed)
        raise InputError("expected 'notebook:', 'grid:' and perhaps 'fixed:', as in sweeps/")
    except (
        InputError,
        OSError,
        yaml.YAMLError,
        RecursionError,
        ValueError,
        OverflowError,
    ) as error:
        raise InputError(f"{path}: {error}") from None


def _checked(notebook: Path, grid: dict, fixed: dict) -> tuple[Path, dict, dict]:
    defaults = defaults_of(notebook)
    for name, values in grid.items():
        if name in fixed or name == "profile":
            raise InputError(f"{name} cannot be both swept and fixed")
        values = values if isinstance(values, list) else [values]
        grid[name] = [resolve(defaults, {name: value})[name] for value in values]
        if not values or len(set(map(repr, grid[name]))) < len(values):
            raise InputError(f"{name} needs distinct values, not {values}; decimals take a point")
    if (count := math.prod(map(len, grid.values()))) > _MOST_POINTS:
        raise InputError(f"the grid has {count:,} points; the limit is {_MOST_POINTS:,}")
    return notebook, grid, {name: resolve(defaults, fixed)[name] for name in fixed}
