"""How many made copies a grouping finds, and how many of its pairs are different photos."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from experiments.datasets import PhotoSet
from experiments.export.crawls import FaceTable, face_table, for_validation
from experiments.face_sets import central_face
from experiments.features import all_faces
from facelib.files import read_csv
from facelib.gallery.copies import find_copies
from facelib.search.neighbors import nearest

# Release 1.0's rule at SFace's usual scale: a quarter of the way from 1 to one person's 0.62.
_COPY_COSINE = 0.905
_ALIKE_COSINE = 0.85
_LABELS = Path(__file__).with_name("actors60_pairs.csv")


def originals(photos: PhotoSet, *, validation: bool = False, per_name: int = 12) -> FaceTable:
    """The central faces of the test or the validation people who have four photos or more."""
    names = pd.Series(photos.names)
    enough = (names.map(names.value_counts()) >= 4) & (names.groupby(names).cumcount() < per_name)
    return central(photos.take(enough.to_numpy() & (for_validation(photos.names) == validation)))


def central(photos: PhotoSet) -> FaceTable:
    """The face in the middle of each photo."""
    return face_table(photos, [central_face(faces) for faces in all_faces(photos, "sface")])


def by_pixels(table: FaceTable) -> np.ndarray:
    return find_copies(table.faces, table.X, table.points, table.thumbnails)


def by_features(table: FaceTable) -> np.ndarray:
    """The groups that a threshold on the features' cosine gives."""
    distances, neighbours = nearest(table.X, 10)
    face, rank = np.nonzero(1 - distances**2 / 2 > _COPY_COSINE)
    links = sparse.coo_array(
        (np.ones(len(face)), (face, neighbours[face, rank])), (len(table.X),) * 2
    )
    groups = connected_components(links, directed=False)[1]
    return np.where(np.bincount(groups)[groups] > 1, groups, -1)


METHODS = {"features alone": by_features, "features and pixels": by_pixels}


def found_copies(table: FaceTable, groups: np.ndarray) -> pd.DataFrame:
    """A row for each made copy: its `edit`, and whether it was `found` with its original."""
    faces = table.faces.assign(found=(groups >= 0) & (groups == groups[table.faces["origin"]]))
    made = faces[faces["edits"] != ""]
    return made.assign(edit=made["edits"].mask(made["edits"].str.contains(","), "two to four"))


def reported_pairs(table: FaceTable, groups: np.ndarray) -> pd.DataFrame:
    """Each pair of rows in one group, and whether they come from `different` photos."""
    faces = pd.DataFrame({"row": table.faces.index, "group": groups})
    faces["origin"] = table.faces.get("origin", faces["row"])
    faces = faces[groups >= 0]
    pairs = faces.merge(faces, on="group", suffixes=("", "_2")).query("row < row_2")
    return pairs.assign(different=pairs["origin"] != pairs["origin_2"])


def against_labels(table: FaceTable, groups: np.ndarray) -> pd.DataFrame:
    """The labelled pairs of actors60, with whether they are `joined`.

    They are model-labelled as `copy`, `different` or `unclear`, by a vision model that saw the
    two pictures side by side, but neither the pair's sample nor any answer.
    """
    group = pd.Series(groups, table.faces["photo"].map(short_name))
    pairs = read_csv(_LABELS, ["sample", "photo", "photo_2", "label"])
    first, second = (pairs[column].map(group) for column in ("photo", "photo_2"))
    return pairs.assign(joined=(first == second) & (first >= 0))[first.notna() & second.notna()]


def short_name(photo: str) -> str:
    return "/".join(Path(photo).parts[-2:])


def pairs_to_label(table: FaceTable, groups: np.ndarray, count: int) -> pd.DataFrame:
    """The two samples of test people's pairs in actors60_pairs.csv, shuffled together.

    `reported` pairs give the share that is false. `alike` pairs, nearest neighbours by features
    whatever their pixels say, give the share of copies that is found. Equal files are left out.
    """
    distances, near = (column[:, 0] for column in nearest(table.X, 1))
    alike = np.flatnonzero(1 - distances**2 / 2 > _ALIKE_COSINE)
    samples = {
        "reported": reported_pairs(table, groups)[["row", "row_2"]].to_numpy(),
        "alike": np.unique(np.sort([alike, near[alike]], axis=0).T, axis=0),
    }
    photos, hashes = (
        table.faces["photo"].map(short_name).to_numpy(),
        table.faces["sha256"].to_numpy(),
    )
    test, parts = ~for_validation(table.faces["given_name"].to_numpy()), []
    for sample, rows in samples.items():
        rows = rows[test[rows].all(axis=1) & (hashes[rows[:, 0]] != hashes[rows[:, 1]])]
        pairs = pd.DataFrame(photos[rows], columns=["photo", "photo_2"])
        parts.append(pairs.sample(count, random_state=0).assign(sample=sample))
    return pd.concat(parts).sample(frac=1, random_state=0, ignore_index=True)
