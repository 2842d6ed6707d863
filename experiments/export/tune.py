"""Choose the limits of copies, sharpness, yaw and overlap on validation people.

Run ``python -m experiments.export.tune``. It needs LFW, Pointing'04 and the models.
"""

import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageFilter

from experiments import datasets
from experiments.export.copies import originals
from experiments.export.crawls import BOX, FaceTable, with_copies
from experiments.export.edits import watermarked
from experiments.export.overlap import score_people, two_collections
from experiments.export.quality import turned_heads
from facelib import clean_photos
from facelib.faces.photo import read_photo
from facelib.faces.pixels import Difference, Pictures, are_copies, compare
from facelib.faces.sface import SFace
from facelib.faces.thumbnail import thumbnail
from facelib.gallery.overlap import match_people
from facelib.gallery.quality import Text, blocks, without_text, yaw_degrees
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


def sharpness_errors() -> pd.DataFrame:
    """The mean error in sharpness with and without text, for the best settings and for none.

    The truth is the sharpness of all the blocks of the same face without text. Most faces have
    none, so only settings that move those by 0.01 or less compete.
    """
    thumbnails, rows = _plain_and_written(), []
    for block in (8, 12, 16):
        plain, written = ([blocks(one, block) for one in side] for side in thumbnails)
        truth = np.array([np.average(sharp, weights=energy) for sharp, energy in plain])
        grid = product([0.125, 0.25, 0.375], [0.2, 0.25, 0.3, 0.35, 0.4], [0.05, 0.1, 0.2])
        for text in (Text(block, *setting) for setting in (*grid, (0, 1, 1))):
            found = [[without_text(*face, text) for face in side] for side in (plain, written)]
            rows.append((*text, *abs(found - truth).mean(axis=1)))
    errors = pd.DataFrame(rows, columns=[*Text._fields, "plain", "written"])
    return pd.concat([errors.query("plain <= 0.01").nsmallest(8, "written"), errors[-1:]]).round(4)


def _plain_and_written() -> tuple[list[bytes], list[bytes]]:
    """The thumbnails of 150 faces under blurs of 0 to 4% of their size, and the same with text."""
    table = originals(datasets.lfw(), validation=True, per_name=1).take(np.arange(150))
    plain, written, rng = [], [], np.random.default_rng(0)
    faces = zip(table.faces["photo"], table.faces[BOX].to_numpy(), table.points, strict=True)
    for number, (path, box, points) in enumerate(faces):
        blur = ImageFilter.GaussianBlur(float(number % 5 * min(box[2:]) / 100))
        photo = Image.fromarray(read_photo(Path(path))).filter(blur)
        plain.append(thumbnail(np.asarray(photo), box, points))
        written.append(thumbnail(np.asarray(watermarked(photo, box, rng)), box, points))
    return plain, written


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
    for errors in (copy_errors, sharpness_errors, yaw_errors, overlap_errors):
        print(errors.__doc__, errors(), sep="\n", end="\n\n")
