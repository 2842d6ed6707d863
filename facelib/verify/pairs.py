"""A user's table of pairs, as a list of photos and arrays that index it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from facelib import files
from facelib.errors import InputError

MOST_PHOTOS = 200_000  # The paper's verifier holds 12 kB for each.
_ENDS = ["first", "second"]
_SAME = {
    **dict.fromkeys(["1", "1.0", "true", "yes"], True),
    **dict.fromkeys(["0", "0.0", "false", "no"], False),
}


@dataclass(frozen=True, eq=False)
class Pairs:
    photos: list[Path]
    rows: np.ndarray
    """(n, 2) places in ``photos``."""
    same: np.ndarray
    folds: np.ndarray
    """(n,) numbers from 0. Like ``same``, it is empty for pairs that are only to be judged."""

    def take(self, which: np.ndarray) -> Self:
        return type(self)(self.photos, self.rows[which], self.same[which], self.folds[which])


def read_pairs(source: pd.DataFrame | files.PathLike, *, labelled: bool) -> Pairs:
    """Paths in a CSV file count from its folder. Without folds, each person is one."""
    columns, folder = [*_ENDS, "same"] if labelled else _ENDS, Path()
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        table, folder = files.read_csv(path, required=columns), path.parent
    elif isinstance(source, pd.DataFrame):
        table = source
    else:
        raise InputError(f"`pairs` must be a table with the columns {', '.join(columns)}")
    if absent := [column for column in columns if column not in table]:
        raise InputError(f"`pairs` has no column named {absent[0]}")
    cells = table[_ENDS].to_numpy(object).ravel()
    for place, cell in enumerate(cells):
        if not (isinstance(cell, str | os.PathLike) and cell):
            row, end = table.index[place // 2], _ENDS[place % 2]
            raise InputError(f"`pairs`, row {row}: {end} is {cell!r}; write the path of a photo")
    codes, names = pd.factorize(np.array([os.fspath(cell) for cell in cells], object))
    if len(names) > MOST_PHOTOS:
        raise InputError(f"`pairs` has {len(names):,} photos; give {MOST_PHOTOS:,} at most")
    photos, rows = [folder / Path(name).expanduser() for name in names], codes.reshape(-1, 2)
    if not labelled:
        return Pairs(photos, rows, np.empty(0, bool), np.empty(0, int))
    same = _read_same(table["same"])
    if "fold" in table and table["fold"].nunique() > 1:
        folds = table["fold"].to_numpy()
    else:
        links = sparse.coo_array((same[same], tuple(rows[same].T)), shape=(len(photos),) * 2)
        folds = connected_components(links, directed=False)[1][rows[:, 0]]
    return Pairs(photos, rows, same, pd.factorize(folds, sort=True, use_na_sentinel=False)[0])


def _read_same(column: pd.Series) -> np.ndarray:
    same = column.astype(str).str.strip().str.lower().map(_SAME)
    if same.isna().any():
        place = same.isna().argmax()
        cell, row = column.iloc[place], column.index[place]
        raise InputError(f"`pairs`, row {row}: same is {cell!r}; write True or False (or 1 or 0)")
    return same.to_numpy(bool)
