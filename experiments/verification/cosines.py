"""The 18 cosines of every pair, learnt without the fold under test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from experiments.verification.benchmark import Benchmark, read_grey
from facelib.faces.aligner import load_aligner
from facelib.faces.patches import aligned_patch, box_patch
from facelib.faces.pose import CENTRE
from facelib.verify.csml import Csml
from facelib.verify.descriptors import DESCRIPTORS, Recipe, describe
from facelib.verify.pca import fit_pca
from facelib.workers import run_all

PROJECTIONS = ("PCA", "WPCA", "CSML²")
COSINES = [(name, projection) for name in DESCRIPTORS for projection in PROJECTIONS]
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


def prepare(benchmark: Benchmark, components: int, tested: Sequence[int] = ()) -> Experiment:
    """Find every face's pose and keypoints, and cut its patches. By default, test all folds."""
    faces = list(zip(benchmark.photos.paths, benchmark.boxes, strict=True))
    cuts = run_all(_cut, faces, label="faces", serial=len(faces) < _WORTH_WORKERS)
    poses, *stacks = map(np.array, zip(*cuts, strict=True))
    patches = dict(zip(("per pose", "one frame", "box"), stacks, strict=True))
    tested = tested or sorted(set(benchmark.pairs["fold"]))
    return Experiment(benchmark, poses, patches, components, tested)


def pair_cosines(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    return np.einsum("ij,ij->i", unit[rows[:, 0]], unit[rows[:, 1]])


def _cut(task: tuple[Path, np.ndarray]) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    grey, box, aligner = read_grey(task[0]), task[1], load_aligner()
    face = aligner.locate(grey, box)
    per_pose, one_frame = (
        aligned_patch(grey, face.points, aligner.keypoints[pose].mean)
        for pose in (face.pose, CENTRE)
    )
    return face.pose, per_pose, one_frame, box_patch(grey, box)
