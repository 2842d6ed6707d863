"""What the cleaner tells a user: about the names, and about each face."""

import numpy as np
import pandas as pd
from scipy import sparse

from facelib.clean.constants import DOUBTFUL_BELOW, ENOUGH, RIVAL
from facelib.refine.labels import decode_labels

_DETAILS = {
    "two_people": "A second person has {faces} distinct photos under this name, and was not given "
    "it. Check whose name it is.",
    "same_person": "{faces} distinct photos under this name show the person of the other name. "
    "Both names keep their faces. Merge them, or reject the wrong one.",
    "outnumbered": "The person of the other name has {faces} distinct photos here, more than this "
    "name's own. If both names are one person, merge them.",
    "shared_photos": "{faces} faces under this name are copies of faces under the other name. "
    "Check whether one folder was copied into the other.",
    "second_look": "{faces} distinct photos may show this person in another look, or someone "
    "who resembles them. Keep or reject some of them, and the others follow.",
    "look_alikes": "In {faces} photos, two faces fit this name. The weaker fit is doubtful: it "
    "may be a relative or a look-alike, or the photo may be a collage.",
    "unreadable": "In {faces} photos, every face is hard to read, as when it is upside down or "
    "blurred. These faces count for little, and are doubtful.",
    "too_little_evidence": "Too few distinct photos agree on who this is. Check them, or add more.",
    "weak_features": "These features, or so few faces, do not tell people apart well. Names were "
    "kept unless the evidence against them was plain.",
}

REASONS = {
    "corrected": "You corrected this face.",
    "denied": "It fits a name that you said is not its own.",
    "follows": "It is very like a face that you corrected.",
    "contradicted": "It fits this name, but is very like a face that you corrected otherwise.",
    "level": "No one person stands out under its name.",
    "weak": "The features are too weak for a sure answer, so the given name is favoured.",
    "look_alike": "Another face in this photo fits the name at least as well.",
    "unreadable": "The face is hard to read.",
    "look": "Its group looks like this person in another look.",
    "contested": "Too few photos, or another person under the name, leave the name in doubt.",
    "marginal": "It resembles this person, but less than most of their photos do.",
    "kept": "It matches the main person under its name.",
    "renamed": "It matches the main person under another name.",
    "near": "It somewhat resembles the runner-up, but not enough.",
    "companion": "It shows someone who recurs, but is not the main person under any name.",
    "alone": "It matches nobody else in these photos.",
}


def found(
    kind: str, name: object, faces: object, other_name: object = -1, person: object = -1
) -> pd.DataFrame:
    """Findings of one kind. A correction to the ``person`` settles one."""
    columns = {"name": name, "other_name": other_name, "faces": faces, "person": person}
    arrays = np.broadcast_arrays(*(np.atleast_1d(np.asarray(a, int)) for a in columns.values()))
    return pd.DataFrame(dict(zip(columns, arrays, strict=True))).assign(kind=kind)


def find_problems(
    claims: pd.DataFrame, filed: pd.DataFrame, unreadable: np.ndarray, *, weak: bool
) -> pd.DataFrame:
    faces = filed.drop_duplicates("face")
    if weak:
        return pd.concat([found("weak_features", -1, len(faces)), _shared_photos(faces)])
    ranked = claims.sort_values(["owner", "support"], ascending=False, kind="stable")
    leaders = ranked.drop_duplicates("name")
    owners = leaders[~leaders["level"] & (leaders["owner"] > 0.4)]
    first_name = owners.sort_values("support").groupby("person")["name"].last()
    claims = claims.assign(
        leads=claims.index.isin(leaders.index),
        owns=claims.index.isin(owners.index),
        most=claims["name"].map(leaders.set_index("name")["photos"]),
        home=first_name.reindex(claims["person"], fill_value=-1).to_numpy(),
    )
    photos, most, elsewhere = claims["photos"], claims["most"], claims["home"] != claims["name"]
    listed, others = (claims["home"] >= 0) & elsewhere, ~claims["leads"] & (claims["home"] < 0)
    others &= ~claims["person"].isin(faces.loc[unreadable[faces["view"]], "person"])
    kinds = {
        "same_person": claims["owns"] & listed,
        "outnumbered": ~claims["leads"] & listed & (photos > most) & (photos > 1),
        "two_people": others & (claims["look"] < 0.5) & (photos >= (RIVAL * most).clip(2)),
        "second_look": others & (claims["look"] > 1 - DOUBTFUL_BELOW) & (photos >= ENOUGH),
        "too_little_evidence": claims["leads"] & (photos < ENOUGH) & ~(claims["owns"] & listed),
    }
    tables = []
    for kind, where in kinds.items():
        rows = claims[where].sort_values("photos", ascending=False).drop_duplicates("name")
        pair = kind in ("same_person", "outnumbered")
        other, person = (rows["home"], -1) if pair else (-1, rows["person"])
        tables.append(found(kind, rows["name"], rows["photos"], other, person))
    # Strangers in the background are often blurred, and are no fault of their photo.
    readable = faces.loc[~unreadable[faces["view"]], "photo"]
    lost = faces[~faces["photo"].isin(readable) & (faces["name"] >= 0)]
    blurred = lost.groupby("name")["photo"].nunique()
    blurred = blurred[blurred >= ENOUGH]
    return pd.concat([*tables, found("unreadable", blurred.index, blurred), _shared_photos(faces)])


