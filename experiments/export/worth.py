"""What cleaning and a sound split are worth to a classifier that learns from the pixels."""

from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeClassifier

from experiments.datasets import PhotoSet
from experiments.export.copies import central
from experiments.export.crawls import FaceTable, with_copies
from experiments.noise import simulate_crawl
from facelib.faces.five_points import FRAME, SIDE, similarity
from facelib.faces.pixels import Pictures
from facelib.faces.sface import SFace
from facelib.gallery.export.split import split_names
from facelib.gallery.export.together import event_limit, units
from facelib.search.features import unit_rows

_PATCH = 64
_FRESH_SHARE = 0.3
_MOST_PER_NAME = 40


@dataclass(frozen=True, eq=False)
class Trial:
    """A simulated crawl, whose faces have a `truth`, and fresh photos of its people."""

    crawl: FaceTable
    fresh: FaceTable


def simulated_trial(
    photos: PhotoSet, people: int, *, swapped: float, strangers: float, copies: float, seed: int
) -> Trial:
    """List the people with the most photos. ``copies`` is the share of the crawl that is copied."""
    names = pd.Series(photos.names).sample(frac=1, random_state=seed)
    turn, counts = names.groupby(names).cumcount().sort_index(), names.value_counts()
    listed = np.isin(photos.names, counts.sort_index().nlargest(people).index)
    used = pd.Series(photos.names).map(counts).clip(upper=_MOST_PER_NAME)
    fresh = listed & (turn < _FRESH_SHARE * used)
    drawn = simulate_crawl(
        photos.names,
        (listed & ~fresh & (turn < used)).to_numpy(),
        swapped=swapped,
        strangers=strangers,
        seed=seed,
    )
    paths = [photos.paths[row] for row in drawn.rows]
    crawl = central(PhotoSet(photos.title, paths, drawn.given))
    crawl.faces["truth"] = crawl.faces["photo"].map(
        dict(zip(map(str, paths), drawn.truth, strict=True))
    )
    crawl = with_copies(crawl, round(len(crawl.X) * copies / (1 - copies)), SFace(), seed)
    crawl.faces["truth"] = crawl.faces["truth"].to_numpy()[crawl.faces["origin"]]
    return Trial(crawl, central(photos.take(fresh.to_numpy())))


def gradients(faces: pd.DataFrame, points: np.ndarray, thumbnails: list[bytes]) -> np.ndarray:
    """Histograms of oriented gradients of each aligned face, which owe nothing to SFace."""
    pictures = Pictures(faces, points, thumbnails)
    descriptor = cv2.HOGDescriptor((_PATCH, _PATCH), (16, 16), (8, 8), (8, 8), 9)
    rows = []
    for picture in map(pictures.__getitem__, range(len(faces))):
        matrix = similarity(picture.points, FRAME * _PATCH / SIDE)
        face = cv2.warpAffine(picture.grey, matrix, (_PATCH,) * 2, borderMode=cv2.BORDER_REPLICATE)
        rows.append(descriptor.compute(face.astype(np.uint8)))
    return np.array(rows)


def classifier(X: np.ndarray, names: np.ndarray) -> RidgeClassifier:
    """A linear classifier with scikit-learn's defaults, trained on the faces that have a name."""
    return RidgeClassifier().fit(X[names != ""], names[names != ""])


def in_test(
    faces: pd.DataFrame,
    X: np.ndarray,
    groups: np.ndarray | None,
    share: float,
    seed: int,
    *,
    events: bool = False,
) -> np.ndarray:
    """`export`'s split of named faces if it were given these groups of copies, or none at all.

    ``X`` has the faces' SFace embeddings, which keep ``events`` together too, as `export` does.
    """
    faces = faces.reset_index(drop=True).assign(duplicate_group=-1 if groups is None else groups)
    if groups is None:  # Even equal files are then strangers to each other.
        faces["sha256"] += faces.index.astype(str)
    Z = unit_rows(X)
    faces["unit"] = units(faces, Z, event_limit(faces, Z, "sface") if events else np.inf, share)
    return split_names(faces, share, seed, pd.Series(dtype=bool)).to_numpy()


def near_training(X: np.ndarray, test: np.ndarray, cosine: float) -> float:
    """The share of the test faces that are so close to a training face, from every pair."""
    Z = unit_rows(X)
    return float(((Z[test] @ Z[~test].T).max(axis=1) >= cosine).mean())
