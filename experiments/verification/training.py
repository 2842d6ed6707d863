"""Refit the shipped aligner and LBP metrics from LFW, with YuNet's points as the keypoints' truth.

Run ``python -m experiments.verification.training``.
"""

from collections.abc import Collection
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from experiments.datasets import PhotoSet, lfw
from experiments.face_sets import central_faces
from experiments.verification.benchmark import outside_view_2
from experiments.verification.fit_aligner import fit_aligner, save_aligner
from facelib.faces.aligner import SHIPPED
from facelib.faces.sface import SFace
from facelib.files import replacing
from facelib.verify.cosines import fit_pca
from facelib.verify.csml import Csml
from facelib.verify.descriptors import SQRT_LBP, Recipe, describe
from facelib.verify.learnt_lbp import LearntLbp
from facelib.verify.photos import LFW_BOX, read_grey
from facelib.workers import run_all

_PAPER_METRICS = Path(__file__).with_name("paper_metrics.npz")
PAPER_LBP = {
    "paper-unaligned": LearntLbp(False, Recipe(frame="box", mirror="none"), _PAPER_METRICS),
    "paper-aligned": LearntLbp(True, Recipe(), _PAPER_METRICS),
}
"""The paper's own descriptors, learnt just as the shipped ones are. They hold no extension."""
SHIPPED_LBP = {"lbp": LearntLbp(aligned=True), "lbp-unaligned": LearntLbp(aligned=False)}


def seen_people() -> set[str]:
    """The LFW people from whose photos anything shipped has learnt."""
    photos = lfw()
    return set(photos.names[outside_view_2() | _paired(photos)].tolist())


def refit_aligner() -> None:
    found = central_faces(lfw().take(outside_view_2()), SFace())
    boxes = np.array([(face.boxes[0], LFW_BOX) for face in found.faces])
    points = np.array([face.points[0] for face in found.faces]) @ [1, 1j]
    aligner = fit_aligner([read_grey(path) for path in found.photos.paths], boxes, points)
    with replacing(SHIPPED) as draft:
        save_aligner(aligner, draft)


def refit_metrics(metrics: Collection[LearntLbp]) -> None:
    """Write the file that these pipelines share."""
    photos = lfw()
    rows = outside_view_2() | _paired(photos)
    outside, photos = outside_view_2()[rows], photos.take(rows)
    # CSML learns from other photos than PCA did: whitening treats its own sample unlike new faces.
    people = [np.flatnonzero(photos.names == name) for name in np.unique(photos.names[~outside])]
    matched = np.array([pair for person in people for pair in combinations(person, 2)])
    mismatched = np.c_[matched[:, 0], np.roll(matched[:, 1], len(matched) // 2)]
    pairs, same = np.vstack([matched, mismatched]), np.repeat([True, False], len(matched))
    entries: dict[str, Any] = {}
    for metric in metrics:
        X = np.vstack(list(run_all(partial(_histograms, metric), photos.paths, label=metric.name)))
        pca = fit_pca(X[outside], 500)
        A, _ = Csml().fit(pca.whiten(X), pairs, same)
        entries |= _packed(metric.name, pca.mean, A / pca.spread @ pca.axes)
    with replacing(metric.metrics) as draft:
        np.savez_compressed(draft, allow_pickle=False, **entries)


def _packed(name: str, mean: np.ndarray, projection: np.ndarray) -> dict[str, np.ndarray]:
    """A metric's entries in its file. Seven bits a weight keep the file small."""
    step = np.abs(projection).max(axis=1, keepdims=True) / 63
    weights = np.rint(projection / step).astype(np.int8)
    return {f"{name}_mean": mean, f"{name}_step": step, f"{name}_weights": weights}


def _paired(photos: PhotoSet) -> np.ndarray:
    """Photos of people with two or three. Those with more stay unseen, for other experiments."""
    _, person, counts = np.unique(photos.names, return_inverse=True, return_counts=True)
    return np.isin(counts[person], (2, 3))


def _histograms(metric: LearntLbp, path: Path) -> np.ndarray:
    patches, poses = metric.cut(read_grey(path), np.array([LFW_BOX]))
    return describe(patches, SQRT_LBP, metric.recipe, poses)


if __name__ == "__main__":
    refit_aligner()
    refit_metrics(SHIPPED_LBP.values())
    refit_metrics(PAPER_LBP.values())
