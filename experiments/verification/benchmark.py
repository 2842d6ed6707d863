"""Pairs of photos in folds: LFW's View 2, and a small stand-in from ORL."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.datasets import PhotoSet, lfw, lfw_pairs, orl

# ORL's photos are all framed alike.
ORL_BOX = (2, 20, 88, 88)


@dataclass(frozen=True, eq=False)
class Benchmark:
    """`pairs` is a table for `Verifier`, with the two people's names. No person is in two folds."""

    title: str
    pairs: pd.DataFrame
    outsiders: list[Path]
    """Photos of people who are in no pair."""


def outside_view_2() -> np.ndarray:
    """Which of LFW's photos show people who are in none of View 2's pairs."""
    names = lfw().names
    return ~np.isin(names, names[lfw_pairs()[["first", "second"]].to_numpy()])


@cache
def lfw_benchmark() -> Benchmark:
    photos = lfw()
    outsiders = list(photos.take(outside_view_2()).paths)
    return Benchmark(photos.title, with_paths(lfw_pairs(), photos), outsiders)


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
    pairs = with_paths(pd.concat(folds, ignore_index=True), photos)
    return Benchmark(photos.title, pairs, list(photos.take(person >= 34).paths))


def with_paths(pairs: pd.DataFrame, photos: PhotoSet) -> pd.DataFrame:
    """Pairs of rows of `photos`, as pairs of paths with `first_name` and `second_name`."""
    paths, pairs = np.array(photos.paths, object), pairs.copy()
    for end in ("first", "second"):
        pairs[f"{end}_name"], pairs[end] = photos.names[pairs[end]], paths[pairs[end]]
    return pairs


def view_1() -> pd.DataFrame:
    """LFW's pairs for choosing settings. View 2, `lfw_pairs()`, is for the test."""
    files = ("pairsDevTrain.txt", "pairsDevTest.txt")
    return pd.concat(map(lfw_pairs, files), ignore_index=True)


def shared(pairs: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Which of `pairs` are among `others`, with their two photos in either order."""
    these, those = (map(frozenset, t[["first", "second"]].to_numpy()) for t in (pairs, others))
    known = set(those)
    return np.array([pair in known for pair in these])
