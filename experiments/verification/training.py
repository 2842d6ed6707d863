"""Refit the shipped aligner and LBP metrics from LFW, with YuNet's points as the keypoints' truth.

Run ``python -m experiments.verification.training``.
"""

from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from experiments.datasets import PhotoSet, lfw
from experiments.face_sets import central_faces
from experiments.verification.benchmark import LFW_BOX, outside_view_2, read_grey
from experiments.verification.fit_aligner import fit_aligner, save_aligner
from facelib.faces.aligner import SHIPPED
from facelib.faces.sface import SFace
from facelib.files import replacing
from facelib.verify.csml import Csml
from facelib.verify.pca import fit_pca
from facelib.verify.similarity import METRICS, LearntLbp, pack_metric
from facelib.workers import run_all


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


def refit_metrics() -> None:
    photos = lfw()
    rows = outside_view_2() | _paired(photos)
    outside, photos = outside_view_2()[rows], photos.take(rows)
    # CSML learns from other photos than PCA did: whitening treats its own sample unlike new faces.
    people = [np.flatnonzero(photos.names == name) for name in np.unique(photos.names[~outside])]
    matched = np.array([pair for person in people for pair in combinations(person, 2)])
    mismatched = np.c_[matched[:, 0], np.roll(matched[:, 1], len(matched) // 2)]
    pairs, same = np.vstack([matched, mismatched]), np.repeat([True, False], len(matched))
    entries: dict[str, Any] = {}
    for metric in (LearntLbp(aligned=True), LearntLbp(aligned=False)):
        X = np.vstack(list(run_all(partial(_histograms, metric), photos.paths, label=metric.name)))
        pca = fit_pca(X[outside], 500)
        A, _ = Csml().fit(pca.whiten(X), pairs, same)
        entries |= pack_metric(metric.name, pca.mean, A / pca.spread @ pca.axes)
    with replacing(METRICS) as draft:
        np.savez_compressed(draft, allow_pickle=False, **entries)


def _paired(photos: PhotoSet) -> np.ndarray:
    """Photos of people with two or three. Those with more stay unseen, for other experiments."""
    _, person, counts = np.unique(photos.names, return_inverse=True, return_counts=True)
    return np.isin(counts[person], (2, 3))


def _histograms(metric: LearntLbp, path: Path) -> np.ndarray:
    return metric.histograms(read_grey(path), np.array([LFW_BOX]))


if __name__ == "__main__":
    refit_aligner()
    refit_metrics()
