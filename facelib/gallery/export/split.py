"""A split into train and test that no unit crosses, and that later changes disturb little.

Each unit or person draws a lot from its photos and the seed, and the lowest lots fill the test
set. An export also records its sides, by photo or face and never by name alone, and the next one
in that folder keeps them.
"""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib.errors import InputError
from facelib.gallery.export.choose import Choice, lots
from facelib.gallery.export.together import face_keys

RECORD = ".facelib-split"
# A person stays in the test set if a correction gives them a training face or two, but not if
# they are merged with someone whom a model has been trained on.
_MOSTLY = 0.75


def divide(choice: Choice, named: pd.DataFrame, options: Mapping[str, Any], out: Path) -> str:
    """Give the chosen faces a `split`, and return the text of the record.

    ``named`` has the faces that were filtered out too. All have their `unit` and `who`.
    """
    share, by, seed = float(options["split"]), options["split_by"], int(options["seed"])
    earlier = _recorded(out / RECORD, [share, by, seed])
    keys, group = (named["sha256"], "unit") if by == "name" else (face_keys(named), "who")
    # Writing a tag into a photo changes its hash, and not its faces' thumbnails.
    was = keys.map(earlier).astype(float).fillna(named["thumbnail_hash"].map(earlier).astype(float))
    faces = choice.faces
    if by == "name":
        # If a new copy links the two sides, training wins: a model may have seen that picture.
        in_test = split_names(faces, share, seed, was.groupby(named["unit"]).min().dropna() == 1)
        sides = in_test.groupby(faces["name"]).transform("nunique")
        needs = "a name with photos of two occasions"
    else:
        was = was.fillna(named["name"].map(earlier).astype(float))  # Format 1 recorded names.
        settled = was.groupby(named["who"]).mean().dropna() >= _MOSTLY
        in_test = faces["who"].isin(split_people(faces["who"], share, seed, settled))
        needs = "photos of two people apart"
    if in_test.nunique() < 2:
        raise InputError(f"`split` leaves one side empty; it needs at least {needs}")
    choice.faces = faces.assign(split=np.where(in_test, "test", "train"))
    if by == "name":
        # Loaders number the classes of each side anew, so both must have the same.
        choice.keep(sides == 2, "the name has too few different photos to split")
    else:
        _leave_out_straddlers(choice, named)
        choice.require_per_name(options["min_per_name"])
        if choice.faces["split"].nunique() < 2:
            raise InputError(f"`split` leaves one side empty; it needs at least {needs}")

    kept = choice.faces
    now = named[group].map(dict(zip(kept[group], kept["split"] == "test", strict=True))).dropna()
    names = set(named["name"])
    record = {key: side for key, side in earlier.items() if key not in names}
    for known_by in (keys, named["thumbnail_hash"]):
        pairs = zip(known_by[now.index], now, strict=True)
        record |= {key: bool(side) for key, side in pairs if key}
    return json.dumps({"options": [share, by, seed], "in_test": record}, sort_keys=True)


def split_names(faces: pd.DataFrame, share: float, seed: int, settled: pd.Series) -> pd.Series:
    """True for about that share of each name's faces. Every name keeps some for training.

    ``settled`` says of some units whether they were in the test set.
    """
    members: dict[str, Counter[str]] = {unit: Counter() for unit in faces["unit"]}
    for unit, name in zip(faces["unit"], faces["name"], strict=True):
        members[unit][name] += 1
    totals = Counter(faces["name"])
    wanted = {name: max(share * total, 1) for name, total in totals.items()}
    test: set[str] = set()
    tested: Counter[str] = Counter()

    def spared(unit: str) -> bool:
        return all(tested[name] + count < totals[name] for name, count in members[unit].items())

    def smallest_new(unit: str) -> tuple[bool, int]:
        return unit in settled.index, members[unit].total()

    def take(unit: str) -> None:
        test.add(unit)
        tested.update(members[unit])

    for unit in settled.index[settled]:
        if unit in members and spared(unit):
            take(unit)
    new = [unit for unit in members if unit not in settled.index]
    new = [new[i] for i in np.argsort(lots(new, seed, "split"))]
    for unit in new:
        # Half the change in each name's squared distance from its share, relative to that share.
        change = sum(
            count * (tested[name] + count / 2 - wanted[name]) / wanted[name]
            for name, count in members[unit].items()
        )
        if change < 0 and spared(unit):
            take(unit)
    # A name without a test face would be left out, so here a training unit may change sides too.
    for unit in sorted([*new, *sorted(members.keys() - {*new, *test})], key=smallest_new):
        if not all(tested[name] for name in members[unit]) and spared(unit):
            take(unit)
    return faces["unit"].isin(test)


def split_people(who: pd.Series, share: float, seed: int, settled: pd.Series) -> list[str]:
    """That share of the people, and at least one, for the test set."""
    people = sorted(set(who))
    wanted = min(max(round(share * len(people)), 1), len(people) - 1)
    test = [person for person in people if settled.get(person)]
    new = [people[i] for i in np.argsort(lots(people, seed, "split")) if people[i] not in settled]
    return test + new[: max(wanted - len(test), 0)]


def _leave_out_straddlers(choice: Choice, named: pd.DataFrame) -> None:
    """A face that a filter took out still shows in its photo, so all named faces count."""
    faces = choice.faces
    sides = named["who"].map(dict(zip(faces["who"], faces["split"], strict=True)))
    group = named["duplicate_group"]
    straddles = sides.groupby(named["sha256"]).transform("nunique") > 1
    straddles |= (sides.groupby(group).transform("nunique") > 1) & (group >= 0)
    lost = faces["sha256"].isin(named["sha256"][straddles])
    choice.keep(~lost, "the photo shows people of both train/ and test/")


def _recorded(path: Path, options: list[Any]) -> dict[str, bool]:
    """The sides of the last export here, if it was split in the same way."""
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        return dict(record["in_test"]) if record["options"] == options else {}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged; delete it to split afresh") from error
