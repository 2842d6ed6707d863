"""What a split keeps on one side: one picture, one event and, in a split by people, one person."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from facelib.gallery.overlap import SAME_PERSON, match_people
from facelib.gallery.store import Stored
from facelib.search.features import unit_rows
from facelib.search.neighbors import nearest

SFACE_EVENT = 0.85
"""The cosine at which the card counts an SFace test face as too near a training face."""

# Linking starts a little below that, because a crop that is described anew gets another cosine.
# Much lower, most of a person's plain portraits would form one chain, and only hard ones be tested.
_SFACE_LEAST_LINK = 0.83
_NEIGHBOURS = 10
_MOST_PAIRS = 20_000


def directions(stored: Stored) -> np.ndarray:
    """Unit rows for all the gallery's faces. SFace's stay as the model gave them."""
    if stored.features == "sface":
        return unit_rows(np.asarray(stored.embeddings, np.float32))
    return stored.scale.embed(stored.embeddings)


def event_limit(faces: pd.DataFrame, Z: np.ndarray, features: str) -> float:
    """The cosine of faces far closer than one person's usually are: half way from theirs to 1."""
    distinct = faces[(faces["duplicate_group"] < 0) | ~faces["duplicate_group"].duplicated()]
    # Each face and the next of its name, in a fixed random order.
    distinct = distinct.sort_values("sha256").sample(frac=1, random_state=0)
    distinct = distinct.sort_values("name", kind="stable")
    rows = np.flatnonzero(distinct["name"].duplicated())[:: 1 + len(distinct) // _MOST_PAIRS]
    first, second = distinct.index[rows - 1], distinct.index[rows]
    usual = float(np.median(np.vecdot(Z[first], Z[second]))) if len(first) else 1.0
    return max((1 + usual) / 2, _SFACE_LEAST_LINK if features == "sface" else 0)


def units(faces: pd.DataFrame, Z: np.ndarray, limit: float, share: float) -> pd.Series:
    """For each face, the hash of the largest photo among the faces that stay with it.

    Faces are linked by their photo, by being copies, and by a cosine of ``limit`` or more, the
    closest first. Among many photos of one person such links form chains, so a link is passed over
    if it would leave too few for the smaller side, unless what it joins is that close on average.
    ``faces`` keeps the gallery's index, which is that of ``Z``.
    """
    Z = Z[faces.index]
    linked = _Units(faces["name"], Z, limit, max(share, 1 - share))
    groups = faces["duplicate_group"].where(faces["duplicate_group"] >= 0)
    for key in (faces["sha256"], groups):
        for rows in faces.groupby(key).indices.values():
            for row in rows[1:].tolist():
                linked.join(int(rows[0]), row)

    rows = np.arange(len(faces))
    while len(rows) > 1:
        near = nearest(Z[rows], min(_NEIGHBOURS, len(rows) - 1))[1]
        cosines = np.column_stack([np.vecdot(Z[rows], Z[rows[column]]) for column in near.T])
        first, rank = np.nonzero(cosines >= limit)
        order = np.argsort(-cosines[first, rank], kind="stable")
        for i, j in np.column_stack([rows[first], rows[near[first, rank]]])[order].tolist():
            if linked.may_join(i, j):
                linked.join(i, j)
        # Faces that fill each other's lists of neighbours look again, one for each unit.
        crowded = cosines[:, -1] >= limit
        spare = crowded & pd.Series(linked.roots(rows)).where(crowded).duplicated().to_numpy()
        if not spare.any():
            break
        rows = rows[~spare]

    ranked = faces.assign(
        root=linked.roots(np.arange(len(faces))), area=faces["width"] * faces["height"]
    )
    return ranked.sort_values(["area", "sha256"]).groupby("root")["sha256"].transform("last")


class _Units:
    """Sets of faces, and the count and the sum of each name's faces in each."""

    def __init__(self, names: pd.Series, Z: np.ndarray, limit: float, most: float) -> None:
        codes = pd.factorize(names)[0]
        self._sets, self._limit, self._most = (
            DisjointSet(range(len(Z))),
            limit,
            most * np.bincount(codes),
        )
        self._parts = [{name: (1, z)} for name, z in zip(codes.tolist(), Z, strict=True)]

    def roots(self, rows: np.ndarray) -> list[int]:
        return [self._sets[row] for row in rows.tolist()]

    def may_join(self, i: int, j: int) -> bool:
        if self._sets.connected(i, j):
            return False
        few, many = sorted((self._parts[self._sets[row]] for row in (i, j)), key=len)
        for name in few.keys() & many.keys():
            (m, a), (n, b) = few[name], many[name]
            if m + n > self._most[name] and a @ b < self._limit * m * n:
                return False
        return True

    def join(self, i: int, j: int) -> None:
        few, many = sorted((self._parts[self._sets[row]] for row in (i, j)), key=len)
        if self._sets.merge(i, j):
            for name, (m, a) in few.items():
                n, b = many.get(name, (0, 0))
                many[name] = m + n, a + b
            self._parts[self._sets[i]] = many


def people(faces: pd.DataFrame, stored: Stored) -> pd.Series:
    """For each face, a key of its person that owes nothing to the name: one of their faces.

    Two names are one person if a finding says so, or if one's faces match the other's best.
    """
    names = faces["name"].to_numpy()
    findings = stored.findings[stored.findings["kind"] == "same_person"]
    links = [findings]
    if stored.scale.tells_people_apart:
        X = stored.embeddings[faces.index]
        alike = match_people(names, X, names, X, stored.scale)
        alike = alike[(alike["name"] != alike["other_name"]) & (alike["similarity"] >= SAME_PERSON)]
        links.append(alike.drop_duplicates("name"))
    same = DisjointSet(names)
    for table in links:
        for name, other in zip(table["name"], table["other_name"], strict=True):
            if name in same and other in same:
                same.merge(name, other)
    return face_keys(faces).groupby([same[name] for name in names]).transform("min")


def face_keys(faces: pd.DataFrame) -> pd.Series:
    """Text that stands for a face whatever its photo or its person is called."""
    return faces["sha256"] + "-" + faces["x"].astype(str) + "-" + faces["y"].astype(str)


def near_share(
    faces: pd.DataFrame, Z: np.ndarray, limit: float, features: str
) -> tuple[float, float]:
    """A cosine, and the share of the test faces that are so close to a training face."""
    limit = SFACE_EVENT if features == "sface" else limit
    train, test = (Z[faces.index[faces["split"] == side]] for side in ("train", "test"))
    closest = train[nearest(train, 1, test)[1][:, 0]]
    return limit, float(np.mean(np.vecdot(test, closest) >= limit))
