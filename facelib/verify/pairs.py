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
from facelib.cells import TRUTH
from facelib.errors import InputError
from facelib.faces.crawl import locate

MOST_PHOTOS = 200_000  # The paper's verifier holds 12 kB for each.
_ENDS = ["first", "second"]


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


def read_pairs(source: files.Table, *, labelled: bool) -> Pairs:
    """Paths in a CSV file count from its folder. Without folds, each person is one."""
    table, where = files.read_table(source, [*_ENDS, "same"] if labelled else _ENDS, "pairs")
    cells = table[_ENDS].to_numpy(object).ravel()
    if len(empty := np.flatnonzero(cells == "")):
        row, end = table.index[empty[0] // 2], _ENDS[empty[0] % 2]
        raise InputError(f"{where} {row}: {end} is empty; write the path of a photo")
    codes, names = pd.factorize(cells)
    if len(names) > MOST_PHOTOS:
        raise InputError(f"`pairs` has {len(names):,} photos; give {MOST_PHOTOS:,} at most")
    folder = Path() if isinstance(source, pd.DataFrame) else Path(source).expanduser().parent
    photos = [locate(folder, os.path.expanduser(name)) for name in names]  # noqa: PTH111 (Path's raises on "~nobody")
    rows = codes.reshape(-1, 2)
    if not labelled:
        return Pairs(photos, rows, np.empty(0, bool), np.empty(0, int))
    same = _read_same(table["same"], where)
    if "fold" in table and table["fold"].nunique() > 1:
        if (blank := table["fold"] == "").any():
            raise InputError(f"{where} {blank.idxmax()}: fold is empty; fill in every row or none")
        numbers = pd.to_numeric(table["fold"], errors="coerce")
        folds = (table["fold"] if numbers.isna().any() else numbers).to_numpy()
    else:
        links = sparse.coo_array((same[same], tuple(rows[same].T)), shape=(len(photos),) * 2)
        folds = connected_components(links, directed=False)[1][rows[:, 0]]
    return Pairs(photos, rows, same, pd.factorize(folds, sort=True, use_na_sentinel=False)[0])


def _read_same(column: pd.Series, where: str) -> np.ndarray:
    same = column.str.strip().str.lower().map(TRUTH)
    if same.isna().any():
        place = same.isna().argmax()
        cell, row = column.iloc[place], column.index[place]
        raise InputError(f"{where} {row}: same is {cell!r}; write True or False (or 1 or 0)")
    return same.to_numpy(bool)
