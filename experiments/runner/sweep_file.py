"""Read a sweep's YAML file, and check it against its notebook before anything runs."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from experiments.parameters import resolve
from experiments.runner.notebooks import defaults_of, find_notebook
from facelib.errors import InputError
from facelib.files import read_text

_MOST_POINTS = 10_000


@dataclass(frozen=True)
class Sweep:
    notebook: Path
    grid: dict[str, list[Any]]
    fixed: dict[str, Any]

    def points(self) -> list[dict[str, Any]]:
        combinations = itertools.product(*self.grid.values())
        return [dict(zip(self.grid, values, strict=True)) for values in combinations]


class _Loader(yaml.BaseLoader):
    """Leaves every value but null as text, for the parameter's default to interpret."""

    def construct_scalar(self, node: Any) -> Any:
        is_null = not node.style and node.value.lower() in ("", "~", "null")
        return None if is_null else super().construct_scalar(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            keys = [key.value for key, _ in node.value]
            raise InputError(f"{max(keys, key=keys.count)!r} appears twice")
        return mapping


def read_sweep(path: Path) -> Sweep:
    text = read_text(path)
    try:
        return _check(yaml.load(text, _Loader))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from None


def _check(content: Any) -> Sweep:
    if not isinstance(content, dict) or not isinstance(content.get("notebook"), str):
        raise InputError("expected a line such as 'notebook: 05_refinement'")
    if unknown := sorted(content.keys() - {"notebook", "grid", "fixed"}, key=str):
        raise InputError(f"unknown key {unknown[0]!r}; the keys are notebook, grid and fixed")
    grid, fixed = content.get("grid"), content.get("fixed") or {}
    if not isinstance(grid, dict) or not grid:
        raise InputError("expected 'grid:' and below it indented lines such as 'alpha: [0.1, 1]'")
    if not isinstance(fixed, dict):
        raise InputError("expected indented lines such as 'seed: 1' below 'fixed:'")
    if both := sorted(grid.keys() & fixed.keys(), key=str):
        raise InputError(f"{both[0]!r} is both in grid and in fixed")
    if "profile" in grid:
        raise InputError("profile cannot be swept; put it below 'fixed:'")

    notebook = find_notebook(content["notebook"])
    defaults = defaults_of(notebook)

    def read(name: str, value: Any) -> Any:
        return resolve(defaults, {name: value})[name]

    for name, values in grid.items():
        grid[name] = [read(name, v) for v in (values if isinstance(values, list) else [values])]
        if not grid[name]:
            raise InputError(f"the grid has no value for {name}")
        if len(set(map(repr, grid[name]))) < len(grid[name]):
            raise InputError(f"{name} repeats a value in {grid[name]}; decimals take a point")
    if (count := math.prod(map(len, grid.values()))) > _MOST_POINTS:
        raise InputError(f"the grid has {count:,} points; the limit is {_MOST_POINTS:,}")
    return Sweep(notebook, grid, {name: read(name, value) for name, value in fixed.items()})