def look_alikes(faces: pd.DataFrame, twin: np.ndarray) -> pd.DataFrame:
    """The names that two faces of a photo share far more often than the other names do.

    Every crawl has collages and posters, which the other names stand for.
    """
    twice = faces[twin].groupby("name")["photo"].nunique()
    seen = faces[faces["name"] >= 0].drop_duplicates(["name", "photo"])["name"].value_counts()
    photos = seen.loc[twice.index]
    usual = photos * (twice.sum() - twice) / (seen.sum() - photos).clip(1)
    twice = twice[twice >= ENOUGH * usual.clip(1)]
    return found("look_alikes", twice.index, twice)


def _shared_photos(faces: pd.DataFrame) -> pd.DataFrame:
    """Folders that hold at least half of a smaller folder's views."""
    view, name = faces.loc[faces["name"] >= 0, ["view", "name"]].drop_duplicates().to_numpy().T
    shape = (len(faces), name.max(initial=0) + 1)
    holds = sparse.csr_array((np.ones(len(view)), (view, name)), shape)
    both = (holds.T @ holds).tocoo()
    larger, smaller = both.coords
    size = both.diagonal()
    rank = np.argsort(np.argsort(size, kind="stable"))
    keep = (rank[larger] > rank[smaller]) & (both.data >= (size[smaller] / 2).clip(ENOUGH))
    return found("shared_photos", larger[keep], both.data[keep], smaller[keep])


def unsettled(
    findings: pd.DataFrame,
    merged: np.ndarray,
    faces: pd.DataFrame,
    corrected: np.ndarray,
    owned: np.ndarray,
) -> pd.DataFrame:
    """The findings that remain after merges, and corrections of those people and names.

    ``faces`` has each face's ``person``, and the ``name`` that it has now.
    """
    name, other = merged[findings["name"]], merged[findings["other_name"]]
    gone = (findings["name"] >= 0) & ((name < 0) | (name == other))
    gone |= ((findings["other_name"] >= 0) & (other < 0)) | findings["person"].isin(corrected)
    gone |= findings["kind"].isin(["two_people", "same_person"]) & np.isin(name, owned)
    rivals = faces[faces["person"].isin(findings["person"])]
    has = rivals[["person", "name"]].value_counts().reset_index().drop_duplicates("person")
    has_name = findings["person"].map(has.set_index("person")["name"]) == name
    gone |= (findings["kind"] == "two_people") & has_name
    return findings.assign(name=name, other_name=other)[~gone]


def findings_table(findings: pd.DataFrame, names: np.ndarray) -> pd.DataFrame:
    table = findings.sort_values("name", kind="stable", ignore_index=True)
    for column in ("name", "other_name"):
        table[column] = decode_labels(names, table[column].to_numpy(int))
    pairs = zip(table["kind"], table["faces"], strict=True)
    table["detail"] = [_DETAILS[kind].format(faces=faces) for kind, faces in pairs]
    return table[["kind", "name", "other_name", "faces", "detail"]]


def first_reason(**applies: np.ndarray | pd.Series) -> np.ndarray:
    """For each face, the sentence of the first reason that applies to it."""
    first = np.argmax(np.array(list(applies.values())), axis=0)
    return np.array([REASONS[key] for key in applies], object)[first]
