"""The 18 cosines of every pair, learnt without the fold under test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from experiments.verification.benchmark import Benchmark, read_grey
from facelib.faces import aligner, frames, keypoints, pose
from facelib.faces.extract import extract
from facelib.faces.frames import aligned_patch, box_patch
from facelib.faces.record import Faces
from facelib.files import sha256_of
from facelib.verify.cosines import fit_pca, pair_cosines
from facelib.verify.csml import Csml
from facelib.verify.descriptors import DESCRIPTORS, Recipe, describe
from facelib.workers import progress, run_all

GROUPS = 5
_WORTH_WORKERS = 500


@dataclass(frozen=True, eq=False)
class Experiment:
    """A benchmark with each face's pose, and its patch in each of `Recipe`'s frames."""

    benchmark: Benchmark
    poses: np.ndarray
    patches: dict[str, np.ndarray]
    components: int
    tested: Sequence[int]
    """The folds to test on."""

    def cosines(self, recipe: Recipe, learner: Csml) -> np.ndarray:
        """(tested folds, pairs, 18), in the order of COSINES; see `learnt_cosines`."""
        frame: dict[str, np.ndarray] = {recipe.frame: self.patches[recipe.frame]}
        light = replace(self, patches=frame)  # Workers need no other frame's patches.
        work = partial(light._three_cosines, recipe, learner)
        serial = len(self.poses) < _WORTH_WORKERS
        return np.dstack(list(run_all(work, DESCRIPTORS, label="descriptors", serial=serial)))

    def whitened(self, recipe: Recipe, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Every face's descriptor on the outsiders' principal axes, and the spread divided out."""
        patches, outside = self.patches[recipe.frame], self.benchmark.outside
        pca = fit_pca(
            describe(patches[outside], name, recipe, self.poses[outside]), self.components
        )
        batches = [slice(start, start + 512) for start in range(0, len(patches), 512)]
        parts = [pca.whiten(describe(patches[b], name, recipe, self.poses[b])) for b in batches]
        return np.vstack(parts), pca.spread

    def learnt_cosines(self, X: np.ndarray, learner: Csml) -> np.ndarray:
        """(tested folds, pairs): each row is what one fold's test may know, and NaN elsewhere.

        The fold's own pairs get the metric learnt from all other folds. The SVM must train on
        cosines that are just as fresh, so the folds form five groups, and a training pair gets the
        metric that saw neither its own group nor the test fold's.
        """
        rows, pairs = self.benchmark.rows, self.benchmark.pairs
        same, fold = pairs["same"].to_numpy(), pairs["fold"].to_numpy()
        group = fold % GROUPS

        def learn_from(train: np.ndarray) -> np.ndarray:
            return pair_cosines(X @ learner.fit(X, rows[train], same[train])[0].T, rows)

        without = cache(lambda groups: learn_from(~np.isin(group, list(groups))))
        cosines = np.full((len(self.tested), len(pairs)), np.nan, np.float32)
        for row, test in zip(cosines, self.tested, strict=True):
            row[fold == test] = learn_from(fold != test)[fold == test]
            for other in set(group) - {test % GROUPS}:
                row[group == other] = without(frozenset({test % GROUPS, other}))[group == other]
        return cosines

    def _three_cosines(self, recipe: Recipe, learner: Csml, name: str) -> np.ndarray:
        X, spread = self.whitened(recipe, name)
        plain, white = (pair_cosines(Z, self.benchmark.rows) for Z in (X * spread, X))
        return np.dstack(np.broadcast_arrays(plain, white, self.learnt_cosines(X, learner)))


@lru_cache(maxsize=2)
def prepare(benchmark: Benchmark, components: int, tested: tuple[int, ...] = ()) -> Experiment:
    """Find every face's pose and keypoints, and cut its patches. By default, test all folds."""
    paths, models = benchmark.photos.paths, aligner.load_aligner().keypoints
    found = np.empty((len(paths), 6), complex)
    for box in np.unique(benchmark.boxes, axis=0):
        rows = np.flatnonzero((benchmark.boxes == box).all(axis=1))
        located = extract([paths[row] for row in rows], _Keypoints(tuple(box.tolist())))
        found[rows] = [faces.features[0].view(complex) for faces in located]
    poses, cuts = found[:, 0].real.astype(int), []
    for row, path in enumerate(progress(paths, "patches")):
        grey, shapes = read_grey(path), (models[poses[row]].mean, models[pose.CENTRE].mean)
        aligned = [aligned_patch(grey, found[row, 1:], shape) for shape in shapes]
        cuts.append([*aligned, box_patch(grey, benchmark.boxes[row])])
    stacks = map(np.array, zip(*cuts, strict=True))
    patches = dict(zip(("per pose", "one frame", "box"), stacks, strict=True))
    folds = tested or sorted(set(benchmark.pairs["fold"]))
    return Experiment(benchmark, poses, patches, components, folds)


@dataclass(frozen=True)
class _Keypoints:
    """The aligner as a pipeline, so that notebooks share its work through the feature cache."""

    box: tuple[int, ...]

    @property
    def key(self) -> str:
        code = [Path(str(module.__file__)) for module in (aligner, frames, keypoints, pose)]
        return f"keypoints {self.box} {[sha256_of(path) for path in (aligner.SHIPPED, *code)]}"

    def detect(self, image: np.ndarray) -> Faces:
        return Faces(np.array([self.box]), np.full((1, 5, 2), np.nan, "f4"), np.ones(1, "f4"))

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        """The pose and the five points, as six complex numbers."""
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        face = aligner.load_aligner().locate(grey, faces.boxes[0])
        return np.array([[face.pose, *face.points]], complex).view(float)
