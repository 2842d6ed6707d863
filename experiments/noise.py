"""The one noise model: a simulated crawl of correctly named faces, which keeps the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from facelib.errors import InputError

# Against the owner's faces in the folder. A companion who outnumbered the owner could not be told
# from the owner by any method.
_LARGEST_COMPANION = 0.6


@dataclass(frozen=True, eq=False)
class SimulatedCrawl:
    """Three arrays, with one entry for each face of the crawl, in random order."""

    rows: np.ndarray
    """The face's index among the faces that the crawl was drawn from."""
    given: np.ndarray
    """The name that it is filed under."""
    truth: np.ndarray
    """Its true name; "" for a stranger."""


def simulate_crawl(
    people: np.ndarray,
    listed: np.ndarray,
    *,
    swapped: float = 0.0,
    strangers: float = 0.0,
    companions: float = 0.5,
    seed: int = 0,
) -> SimulatedCrawl:
    """File the faces that ``listed`` picks (indices or a mask) under noisy names.

    ``people`` is the true name of every face on offer. A share ``swapped`` of the listed faces
    gets another listed name. Faces of unlisted people are added, to each folder in proportion,
    until they are a share ``strangers`` of the crawl. Up to a share ``companions`` of those are
    people who recur under one name; the others appear once.
    """
    if not (0 <= swapped <= 1 and 0 <= strangers < 1 and 0 <= companions <= 1):
        raise InputError("swapped, strangers and companions are shares between 0 and 1")
    rng = np.random.default_rng(seed)
    people = np.asarray(people)
    rows = np.arange(len(people))[listed]
    names, truth = np.unique(people[rows], return_inverse=True)

    given = truth.copy()
    wrong = rng.choice(len(rows), round(swapped * len(rows)), replace=False)
    if len(wrong) and len(names) < 2:
        raise InputError("swapped names need at least two listed people")
    given[wrong] = (truth[wrong] + rng.integers(1, max(len(names), 2), len(wrong))) % len(names)

    total = round(len(rows) * strangers / (1 - strangers))
    quota = np.diff(np.round(np.cumsum([0, *np.bincount(truth)]) * total / len(rows))).astype(int)
    owners = np.bincount(truth[given == truth], minlength=len(names))
    unlisted = np.flatnonzero(~np.isin(people, names))
    extra = _draw_strangers(people, unlisted, quota, owners, companions, rng)

    order = rng.permutation(len(rows) + total)
    return SimulatedCrawl(
        rows=np.concatenate([rows, *extra]).astype(int)[order],
        given=names[np.concatenate([given, np.repeat(np.arange(len(names)), quota)])][order],
        truth=np.concatenate([names[truth], np.full(total, "")])[order],
    )


def _draw_strangers(
    people: np.ndarray,
    unlisted: np.ndarray,
    quota: np.ndarray,
    owners: np.ndarray,
    companions: float,
    rng: np.random.Generator,
) -> list[list[int]]:
    """For each folder, ``quota`` faces. No stranger turns up in two folders."""
    members = pd.Series(unlisted).groupby(people[unlisted]).indices.values()
    albums = [rng.permutation(unlisted[album]).tolist() for album in members]
    albums = [albums[i] for i in rng.permutation(len(albums))]
    albums.sort(key=lambda album: min(len(album), 4))  # Companions come off the end.

    folders: list[list[int]] = [[] for _ in quota]
    for folder in rng.permutation(len(quota)):
        largest, wanted = int(_LARGEST_COMPANION * owners[folder]), int(companions * quota[folder])
        while albums and len(albums[-1]) > 1:
            room = min(largest, wanted - len(folders[folder]))
            if room < 2:
                break
            folders[folder] += albums.pop()[:room]

    missing = quota.sum() - sum(map(len, folders))
    if missing > len(albums):
        raise InputError(f"strangers: {missing} more unlisted people are needed, of {len(albums)}")
    once = iter(rng.permutation([album[0] for album in albums]).tolist())
    return [
        faces + [next(once) for _ in range(size - len(faces))]
        for faces, size in zip(folders, quota, strict=True)
    ]
