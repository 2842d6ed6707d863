"""Choose the limits of copies, yaw and overlap on validation people.

Run ``python -m experiments.export.tune``. It needs LFW, Pointing'04 and the models.
"""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from experiments import datasets
from experiments.export.copies import originals
from experiments.export.crawls import FaceTable, with_copies
from experiments.export.overlap import score_people, two_collections
from experiments.export.quality import turned_heads
from facelib import clean_photos
from facelib.faces.pixels import Difference, Pictures, are_copies, compare
from facelib.faces.sface import SFace
from facelib.gallery.overlap import match_people
from facelib.gallery.quality import yaw_degrees
from facelib.search.neighbors import nearest


def copy_errors() -> pd.DataFrame:
    """Missed copies plus joined photos of one person, for each pair of limits."""
    pairs = [
        pair
        for photos, count in ((datasets.lfw(), 540), (datasets.orl(), 90))
        for pair in _differences(with_copies(originals(photos, validation=True), count, SFace(), 0))
    ]
    grid = product([0.3, 0.5, 0.8, 1.2], [0.16, 0.18, 0.2, 0.22, 0.24, 0.26, 0.28])
    errors = {
        limits: sum(are_copies(found, Difference(*limits)) != made for found, made in pairs)
        for limits in grid
    }
    return pd.Series(errors).rename_axis(["mismatch", "motion"]).unstack()


def _differences(table: FaceTable) -> list[tuple[Difference, bool]]:
    """Each made copy against its original, and each original against its nearest other."""
    pictures = Pictures(table.faces, table.points, table.thumbnails)
    made = table.faces[table.faces["edits"] != ""]
    near = nearest(table.X[: len(table.X) - len(made)], 1)[1][:, 0]
    others = {(min(pair), max(pair), False) for pair in enumerate(near)}
    copies = zip(made["origin"], made.index, made["edits"].str.contains("mirrored"), strict=True)
    return [
        (compare(pictures[i], pictures[j].mirrored() if mirrored else pictures[j]), j >= len(near))
        for i, j, mirrored in (*copies, *others)
    ]


def yaw_errors() -> pd.Series:
    """The mean error in degrees for each length of nose."""
    heads = turned_heads(validation=True)
    lengths = np.arange(34, 50, 2) / 100
    errors = [
        abs(yaw_degrees(heads.points, length) - heads.faces["true_yaw"]).mean()
        for length in lengths
    ]
    return pd.Series(errors, lengths).round(1)


def overlap_errors() -> pd.DataFrame:
    """Shared people found, and false pairs, for each least similarity, over four draws."""
    return pd.concat(map(_overlap_scores, range(10, 14))).groupby(level=0).sum()


def _overlap_scores(seed: int) -> pd.DataFrame:
    tables = two_collections(datasets.lfw(), seed, validation=True)
    with tempfile.TemporaryDirectory() as folder:
        a, b = (clean_photos(table, Path(folder, str(i))) for i, table in enumerate(tables))
    names = [gallery.faces["name"].to_numpy() for gallery in (a, b)]
    people = match_people(names[0], a.embeddings, names[1], b.embeddings, b.stored.scale)
    limits = np.arange(56, 76, 2) / 100
    scores = [score_people(people[people["similarity"] >= limit], *tables) for limit in limits]
    return pd.DataFrame(scores, limits)


if __name__ == "__main__":
    for errors in (copy_errors, yaw_errors, overlap_errors):
        print(errors.__doc__, errors(), sep="\n", end="\n\n")
