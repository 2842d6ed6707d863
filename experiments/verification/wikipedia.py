"""Verification pairs from the model-labelled faces of real Wikipedia biographies."""

from itertools import combinations
from pathlib import Path

import pandas as pd

from experiments.datasets import PhotoSet, local_set
from experiments.subject.published import SMALLEST_FACE
from experiments.verification.benchmark import with_paths
from facelib.biography.crops import crop_face
from facelib.biography.pages.local import read_page
from facelib.faces.photo import read_photo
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


def wikipedia_pairs(faces: pd.DataFrame, folder: Path, seed: int) -> pd.DataFrame:
    """Every matched pair of `faces` and as many mismatched, as crops like a mined data set's.

    The crops are written to `folder`. A pair is `large` if both faces have the paper's size.
    """
    folder.mkdir(exist_ok=True)
    crops = [folder / f"{row}.png" for row in range(len(faces))]
    for crop, path, box in zip(crops, faces["path"], faces[list("xywh")].to_numpy(), strict=True):
        crop_face(read_photo(path), box).save(crop)
    people = faces["person"].to_numpy(str)
    large = (faces["w"] * faces["h"] >= SMALLEST_FACE**2).to_numpy()
    pairs = pd.DataFrame(combinations(range(len(faces)), 2), columns=["first", "second"])
    same = people[pairs["first"]] == people[pairs["second"]]
    pairs = pairs.assign(same=same, large=large[pairs["first"]] & large[pairs["second"]])
    pairs = pairs.groupby("same").sample(min(same.sum(), (~same).sum()), random_state=seed)
    return with_paths(pairs.reset_index(drop=True), PhotoSet("Wikipedia", crops, people))
