"""What a user's corrections say about the faces that they did not touch."""

import numpy as np
import pandas as pd
from scipy.special import expit

from facelib.clean.constants import DOUBTFUL_BELOW, LEVEL
from facelib.clean.evidence import Sets, compare
from facelib.clean.findings import found
from facelib.clean.survey import Survey
from facelib.refine.labels import label_matrix

_APART = 2  # Deviations of one person's cosines, by which a part differs from its group.
_OLD_WEIGHT = 5  # In version 1.0, a corrected face outweighed this many others.


def hand_over(claims: pd.DataFrame, names: np.ndarray, people: np.ndarray) -> pd.DataFrame:
    """The claims, once the user has said that those names belong to those people."""
    said = pd.DataFrame({"name": names, "person": people}).drop_duplicates()
    known = claims.merge(said)
    confirmed = known.loc[known["owner"] + known["look"] >= LEVEL, "name"]
    # The looks of an owner who is confirmed keep the name; those of one who is unseated lose it.
    about = claims["name"].isin(names)
    stays = claims["name"].isin(confirmed) & (claims["owner"] + claims["look"] >= LEVEL)
    kept = claims[(~about | stays) & ~claims["person"].isin(people)]
    return pd.concat([kept, said.assign(owner=1.0, look=0.0, level=False)], ignore_index=True)


def followers(
    survey: Survey, fixed: np.ndarray, said: np.ndarray, answer: np.ndarray, confidence: np.ndarray
) -> pd.DataFrame:
    """Each ``face`` that is like corrected ones, with their ``name`` and how hard they ``pull``.

    ``said`` are the names of the ``fixed`` faces; ``answer`` and ``confidence`` are all faces'
    without corrections. The corrected faces of one person and name are compared as one set.
    """
    views, people, curves, c = survey.views, survey.people, survey.scale.curves, survey.constants
    marks = pd.DataFrame({"view": views.of_face[fixed], "name": said}).drop_duplicates()
    marks["person"] = people[marks["view"]]
    marks["set"] = marks.groupby(["person", "name"]).ngroup()
    corrected = Sets.of(views.Z[marks["view"]], marks["set"].to_numpy())
    sets = marks.drop_duplicates("set")[["set", "person", "name"]]

    # A correction reaches the rest of its group, and the doubtful faces that have it as a neighbour.
    faces = pd.DataFrame({"face": np.flatnonzero(~fixed), "own": people[views.of_face[~fixed]]})
    unsure = faces[confidence[faces["face"]] < DOUBTFUL_BELOW]
    near = views.neighbours[views.of_face[unsure["face"]]]
    near = unsure.iloc[np.arange(len(unsure)).repeat(near.shape[1])].assign(view=near.ravel())
    pairs = pd.concat([faces.merge(sets, left_on="own", right_on="person"), near.merge(marks)])
    pairs = pairs.drop_duplicates(["face", "set"])[["face", "set", "name", "own", "person"]]
    face, which, name, own, person = pairs.to_numpy(int).T.copy()

    view, each = views.of_face[face], Sets.of(views.Z)
    group = np.where(own < len(survey.sets.sizes), own, -1)
    inside, outside = np.ones(len(face), bool), np.zeros(len(face), bool)
    likeness, odds, _ = compare(each, view, corrected, which, outside, curves, c)
    to_group = compare(each, view, survey.sets, group, inside, curves, c)[0]
    between = compare(corrected, which, survey.sets, group, own == person, curves, c)[0]
    sure, differs = confidence[face] >= DOUBTFUL_BELOW, answer[face] != name
    pull = expit(odds + np.where((own == person) & ~(sure & differs), 2, -2))

    # A name's owner gives up only a part that is unlike the rest of them.
    sd, claims = survey.scale.same_sd, survey.claims
    owners = claims.loc[(claims["owner"] > 0.5) & ~claims["level"], "person"]
    held = differs & (answer[face] >= 0) & (sure | np.isin(own, owners))
    member = (survey.membership * label_matrix(people, survey.membership.shape[1])).sum(axis=1)
    firm = sure | (member[view] >= DOUBTFUL_BELOW)
    nearer = (likeness - to_group) / sd
    apart = expit(
        4
        * np.minimum(nearer - 0.5, (to_group.clip(survey.scale.same_mean) - between) / sd - _APART)
    )
    doubt = 0.3 * expit(4 * (nearer - _APART))
    pull *= np.where(
        held & (group >= 0), np.where(firm, np.maximum(apart, doubt), expit(4 * nearer)), 1
    )
    pull *= np.exp(-survey.caution)
    table = pd.DataFrame({"face": face, "name": name, "pull": pull, "likeness": likeness})
    return table.sort_values("likeness", kind="stable").drop_duplicates("face", keep="last")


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
