"""Which of a gallery's named faces go into an export, and why the others do not."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from facelib.errors import InputError
from facelib.faces.crawl import BOX

_LIMITS = {
    "min_confidence": "confidence",
    "min_size": "size",
    "min_sharpness": "sharpness",
    "max_yaw": "yaw",
    "min_detector_score": "detector_score",
}
CONTESTED = "two people claim the name, and the review asks which"


@dataclass
class Choice:
    """The faces that are still in, and what each reason took out."""

    faces: pd.DataFrame
    left_out: dict[str, int] = field(default_factory=dict)
    """For each reason, the number of faces."""
    names_left_out: dict[str, str] = field(default_factory=dict)
    """For each name that has no face left, the reason that took its last."""

    def keep(self, passes: pd.Series, reason: str) -> None:
        if dropped := int((~passes).sum()):
            self.left_out[reason] = self.left_out.get(reason, 0) + dropped
            names = set(self.faces["name"])
            self.faces = self.faces[passes.reindex(self.faces.index)].copy()
            self.names_left_out |= dict.fromkeys(sorted(names - set(self.faces["name"])), reason)
        if self.faces.empty:
            counts = "; ".join(f"{reason}: {count:,}" for reason, count in self.left_out.items())
            why = f". Faces left out: {counts}" if counts else ""
            raise InputError(f"no named face is left to export{why}")

    def require_per_name(self, least: int | None) -> None:
        counts = self.faces["name"].map(self.faces["name"].value_counts())
        self.keep(counts >= (least or 0), f"`min_per_name={least}`")


def settled_faces(named: pd.DataFrame, findings: pd.DataFrame, filed: pd.Series) -> Choice:
    """Hold back the names that wait for the user, and give each picture one label.

    ``filed`` is the given name of every face in the gallery. Of a picture's names, a corrected one
    wins, then the one with more faces, and then the one whose folder holds fewer of other people.
    """
    contested = set(findings.loc[findings["kind"] == "two_people", "name"])
    # Where the two are level, the cleaner has named neither.
    level = sorted(contested - set(named["name"]))
    choice = Choice(named, names_left_out=dict.fromkeys(level, CONTESTED))
    choice.keep(~named["name"].isin(contested) | named["corrected"], CONTESTED)

    faces = choice.faces
    group = faces["duplicate_group"]
    place = faces.groupby(["sha256", *BOX]).ngroup()
    claims = faces[["name", "corrected"]].assign(
        picture=group.where(group >= 0, -1 - place),
        faces=faces["name"].map(faces["name"].value_counts()),
        filed=faces["name"].map(filed.value_counts()).fillna(0),
    )
    claims = claims.sort_values(
        ["corrected", "faces", "filed", "name"], ascending=[False, False, True, True]
    )
    label = claims.groupby("picture")["name"].transform("first")
    choice.keep(claims["name"] == label, "the picture goes under another name")
    return choice


def choose_faces(
    choice: Choice, options: Mapping[str, Any], shared: tuple[set[str], set[str]]
) -> None:
    """Apply `export`'s options in turn. ``shared`` has the names and the photos to leave out."""
    named = choice.faces
    choice.keep(~named["name"].isin(shared[0]), "the person is in an excluded gallery")
    choice.keep(~choice.faces["photo"].isin(shared[1]), "the photo is in an excluded gallery")
    for argument, column in _LIMITS.items():
        if (limit := options.get(argument)) is None:
            continue
        if named[column].isna().all():
            raise InputError(
                f"`{argument}` cannot be used: this gallery has no {column}. `clean_photos` "
                'measures it if run on the photos with `features="sface"`'
            )
        values = choice.faces[column]
        passes = values.abs() <= limit if argument == "max_yaw" else values >= limit
        choice.keep(passes, f"`{argument}={limit}`")
    if options.get("no_duplicates"):
        choice.keep(~_spare_copies(choice.faces), "a larger copy is kept")
    choice.require_per_name(options.get("min_per_name"))
    if most := options.get("max_per_name"):
        faces = choice.faces
        order = np.lexsort(
            (lots(faces["sha256"], options["seed"], "cap"), faces["doubtful"], _spare_copies(faces))
        )
        choice.keep(faces.iloc[order].groupby("name").cumcount() < most, f"`max_per_name={most}`")


def lots(keys: Iterable[str], seed: int, purpose: str) -> np.ndarray:
    """A random number for each key, which no other key has any bearing on."""
    digests = (hashlib.sha256(f"{purpose} {seed} {key}".encode()).digest() for key in keys)
    return np.array([int.from_bytes(digest[:7]) for digest in digests], np.int64)


def _spare_copies(faces: pd.DataFrame) -> pd.Series:
    """True for all but the largest of each name's copies of one picture."""
    largest_first = faces.sort_values("size", ascending=False, kind="stable")
    spare = largest_first.duplicated(["name", "duplicate_group"])
    return spare.reindex(faces.index) & (faces["duplicate_group"] >= 0)
