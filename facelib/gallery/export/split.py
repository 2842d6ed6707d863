"""A split into train and test that no picture crosses, and that later photos disturb little.

Each unit or person draws a lot from its own content and the seed, and the lowest lots fill the
test set. An export also records its sides, which the next one in that folder keeps.
"""

import json
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from facelib.errors import InputError
from facelib.gallery.export.choose import Choice, lots

RECORD = ".facelib-split"


def units(faces: pd.DataFrame) -> pd.Series:
    """Faces that are linked by photos or copies share a unit: the hash of its largest photo."""
    photo, group = pd.factorize(faces["sha256"])[0], faces["duplicate_group"].to_numpy()
    ends = photo[group >= 0], len(faces) + pd.factorize(group[group >= 0])[0]
    links = sparse.coo_array((np.ones(len(ends[0])), ends), shape=(2 * len(faces),) * 2)
    linked = faces.assign(
        part=connected_components(links, directed=False)[1][photo],
        area=faces["width"] * faces["height"],
    )
    return linked.sort_values(["area", "sha256"]).groupby("part")["sha256"].transform("last")


def divide(choice: Choice, named: pd.DataFrame, options: Mapping[str, Any], out: Path) -> str:
    """Give the chosen faces, which have a `unit`, a `split`. Returns the text of the record."""
    share, by, seed = float(options["split"]), options["split_by"], int(options["seed"])
    earlier = _recorded(out / RECORD, [share, by, seed])
    faces = choice.faces
    if by == "name":
        in_test = split_names(faces, share, seed, earlier)
    else:
        in_test = faces["name"].isin(split_people(faces["name"], share, seed, earlier))
    choice.faces = faces.assign(split=np.where(in_test, "test", "train"))
    keys = faces["sha256" if by == "name" else "name"]
    sides = earlier | dict(zip(keys, in_test.tolist(), strict=True))
    if by == "people":
        _leave_out_straddlers(choice, named)
        choice.require_per_name(options["min_per_name"])
    if choice.faces["split"].nunique() < 2:
        needs = "a name with two different photos" if by == "name" else "photos of two people apart"
        raise InputError(f"`split` leaves one side empty; it needs at least {needs}")
    return json.dumps({"options": [share, by, seed], "in_test": sides}, sort_keys=True)


def split_names(
    faces: pd.DataFrame, share: float, seed: int, earlier: Mapping[str, bool]
) -> pd.Series:
    """True for about that share of each name's faces. Every name keeps some for training.

    ``earlier`` says of some photos' hashes whether they were in the test set.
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

    def take(unit: str) -> None:
        test.add(unit)
        tested.update(members[unit])

    # If a new copy links the two sides, training wins: a model may have seen that picture.
    settled = faces["sha256"].map(earlier).astype(float).groupby(faces["unit"]).min().dropna()
    for unit in filter(spared, settled.index[settled == 1]):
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
    for unit in sorted(new, key=lambda unit: members[unit].total()):
        if not all(tested[name] for name in members[unit]) and spared(unit):
            take(unit)
    return faces["unit"].isin(test)


def split_people(
    names: pd.Series, share: float, seed: int, earlier: Mapping[str, bool]
) -> list[str]:
    """That share of the names, and at least one, for the test set."""
    people = sorted(set(names))
    wanted = min(max(round(share * len(people)), 1), len(people) - 1)
    test = [name for name in people if earlier.get(name)]
    new = [people[i] for i in np.argsort(lots(people, seed, "split")) if people[i] not in earlier]
    return test + new[: max(wanted - len(test), 0)]


def _leave_out_straddlers(choice: Choice, named: pd.DataFrame) -> None:
    """A face that a filter took out still shows in its photo, so all named faces count."""
    faces = choice.faces
    sides = named["name"].map(dict(zip(faces["name"], faces["split"], strict=True)))
    group = named["duplicate_group"]
    straddles = sides.groupby(named["sha256"]).transform("nunique") > 1
    straddles |= (sides.groupby(group).transform("nunique") > 1) & (group >= 0)
    lost = faces["sha256"].isin(named["sha256"][straddles])
    if lost.any():
        warnings.warn(
            f"left out {faces['sha256'][lost].nunique():,} of the photos, which show people of "
            "both train/ and test/",
            stacklevel=4,
        )
    choice.keep(~lost, "the photo would straddle the split")


def _recorded(path: Path, options: list[Any]) -> dict[str, bool]:
    """The sides of the last export here, if it was split in the same way."""
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        return dict(record["in_test"]) if record["options"] == options else {}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged; delete it to split afresh") from error
