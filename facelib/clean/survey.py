"""The slow stage of cleaning: all that can be known of a crawl before any correction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit

from facelib.clean.constants import (
    DOUBTFUL_BELOW,
    READABLE_SCORE,
    TUNED,
    UNREADABLE_WEIGHT,
    Constants,
)
from facelib.clean.copies import Views, distinct_views, recurring
from facelib.clean.evidence import Sets, cosines
from facelib.clean.findings import find_problems
from facelib.clean.membership import settle
from facelib.clean.owners import weigh_claims
from facelib.clean.people import group_views
from facelib.clean.scale import Scale, estimate_scale
from facelib.errors import InputError
from facelib.refine.labels import encode_labels
from facelib.search.features import as_features


@dataclass(frozen=True, eq=False)
class Survey:
    """The people of a crawl, and their claims to its names."""

    names: np.ndarray
    """The sorted names. Everywhere else, a name is a position among them, or -1."""
    filed: pd.DataFrame
    """A row for each ``face`` and ``name``, given names first, with its ``view`` and ``photo``."""
    views: Views
    people: np.ndarray
    """(v,) each view's likeliest person. Those beyond ``sets`` are seen once."""
    sets: Sets
    """The views of each person who recurs."""
    membership: sparse.csr_array
    """(v, people) the probability that a view shows a person."""
    claims: pd.DataFrame
    """See `weigh_claims`."""
    likeness: np.ndarray
    """(v,) a view's mean cosine with the rest of its group; the usual one, if it has none."""
    photos: np.ndarray
    """(n,) each face's photo."""
    unreadable: np.ndarray
    """(v,) whether a view is among faces that are alike only in being hard to read."""
    findings: pd.DataFrame
    duplicate_group: np.ndarray
    scale: Scale
    hard_share: float
    """The probability that a view of no special hardness is hard."""
    constants: Constants

    def person_of_face(self) -> np.ndarray:
        """(n,) as users see it: sure looks are their owner; one-offs and the unreadable are -1."""
        looks = self.claims[self.claims["look"] >= DOUBTFUL_BELOW]
        whole = np.arange(self.membership.shape[1])
        whole[looks["person"]] = looks["main"]
        recurs = (self.people < len(self.sets.sizes)) & ~self.unreadable
        return np.where(recurs, whole[self.people], -1)[self.views.of_face]


def survey_faces(
    X: ArrayLike,
    given: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    captions: Sequence[tuple[int, str]] | None = None,
    copies: ArrayLike | None = None,
    detector_scores: ArrayLike | None = None,
    usual: Scale | None = None,
    refiled: np.ndarray | None = None,
    constants: Constants = TUNED,
) -> Survey:
    """Find the people among faces that were filed under the ``given`` names.

    ``groups`` are the faces' photos, and ``captions`` pairs of a face and a further name.
    ``copies`` numbers the faces known to be copies, with -1 for none. ``detector_scores`` are
    YuNet's. ``usual`` is the embedding's known scale, for a crawl too small to show its own.
    ``refiled`` marks faces whose given name was overwritten by a correction.
    """
    X, c = as_features(X, "X"), constants
    n = len(X)
    if not n:
        raise InputError("X has no faces")
    names, folders = encode_labels(given)
    faces = np.arange(len(one_per_face(folders, "y", n)))
    if captions:
        faces = np.append(faces, [face for face, _ in captions])
        further = np.array([name for _, name in captions])
        names, folders = encode_labels(np.append(np.asarray(given), further))
    photos = _photos(groups, n)
    known = one_per_face(np.full(n, -1) if copies is None else copies, "copies", n)

    listed = X[faces] if captions else X
    scale, same_share, copy_cosine = estimate_scale(listed, folders, photos[faces], usual, c)
    views = distinct_views(scale.embed(X), copy_cosine if c.copies else np.inf, known)
    filed = pd.DataFrame({"face": faces, "name": folders, "view": views.of_face[faces]})
    filed = filed.assign(photo=photos[faces])

    home = folders[views.first_face]
    people = group_views(views.Z, views.neighbours, home, same_share, scale.curves, c)
    if refiled is not None:
        filed["name"] = _lost_folders(folders, people[views.of_face], refiled)
    members = settle(views, people, filed, scale.curves, c)
    people, sets, membership, _, hard_odds = members
    filed["person"] = people[filed["view"]]

    readable = np.ones(membership.shape[1])
    if detector_scores is not None:
        scores = one_per_face(detector_scores, "detector_scores", n)[views.first_face]
        mean = pd.Series(scores, dtype=float).groupby(people).mean().dropna()
        readable[mean.index] = np.interp(mean, READABLE_SCORE, (UNREADABLE_WEIGHT, 1))
    unreadable = (readable[people] < 0.5) & (np.bincount(people)[people] > 2)
    claims = weigh_claims(filed, readable, members, scale.curves, c)
    findings = find_problems(claims, filed, unreadable, weak=not scale.tells_people_apart)
    likeness = np.full(len(people), scale.same_mean)
    grouped = np.flatnonzero(people < len(sets.sizes))
    total = cosines(views.Z, grouped, sets.sums, people[grouped])
    likeness[grouped] = (total - 1) / (sets.sizes[people[grouped]] - 1)
    duplicates = recurring(views.of_face) if copies is None else known
    return Survey(
        names, filed, views, people, sets, membership, claims, likeness, photos, unreadable,
        findings, duplicates, scale, expit(hard_odds), c,
    )  # fmt: skip


def one_per_face(values: ArrayLike, argument: str, n: int) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != (n,):
        raise InputError(f"{argument} has shape {array.shape}, but X has {n} faces")
    return array


def _photos(groups: ArrayLike | None, n: int) -> np.ndarray:
    """Each face's photo as a number. A gap, "" or -1 is an unknown photo, shared with no face."""
    if groups is None:
        return np.arange(n)
    cells = pd.Series(one_per_face(np.asarray(groups, object), "groups", n))
    photos = pd.factorize(cells.mask(cells.isin(["", b"", -1, "-1"])))[0]
    return np.where(photos < 0, n + np.arange(n), photos)


def _lost_folders(folders: np.ndarray, people: np.ndarray, refiled: np.ndarray) -> np.ndarray:
    """Where the refiled faces came from: the folder of the rest of their group.

    They stay under their corrected name only if it was given to other faces too, and no other
    group is larger there.
    """
    faces = pd.DataFrame({"person": people, "folder": folders})
    rest = faces[~refiled & (people >= 0)].value_counts().reset_index().drop_duplicates("person")
    home = rest.set_index("person")["folder"].reindex(people, fill_value=-1).to_numpy()
    size = faces.groupby(["person", "folder"]).transform("size") * (people >= 0)
    leads = size == size.groupby(folders).transform("max")
    stays = leads & (folders >= 0) & np.isin(folders, folders[~refiled])
    return np.where(refiled & ~stays & (home >= 0), home, folders)
