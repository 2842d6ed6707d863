"""What a user's corrections say about the faces that they did not touch.

A correction reaches its face's copies and its face's group, and no further.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from facelib.clean.constants import APART, DOUBTFUL_BELOW, LEVEL, OVERRULING, STANDING
from facelib.clean.evidence import Sets, cosines
from facelib.clean.survey import Survey
from facelib.refine.labels import label_matrix


def with_copies(said: pd.DataFrame, duplicate_group: np.ndarray) -> pd.DataFrame:
    """The rows of ``face`` and ``name``, after the same rows for each face's copies."""
    if said.empty:
        return said
    copies = pd.DataFrame({"face": np.arange(len(duplicate_group)), "group": duplicate_group})
    groups = said[["name"]].assign(group=duplicate_group[said["face"]]).drop_duplicates(keep="last")
    return pd.concat([groups.merge(copies[duplicate_group >= 0])[["face", "name"]], said])


def hand_over(claims: pd.DataFrame, names: np.ndarray, people: np.ndarray) -> pd.DataFrame:
    """The claims, once the user has said that those names belong to those people."""
    if not len(names):
        return claims
    said = pd.DataFrame({"name": names, "person": people}).drop_duplicates()
    holds = claims["owner"] + claims["look"] >= LEVEL
    # The looks of an owner who is confirmed keep the name; those of one who is unseated lose it.
    stays = holds & claims["name"].isin(claims[holds].merge(said)["name"])
    return with_answers(claims[~claims["name"].isin(names) | stays], said)


def with_answers(claims: pd.DataFrame, said: pd.DataFrame) -> pd.DataFrame:
    """The claims, with each ``person`` of ``said`` sure of their ``name`` there, or of none."""
    sure = said.loc[said["name"] >= 0, ["person", "name"]].assign(owner=1.0, look=0.0, level=False)
    return pd.concat([claims[~claims["person"].isin(said["person"])], sure], ignore_index=True)


def spoken_for(
    survey: Survey, claims: pd.DataFrame, said: pd.DataFrame, coined: np.ndarray
) -> pd.DataFrame:
    """Each ``person`` whose group takes a ``name`` from its corrected faces.

    It is the answer that most of them have, and they must be typical of the group. A face may be
    rejected as a poor crop, so an owner is never overruled, and a sure look only by many faces.

    Where ``all_follow`` is false, only doubtful faces follow. That is so if the corrected faces may
    well be someone else. Since strangers may be alike only in their sunglasses, it is also so if
    the name has an owner and the group is not mostly filed under it. A group with a ``coined`` face
    got a name of its own, whoever shares it since.
    """
    marks = _marks(survey, said)
    belongs = survey.membership.multiply(label_matrix(survey.people, survey.membership.shape[1]))
    view = marks["view"]
    marks = marks.assign(likeness=survey.likeness[view], belongs=belongs.sum(axis=1)[view])
    votes = marks.groupby(["person", "name"], as_index=False).agg(
        size=("view", "size"), likeness=("likeness", "mean"), belongs=("belongs", "mean")
    )
    votes = votes[votes["size"] > votes.groupby("person")["size"].transform("sum") / 2]
    size = np.bincount(survey.people)[votes["person"]]
    usual = np.bincount(survey.people, survey.likeness)[votes["person"]] / size
    votes = votes.assign(share=votes["size"] / size)
    votes = votes[votes["likeness"] > usual - APART * survey.scale.same_sd]

    filed = claims.groupby(["person", "name"])["photos"].sum()
    at_home = filed / filed.groupby("person").transform("sum") > 0.5
    joins = votes["name"].isin(claims.loc[claims["owner"] > 0.5, "name"])
    joins &= ~votes["person"].isin(survey.people[survey.views.of_face[coined]])
    filed_there = votes.set_index(["person", "name"]).index.isin(filed.index[at_home])
    votes = votes.assign(all_follow=(votes["belongs"] >= DOUBTFUL_BELOW) & (~joins | filed_there))

    held = claims.merge(votes, on="person", suffixes=("", "_said"))
    held = held[held["name"] != held["name_said"]]
    owns = (held["owner"] > 0.5) & ~held["level"]
    sure = (held["owner"] + held["look"] >= DOUBTFUL_BELOW) & (held["share"] < OVERRULING)
    free = ~votes["person"].isin(held.loc[owns | sure, "person"])
    return votes.loc[free, ["person", "name", "all_follow"]]


def drawn_away(
    survey: Survey, said: pd.DataFrame, answer: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The name towards which corrections pull each face, and how hard, from 0 to 1.

    A group may hide a look-alike. So corrected faces with another answer pull the faces of their
    group that are much nearer to them than to the group, and the more of them, the harder.
    """
    marks, view = _marks(survey, said), survey.views.of_face
    marks["set"] = marks.groupby(["person", "name"]).ngroup()
    sets = Sets.of(survey.views.Z[marks["view"]], marks["set"].to_numpy())
    faces = pd.DataFrame({"face": np.arange(len(view)), "person": survey.people[view]})
    pairs = faces.merge(marks.drop_duplicates("set"))
    face, name, which = (pairs[key].to_numpy(int, copy=True) for key in ("face", "name", "set"))
    size = sets.sizes[which]
    likeness = cosines(survey.views.Z, view[face], sets.sums, which) / size
    nearer = (likeness - survey.likeness[view[face]]) / survey.scale.same_sd
    pull = expit(4 * (nearer - APART)) * size / (size + STANDING) * (name != answer[face])

    likest = pd.Series(likeness).groupby(face).idxmax().to_numpy(int)
    towards, pulls = answer.copy(), np.zeros(len(answer))
    towards[face[likest]], pulls[face[likest]] = name[likest], pull[likest]
    return towards, pulls


def _marks(survey: Survey, said: pd.DataFrame) -> pd.DataFrame:
    """The corrected views, with their people."""
    view = survey.views.of_face[said["face"]]
    marks = pd.DataFrame({"view": view, "person": survey.people[view], "name": said["name"].array})
    return marks.drop_duplicates()
