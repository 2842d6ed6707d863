"""Pairs of faces in folds: LFW's View 2, a small stand-in from ORL, and the Wikipedia pages."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from experiments.datasets import PhotoSet, lfw, lfw_pairs, orl
from facelib.faces.photo import read_photo

# LFW's photos are Viola-Jones boxes enlarged 2.2 times, so that detector's box is known.
LFW_BOX = (68, 68, 114, 114)
# ORL's photos are all framed alike.
ORL_BOX = (2, 20, 88, 88)


@dataclass(frozen=True, eq=False)
class Benchmark:
    """One face a photo. `pairs` has `first` and `second` (rows of `photos`), `same` and `fold`.

    `outside` marks the faces of people who are in no pair. No person is in two folds.
    """

    photos: PhotoSet
    boxes: np.ndarray
    pairs: pd.DataFrame
    outside: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return self.pairs[["first", "second"]].to_numpy()


def read_grey(path: Path) -> np.ndarray:
    return cv2.cvtColor(read_photo(path), cv2.COLOR_RGB2GRAY)


def outside_view_2() -> np.ndarray:
    """Which of LFW's photos show people who are in none of View 2's pairs."""
    names = lfw().names
    return ~np.isin(names, names[lfw_pairs()[["first", "second"]].to_numpy()])


@cache
def lfw_benchmark() -> Benchmark:
    return _needed(lfw(), LFW_BOX, lfw_pairs(), outside_view_2())


@cache
def orl_benchmark() -> Benchmark:
    """Three folds of four people, with as many mismatched pairs as matched, and six outsiders."""
    photos = orl()
    person = np.unique(photos.names, return_inverse=True)[1]
    folds = []
    for fold in range(3):
        pairs = pd.DataFrame(
            combinations(np.flatnonzero(person // 4 == fold), 2), columns=["first", "second"]
        )
        pairs["same"] = person[pairs["first"]] == person[pairs["second"]]
        folds.append(pairs.groupby("same").sample(60, random_state=0).assign(fold=fold))
    return _needed(photos, ORL_BOX, pd.concat(folds, ignore_index=True), person >= 34)


def view_1() -> pd.DataFrame:
    """LFW's pairs for choosing settings. View 2, `lfw_pairs()`, is for the test."""
    files = ("pairsDevTrain.txt", "pairsDevTest.txt")
    return pd.concat(map(lfw_pairs, files), ignore_index=True)


def shared(pairs: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Which of `pairs` are among `others`, with their two photos in either order."""
    these, those = (map(frozenset, t[["first", "second"]].to_numpy()) for t in (pairs, others))
    known = set(those)
    return np.array([pair in known for pair in these])


def _needed(
    photos: PhotoSet, box: tuple[int, ...], pairs: pd.DataFrame, outside: np.ndarray
) -> Benchmark:
    rows = np.union1d(pairs[["first", "second"]], np.flatnonzero(outside))
    pairs = pairs.assign(**{end: rows.searchsorted(pairs[end]) for end in ("first", "second")})
    return Benchmark(photos.take(rows), np.tile(box, (len(rows), 1)), pairs, outside[rows])
