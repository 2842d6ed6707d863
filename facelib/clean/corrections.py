"""What a user's corrections say about the faces that they did not touch."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from facelib.clean.constants import APART, DOUBTFUL_BELOW, LEVEL
from facelib.clean.evidence import Sets, compare
from facelib.clean.findings import found
from facelib.clean.survey import Survey
from facelib.refine.labels import label_matrix

_OLD_WEIGHT = 5  # In version 1.0, a corrected face outweighed this many others.


def hand_over(claims: pd.DataFrame, names: np.ndarray, people: np.ndarray) -> pd.DataFrame:
    """The claims, once the user has said that those names belong to those people."""
    if not len(names):
        return claims
    said = pd.DataFrame({"name": names, "person": people}).drop_duplicates()
    known = claims.merge(said)
    confirmed = known.loc[known["owner"] + known["look"] >= LEVEL, "name"]
    # The looks of an owner who is confirmed keep the name; those of one who is unseated lose it.
    about = claims["name"].isin(names)
    stays = claims["name"].isin(confirmed) & (claims["owner"] + claims["look"] >= LEVEL)
    kept = claims[(~about | stays) & ~claims["person"].isin(people)]
    return pd.concat([kept, said.assign(owner=1.0, look=0.0, level=False)], ignore_index=True)


def follow(
    survey: Survey,
    filed: sparse.csr_array,
    fixed: np.ndarray,
    said: np.ndarray,
    answer: np.ndarray,
    confidence: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The name towards which corrections pull each face, and how hard, from 0 to 1.

    The corrected faces of one person and name are compared as one set. It reaches the rest of
    their group, and the doubtful faces that have one of them as a neighbour. The pull is the
    probability that the face and the set are one person, times, if it would take a face from
    a name, the probability that both are someone other than the name's person.
    """
    towards, pulls = said.copy(), fixed.astype(float)
    if not fixed.any():
        return towards, pulls
    views, people, curves, c = survey.views, survey.people, survey.scale.curves, survey.constants
    marks = pd.DataFrame({"view": views.of_face[fixed], "name": said[fixed]}).drop_duplicates()
    marks["person"] = people[marks["view"]]
    marks["set"] = marks.groupby(["person", "name"]).ngroup()
    corrected = Sets.of(views.Z[marks["view"]], marks["set"].to_numpy())
    faces = pd.DataFrame({"face": np.flatnonzero(~fixed), "own": people[views.of_face[~fixed]]})
    mates = faces.merge(marks.drop_duplicates("set"), left_on="own", right_on="person")
    unsure = faces[confidence[faces["face"]] < DOUBTFUL_BELOW]
    near = views.neighbours[views.of_face[unsure["face"]]]
    near = unsure.loc[unsure.index.repeat(near.shape[1])].assign(view=near.ravel()).merge(marks)
    pairs = pd.concat([mates, near]).drop_duplicates(["face", "set"])
    face, which, name, own, person = (
        pairs[key].to_numpy(int, copy=True) for key in ("face", "set", "name", "own", "person")
    )

    if not len(face):
        return towards, pulls
    view, each, together = views.of_face[face], Sets.of(views.Z), own == person
    group = np.where(own < len(survey.sets.sizes), own, -1)
    likeness, _, odds, _ = compare(each, view, corrected, which, face < 0, curves, c)
    to_group = compare(each, view, survey.sets, group, face >= 0, curves, c).cosine
    between = compare(corrected, which, survey.sets, group, together, curves, c).cosine
    member = (survey.membership * label_matrix(people, survey.membership.shape[1])).sum(axis=1)
    sure, differs = confidence[face] >= DOUBTFUL_BELOW, answer[face] != name
    firm = sure | (member[view] >= DOUBTFUL_BELOW)
    # Two faces are seldom one person, unless they are firmly in one group.
    pull = expit(odds + np.where(together & firm, 0, -np.log(len(people))))

    # In deviations: how much nearer the face is to the set than to its own group, and how much
    # less the set resembles that group than its members do.
    to_group, between, sd = to_group.clip(-1), between.clip(-1), survey.scale.same_sd
    usual = pd.Series(to_group).groupby(own).transform("mean").to_numpy()
    nearer, unlike = (likeness - to_group) / sd, (usual - between) / sd
    claims = survey.claims
    owners = claims[(claims["owner"] > 0.5) & ~claims["level"]]
    owner, named = np.isin(own, owners["person"]), answer[face] >= 0
    # A named person gives up a face that is much nearer to the set. One or two typical faces may
    # have been rejected as poor crops, so their copies are only doubted.
    part = _step(nearer - APART) * np.where(
        (corrected.sizes[which] > 2) | (unlike > APART), 1, 1 / 3
    )
    # A group without a sure name follows its typical members, and so does a sure second look once
    # a third of it is corrected. Sure strangers join an owner only from that owner's folder.
    whole = _step(APART - unlike) ** 2 * ~owner
    share = corrected.sizes[which] / np.bincount(people)[own]
    whole *= np.where(sure & named, (3 * share).clip(max=1) ** 4, 1)
    at_home = pd.Series(filed[face, name] > 0).groupby([own, name]).transform("mean")
    has_owner = np.isin(name, answer[np.isin(people[views.of_face], owners["person"])]) & (
        name >= 0
    )
    whole *= ~(sure & ~named & has_owner & (at_home.to_numpy() <= 0.5))
    pull *= np.where(differs & firm, np.maximum(part * named, whole), 1)

    likest = pd.Series(likeness).groupby(face).idxmax().to_numpy(int)
    towards[face[likest]] = name[likest]
    pulls[face[likest]] = pull[likest] * (1 - survey.weakness**2)
    return towards, pulls


def _step(deviations: np.ndarray) -> np.ndarray:
    """From 0 to 1, within about one deviation."""
    return expit(4 * deviations)


def narrowed(
    survey: Survey, inherited: np.ndarray, fixed: np.ndarray, answer: np.ndarray
) -> pd.DataFrame:
    """Findings for the corrections that took a whole name or group in 1.0, and no longer do."""
    faces = pd.DataFrame({"person": survey.people[survey.views.of_face], "name": answer})
    sizes = faces["person"].value_counts()
    old = faces[inherited].value_counts().rename("marked").reset_index()
    old["rest"] = sizes.loc[old["person"]].to_numpy() - old["marked"]
    keep = faces[~fixed & (answer >= 0)].value_counts().rename("faces").reset_index()
    group = keep.merge(old, on="person", suffixes=("", "_said"))
    group = group[
        (group["name"] != group["name_said"]) & (_OLD_WEIGHT * group["marked"] > group["rest"])
    ]
    name = keep.merge(old, on="name", suffixes=("", "_said"))
    weight = _OLD_WEIGHT * name["rest"] + name["marked"]
    owners = survey.claims.loc[survey.claims["owner"] > 0.5, "person"]
    unseated = name["person"].isin(owners) & ~name["person_said"].isin(owners)
    name = name[unseated & (weight > name["faces"]) & ~name["person"].isin(old["person"])]
    both = pd.concat([group, name]).drop_duplicates("name")
    return found("narrowed_correction", both["name"], both["faces"])
