"""`Verifier`: do two photos show one person?"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from facelib.errors import InputError
from facelib.faces.crawl import Photos, list_photos
from facelib.files import PathLike, Table
from facelib.verify import photos
from facelib.verify.cosines import COSINES, Projections, fit_axes, pair_cosines, whiten
from facelib.verify.csml import Csml
from facelib.verify.descriptors import Recipe
from facelib.verify.pairs import Pairs, read_pairs
from facelib.verify.svm import POSE_PAIRS, PoseSvms, pose_pair
from facelib.verify.threshold import best_threshold

PAPER = "18 cosines"
_OWN_PHOTOS_FOR_PCA, _MOST_PHOTOS_FOR_PCA = 1500, 3000


@dataclass(frozen=True, eq=False)
class _Described:
    """Photos, with a matrix of rows for each descriptor, and the paper's verifier's poses."""

    places: dict[Path, int]
    descriptors: Sequence[np.ndarray]
    poses: np.ndarray


class Verifier(BaseEstimator):
    """Say whether two photos show one person, each by the face nearest its centre.

    Parameters
    ----------
    features : "sface", or the path of an ONNX file
        Two embeddings match if their cosine passes a learnt limit. `Verifier.paper` gives
        Hasan and Pal's verifier instead, and only that one uses the other parameters.
    components : int
        How many principal components each descriptor keeps, at most.
    recipe, learner
        How a face is cut out and described, and how its metric is learnt. None is the paper's.
    """

    def __init__(
        self,
        features: PathLike = "sface",
        *,
        components: int = 500,
        recipe: Recipe | None = None,
        learner: Csml | None = None,
    ) -> None:
        self.features = features
        self.components = components
        self.recipe = recipe
        self.learner = learner

    @classmethod
    def paper(cls, **options: Any) -> Self:
        """Hasan and Pal (2014): pose, keypoints, 18 cosines, and an SVM for each pair of poses."""
        return cls(**{"features": PAPER, **options})

    def fit(self, pairs: Table, unlabelled: Photos | None = None) -> Self:
        """Learn from a table with `first` and `second` (paths), `same`, and perhaps `fold`.

        The paper's verifier takes its principal components from the `unlabelled` photos, which
        should show other people. Without them, it sets a third of the pairs' photos aside.
        """
        table = _both_kinds(read_pairs(pairs, labelled=True))
        seen = self._fit_axes(table, unlabelled)
        self._known: _Described | None = None
        self._learn(self._describe(table.photos), table, seen)
        return self

    def decision_function(self, pairs: Table) -> np.ndarray:
        """A score for each row of a table with `first` and `second`. Above 0 means one person."""
        table = self.cosines(pairs)
        if self.features != PAPER:
            return table["cosine"].to_numpy() - self.threshold_
        kinds = table.pop("poses").cat.codes.to_numpy()
        return self.svms_.scores(table.to_numpy(), kinds)

    def predict(self, pairs: Table) -> np.ndarray:
        """True for each pair that shows one person."""
        return self.decision_function(pairs) > 0

    def score(self, pairs: Table) -> float:
        """The share of pairs for which `predict` agrees with the column `same`."""
        return float(np.mean(self.predict(pairs) == read_pairs(pairs, labelled=True).same))

    def cosines(self, pairs: Table) -> pd.DataFrame:
        """What each score is made from: one `cosine`, or the paper's 18 and the pair's `poses`."""
        check_is_fitted(self)
        table = read_pairs(pairs, labelled=False)
        columns = ["cosine"] if self.features != PAPER else [*map(", ".join, COSINES), "poses"]
        if not table.photos:
            return pd.DataFrame(np.empty((0, len(columns))), columns=columns).astype(
                {"poses": "category"} if self.features == PAPER else {}
            )
        faces = self._describe(table.photos)
        rows = np.array([faces.places[photo] for photo in table.photos])[table.rows]
        if self.features != PAPER:
            return pd.DataFrame(pair_cosines(faces.descriptors[0], rows), columns=columns)
        found = pd.DataFrame(self.projections_.cosines(faces.descriptors, rows), None, columns[:-1])
        kinds = pose_pair(faces.poses[rows])
        return found.assign(poses=pd.Categorical.from_codes(kinds, POSE_PAIRS))

    def leave_one_fold_out(
        self, pairs: pd.DataFrame, unlabelled: Photos | None = None
    ) -> Iterator[tuple[pd.DataFrame, Self]]:
        """Each fold's pairs, with a copy of this verifier that was fitted to the other folds.

        It equals calling `fit` for each fold. Given `unlabelled`, it describes each photo once.
        """
        table = read_pairs(pairs, labelled=True)
        if "fold" not in pairs or pairs["fold"].nunique() < 2:
            raise InputError("`pairs` needs a column named fold, with two values or more")
        shared = clone(self)
        if unlabelled is not None or self.features != PAPER:
            seen = shared._fit_axes(table, unlabelled)
            shared._known = None
            shared._known = shared._describe(table.photos)
        for fold in np.unique(table.folds):
            fitted, tested = clone(self), table.folds == fold
            if hasattr(shared, "_known"):
                vars(fitted).update(vars(shared))
                fitted._learn(fitted._known, _both_kinds(table.take(~tested)), seen)
            else:
                fitted.fit(pairs[~tested])
            yield pairs[tested], fitted

    def _fit_axes(self, table: Pairs, unlabelled: Photos | None) -> list[Path]:
        """Fit the principal components, and return the photos that they came from."""
        if self.features != PAPER:
            return []
        if not isinstance(self.components, int | np.integer) or self.components < 2:
            raise InputError(f"`components` is {self.components!r}; give a whole number from 2")
        if unlabelled is None:
            by_fold = pd.unique(table.rows[np.argsort(table.folds, kind="stable")].ravel())
            count = np.clip(len(by_fold) // 3, 3, _OWN_PHOTOS_FOR_PCA)
            sample = [table.photos[row] for row in by_fold[:count]]
        else:
            listed = [path for path, _ in list_photos(unlabelled)]
            sample = photos.readable(listed[:: max(1, ceil(len(listed) / _MOST_PHOTOS_FOR_PCA))])
            if len(sample) < 3:
                raise InputError("`unlabelled` must hold three photos or more that can be read")
        recipe = self.recipe or Recipe()
        cuts, poses = map(np.concatenate, zip(*photos.patches(sample, recipe.frame), strict=True))
        self.axes_ = fit_axes(cuts, poses, recipe, self.components)
        return sample

    def _describe(self, paths: list[Path]) -> _Described:
        if self._known and all(path in self._known.places for path in paths):
            return self._known
        places = {path: place for place, path in enumerate(paths)}
        if self.features != PAPER:
            return _Described(
                places, [photos.embeddings(paths, os.fspath(self.features))], np.empty(0)
            )
        recipe = self.recipe or Recipe()
        batches = [
            [poses, *whiten(cuts, poses, recipe, self.axes_)]
            for cuts, poses in photos.patches(paths, recipe.frame)
        ]
        poses, *descriptors = map(np.concatenate, zip(*batches, strict=True))
        return _Described(places, descriptors, poses)

    def _learn(self, faces: _Described, table: Pairs, seen: Sequence[Path]) -> None:
        rows, same = table.rows, table.same
        if self.features != PAPER:
            self.threshold_ = best_threshold(pair_cosines(faces.descriptors[0], rows), same)
            return
        half = np.unique(table.folds, return_inverse=True)[1] % 2 == 1
        self.projections_, cosines = Projections.fit(
            faces.descriptors, self.axes_, rows, same, half, self.learner or Csml()
        )
        # Whitening treats its own sample unlike new faces, so the SVMs learn from the others.
        fresh = ~np.isin(rows, [faces.places.get(photo, -1) for photo in seen]).any(axis=1)
        if len(set(same[fresh])) < 2:
            fresh = np.ones(len(rows), bool)
        self.svms_ = PoseSvms.fit(cosines[fresh], same[fresh], pose_pair(faces.poses[rows[fresh]]))


def _both_kinds(table: Pairs) -> Pairs:
    if table.same.all() or not table.same.any():
        raise InputError(
            "`pairs` must hold both pairs of one person and pairs of two people, "
            f"but has {table.same.sum():,} and {(~table.same).sum():,}"
        )
    return table
