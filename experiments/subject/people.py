"""The faces behind the simulated pages and the cosine histograms. The two share no person."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

import cv2
import numpy as np
import pandas as pd

from experiments.datasets import PhotoSet
from experiments.face_sets import FaceSet, central_faces
from experiments.verification.training import PAPER_LBP, SHIPPED_LBP, seen_people
from facelib.biography.network import Histograms
from facelib.errors import Unavailable
from facelib.faces.record import Faces, Pipeline
from facelib.faces.sface import SFace
from facelib.faces.viola_jones import ViolaJones
from facelib.verify.learnt_lbp import LearntLbp

_LBP = PAPER_LBP | SHIPPED_LBP
FEATURES = (*_LBP, "sface")
PAIRS = 3000
_MOST_PHOTOS, _STRANGERS = 8, 1000


def pipeline(features: str) -> Pipeline:
    return SFace() if features == "sface" else _LBP[features]


@lru_cache(maxsize=2)
def split_people(photos: PhotoSet) -> tuple[PhotoSet, PhotoSet]:
    """Photos for pairs, and for pages, of people whom the shipped LBP metrics never saw.

    Every third person with several photos gives pairs.
    """
    names = pd.Series(photos.names)
    unseen = ~names.isin(seen_people() if photos.title == "LFW" else [])
    names = names[unseen & (names.groupby(names).cumcount() < _MOST_PHOTOS)]
    several = names[names.duplicated(keep=False)]
    for_pairs = several.index[several.isin(several.unique()[::3])]
    for_pages = several.index.difference(for_pairs).union(
        names.drop(several.index).index[:_STRANGERS]
    )
    return photos.take(for_pairs.to_numpy()), photos.take(for_pages.to_numpy())


@lru_cache(maxsize=16)
def described(photos: PhotoSet, features: str) -> FaceSet:
    if features == "sface":
        return central_faces(photos, SFace())
    found, k = central_faces(photos, _EveryLbp(), ViolaJones()), list(_LBP).index(features)
    return replace(found, faces=[replace(f, X=f.X[:, k]) for f in found.faces])


class _EveryLbp:
    """All the LBP pipelines in one pass, since aligning a face is most of their work."""

    @property
    def key(self) -> str:
        return ", ".join(each.key for each in _LBP.values())

    def detect(self, image: np.ndarray) -> Faces:
        return ViolaJones().detect(image)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        """(k, pipelines, 200)."""
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        cuts = {aligned: LearntLbp(aligned).cut(grey, faces.boxes) for aligned in (False, True)}
        return np.stack([each.project(*cuts[each.aligned]) for each in _LBP.values()], axis=1)


def common_faces(sets: Mapping[str, FaceSet]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The names, and each kind of features, of the faces that every detector found."""
    if not sets:
        raise Unavailable("none of the chosen features can be computed")
    first, *others = sets.values()
    kept = np.all([np.isin(first.rows, faces.rows) for faces in [first, *others]], axis=0)
    X = {name: faces.X[np.isin(faces.rows, first.rows[kept])] for name, faces in sets.items()}
    return first.names[kept], X


def pair_histograms(faces: FaceSet, seed: int = 0) -> Histograms:
    """From 3,000 pairs of one person and 3,000 of two, or as many as there are."""
    rng, X = np.random.default_rng(seed), faces.X
    rows_of = pd.Series(faces.names).groupby(faces.names).indices
    same = rng.permutation([pair for rows in rows_of.values() for pair in combinations(rows, 2)])
    drawn = rng.integers(len(X), size=(2 * PAIRS, 2))
    different = drawn[faces.names[drawn[:, 0]] != faces.names[drawn[:, 1]]]
    return Histograms.of(
        *(X[pairs[:PAIRS]].prod(axis=1).sum(axis=1) for pairs in (same, different))
    )
