"""Verification pairs from the model-labelled faces of real Wikipedia biographies."""

from itertools import combinations

import numpy as np
import pandas as pd

from experiments.datasets import PhotoSet, local_set
from experiments.verification.benchmark import Benchmark
from facelib.biography.pages.local import read_page
from facelib.files import read_csv


def subject_faces() -> pd.DataFrame:
    """`person`, `path` and box of each subject's faces. A photo on two revisions counts once."""
    root = local_set("wikipedia")
    labels = read_csv(root / "labels.csv", ["page", "image", "x", "y", "w", "h", "label"])
    pages = {name: read_page(root / "pages" / name) for name in sorted(set(labels["page"]))}
    images = pd.DataFrame(
        [
            (name, image.name, page.title, image.path, image.wiki_filename or image.path)
            for name, page in pages.items()
            for image in page.images
            if image.path
        ],
        columns=["page", "image", "person", "path", "file"],
    )
    faces = labels[labels["label"] == "subject"].merge(images).astype(dict.fromkeys("xywh", int))
    return faces.drop_duplicates(["person", "file"], ignore_index=True)


def add_fold(training: Benchmark, faces: pd.DataFrame, fold: int, seed: int) -> Benchmark:
    """`training` and one more fold: every matched pair of `faces`, and as many mismatched."""
    people = faces["person"].to_numpy(str)
    pairs = pd.DataFrame(combinations(range(len(faces)), 2), columns=["first", "second"])
    same = people[pairs["first"]] == people[pairs["second"]]
    pairs = (pairs + len(training.photos)).assign(same=same, fold=fold)
    pairs = pairs.groupby("same").sample(min(same.sum(), (~same).sum()), random_state=seed)
    photos = training.photos
    return Benchmark(
        PhotoSet(photos.title, [*photos.paths, *faces["path"]], np.r_[photos.names, people]),
        np.vstack([training.boxes, faces[list("xywh")]]),
        pd.concat([training.pairs, pairs], ignore_index=True),
        np.r_[training.outside, np.zeros(len(faces), bool)],
    )
