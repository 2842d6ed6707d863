"""Drawn pairs against a list of all the possible ones."""

import warnings
from itertools import combinations

import numpy as np
import pytest

from facelib.errors import InputError
from facelib.pairs import draw_pairs


@pytest.mark.parametrize("seed", range(12))
def test_pairs_are_valid_different_and_as_many_as_the_poorest_fold_allows(seed):
    rng = np.random.default_rng(seed)
    person = rng.zipf(1.3, 150) % (3 + 4 * seed)
    picture, n = rng.integers(200, size=150), [40, 10**9][seed % 2]
    with warnings.catch_warnings(action="ignore"):
        pairs = draw_pairs(person, picture, n, seed)
    rows = pairs[["first", "second"]].to_numpy()
    assert len({frozenset(row) for row in rows}) == len(pairs) <= n
    assert ((person[rows[:, 0]] == person[rows[:, 1]]) == pairs["same"]).all()
    assert (picture[rows[:, 0]] != picture[rows[:, 1]]).all()
    (each,) = set(pairs.groupby(["fold", "same"]).size())
    folds = [set(person[rows[pairs["fold"] == fold]].ravel()) for fold in set(pairs["fold"])]
    assert not any(one & other for one, other in combinations(folds, 2))
    possible = [n // (2 * len(folds))]
    for people in folds:
        faces = {face for face in zip(person, picture, strict=True) if face[0] in people}
        same = [a[0] == b[0] for a, b in combinations(faces, 2) if a[1] != b[1]]
        possible += [sum(same), len(same) - sum(same)]
    assert each == min(possible)


def test_nobody_dominates():
    person = np.repeat(np.arange(40), [500] + [10] * 39)
    pairs = draw_pairs(person, np.arange(len(person)), 800, 0)
    assert set(np.bincount(person[pairs["first"][pairs["same"]]])) == {10}


def test_too_few_faces():
    with pytest.warns(UserWarning, match="only 8 of the 600 pairs"):
        draw_pairs(list("aaabb"), range(5), 600, 0)
    for people in ("aaa", "abc", ""):
        with pytest.raises(InputError, match="two people"):
            draw_pairs(list(people), range(len(people)), 600, 0)
