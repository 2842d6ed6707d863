"""The user's word holds: the one place that says what a log of decisions means today.

The newest decision about a picture stands, for all its copies. A name in a row means whoever had
that name at the time, so it follows later renames and no earlier one. The review page repeats
this for the decisions that it has not handed over yet, in front/replay.js.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from facelib.faces.crawl import BOX
from facelib.gallery.corrections import match_faces, picture_numbers, with_hashes
from facelib.spelling import name_key, usual_spellings


@dataclass(frozen=True, eq=False)
class Said:
    """What the user has said about a gallery of n faces, in today's names."""

    log: pd.DataFrame
    """Every row, with its names as they are usually spelt, its ``face`` or -1, and ``in_force``."""
    fixed: np.ndarray
    """(n,) whether the user has named or rejected the face."""
    names: np.ndarray
    """(n,) the name of each fixed face; "" for nobody listed."""
    owns: np.ndarray
    """(n,) whether the whole name was handed to the face's person."""
    coined: np.ndarray
    """(n,) whether the face's name was a new one when the user gave it."""
    not_names: list[tuple[int, str]]
    """Faces, each with a name that it must not get."""
    merges: dict[str, str]
    """What the faces filed under a name are called now, where that differs."""


def replay(log: pd.DataFrame, faces: pd.DataFrame, listed: Sequence[str]) -> Said:
    """``log`` has the oldest decision first, and ``listed`` are the crawl's names."""
    log = with_hashes(log, faces).reset_index(drop=True)
    face, pictures = match_faces(log, faces), picture_numbers(faces)
    places = log[["sha256", *BOX]].itertuples(index=False, name=None)
    about = [pictures[i] if i >= 0 else place for i, place in zip(face, places, strict=True)]
    typed, key = _unpadded(log, listed)
    actions = log["action"].tolist()
    new, old = ([key[name] for name in typed[column]] for column in ("name", "old_name"))
    undone = log["decided_at"].isin(log["name"][log["action"] == "undo"]) | (
        log["action"] == "undo"
    )
    in_force = _in_force(np.flatnonzero(~undone).tolist(), actions, about, new, old)
    spelling = _spellings(typed, in_force, key, listed)
    is_new = _is_new(in_force, new, old, {key[name] for name in listed})

    # Going back in time, each name's fate is known by the time that a row uses it.
    today: dict[str, str] = {}
    named: dict[Hashable, tuple[str, bool, bool]] = {}
    barred: dict[Hashable, set[str]] = defaultdict(set)
    for row in np.flatnonzero(in_force)[::-1].tolist():
        name = today.get(new[row], spelling[new[row]])
        if old[row]:
            today[old[row]] = name
        elif actions[row] == "not":
            barred[about[row]].add(name)
        elif name in barred.get(about[row], ()):
            in_force[row] = False
        else:
            named[about[row]] = name, actions[row] == "owner", is_new[row]

    fixed, owns, coined = np.zeros((3, len(faces)), bool)
    names, not_names = np.full(len(faces), "", object), []
    for i in np.flatnonzero(np.isin(pictures, pictures[face[face >= 0]])).tolist():
        if pictures[i] in named:
            fixed[i], (names[i], owns[i], coined[i]) = True, named[pictures[i]]
        else:
            not_names += [(i, name) for name in sorted(barred[pictures[i]]) if name]
    log = log.assign(
        name=np.array([spelling[name] for name in new], object),
        old_name=np.array([spelling[name] for name in old], object),
        face=face,
        in_force=in_force,
    )
    # An undo holds a time, and a change of spelling shows only in the names as they were typed.
    literal = (log["action"] == "undo") | (log["name"] == log["old_name"])
    log.loc[literal, ["name", "old_name"]] = typed[literal]
    merges = {name: today.get(key[name], name) for name in listed}
    merges = {name: now for name, now in merges.items() if name != now}
    return Said(log, fixed, names, owns, coined, not_names, merges)


def _in_force(
    rows: list[int], actions: list[str], about: list[Hashable], new: list[str], old: list[str]
) -> np.ndarray:
    """Whether each row still stands, once those ``rows`` have been said in turn."""
    stands = np.zeros(len(actions), bool)
    of_picture: dict[Hashable, list[int]] = defaultdict(list)
    merges_of: dict[str, list[int]] = defaultdict(list)
    giving: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        earlier = merges_of[old[row]] if old[row] else of_picture[about[row]]
        if not old[row]:
            ended = [i for i in earlier if actions[row] != "not"]
        elif actions[row] == "withdraw":
            ended = [i for i in earlier if new[row] in ("", new[i])][-1:]
        else:
            # To rename a name that nobody has had since its last merge is to revise that merge.
            holder = next((i for i in reversed(giving[old[row]]) if stands[i]), -1)
            ended = [i for i in earlier[-1:] if i > holder]
        for i in ended:
            stands[i] = False
            earlier.remove(i)
        if actions[row] != "withdraw":
            stands[row] = True
            earlier.append(row)
        if actions[row] not in ("withdraw", "not"):
            giving[new[row]].append(row)
    return stands


def _is_new(in_force: np.ndarray, new: list[str], old: list[str], listed: set[str]) -> list[bool]:
    """Whether each row gives a name that nobody on the list had at that time."""
    taken, is_new = set(listed), []
    for stands, name, old_name in zip(in_force, new, old, strict=True):
        is_new.append(bool(name) and name not in taken)
        if stands and old_name in taken:
            taken.remove(old_name)
            taken.add(name)
    return is_new


def _unpadded(log: pd.DataFrame, listed: Sequence[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """The log's two columns of names, and the `name_key` of those and of the listed names.

    Many data sets number their people, and a spreadsheet saves 0000045 as 45.
    """
    numbers = {name.lstrip("0") or "0": name for name in listed if name.isdigit()}
    numbers |= {name: name for name in listed}
    typed = log[["name", "old_name"]].map(lambda name: numbers.get(name, name)).astype(object)
    return typed, {name: name_key(name) for name in {*typed.to_numpy().ravel(), *listed}}


def _spellings(
    typed: pd.DataFrame, in_force: np.ndarray, key: dict[str, str], listed: Sequence[str]
) -> dict[str, str]:
    """For each key: the spelling that a rename asked for, the listed one, or the first typed."""
    standing = typed[in_force].to_numpy().tolist()
    asked = [name for name, old_name in standing if key[name] == key[old_name]]
    first = [name for name, _ in reversed(standing)]
    tidy = {key[name]: name for name in [*key, *first, *listed, *asked]}
    usual = usual_spellings(tidy.values())
    return {name: usual[spelt] for name, spelt in tidy.items()}
