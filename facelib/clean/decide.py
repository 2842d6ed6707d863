"""The cleaner's steps in order: people first, names second, then each face."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from facelib.clean.copies import Views
from facelib.clean.findings import Finding
from facelib.clean.membership import Membership, propose, weigh
from facelib.clean.owners import Owners, choose_owners
from facelib.clean.people import group_views
from facelib.clean.scale import Scale

NOBODY, UNDECIDED, FREE = -1, -2, -3

_ROUNDS = 2
_FIXED_WEIGHT = 5  # A corrected face outweighs this many uncorrected ones.


@dataclass(frozen=True, eq=False)
class Decision:
    codes: np.ndarray
    """(n,) each face's name, NOBODY or UNDECIDED."""
    confidence: np.ndarray
    findings: list[Finding]


def decide(
    views: Views,
    folders: np.ndarray,
    photos: np.ndarray,
    fixed: np.ndarray,
    scale: Scale,
    same_share: float,
    without: str = "",
) -> Decision:
    """``folders`` are the faces' given names, and final where ``fixed``."""
    held = np.full(len(views.Z), FREE)
    held[views.of_face[fixed]] = folders[fixed]

    def settle(people: np.ndarray, locked: np.ndarray) -> tuple[np.ndarray, Membership]:
        """Move each view to its likeliest person, a few times over."""
        for step in range(_ROUNDS + 1):
            eligible = np.bincount(people, minlength=2 * len(people)) > 1
            eligible[people[locked]] = True
            if step == 0:
                proposed = propose(views, people, eligible, scale)
                proposed[:] = -1 if without == "refinement" else proposed
            membership = weigh(views, people, eligible, proposed, folders, photos, scale)
            moved = membership.likeliest()
            if step < _ROUNDS and without != "membership":
                alone = len(people) + np.arange(len(people))
                people = np.where(locked, people, np.where(moved >= 0, moved, alone))
        return people, membership

    def owners_of(people: np.ndarray, pinned: np.ndarray) -> Owners:
        support, seen = _support(views, people, folders, photos, pinned, held)
        sizes = np.bincount(people, minlength=len(pinned))
        return choose_owners(support, seen, sizes, compete=without != "competition")

    people = group_views(views, folders[views.first_face], scale, same_share)
    people, membership = settle(people, np.zeros(len(people), bool))
    pinned = np.full(2 * len(people), FREE)
    owners = owners_of(people, pinned)
    if fixed.any():
        people, pinned = _follow_corrections(people, held, _names_of(owners, pinned))
        people, membership = settle(people, held != FREE)
        owners = owners_of(people, pinned)
    return _name_faces(views, people, membership, owners, pinned, held, folders)


def _support(
    views: Views,
    people: np.ndarray,
    folders: np.ndarray,
    photos: np.ndarray,
    pinned: np.ndarray,
    held: np.ndarray,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The weight and the number of each person's distinct photos under each name.

    A search for a name returns that person alone more often than it returns a companion alone,
    so a face weighs less the more faces share its photo.
    """
    person = people[views.of_face]
    faces = pd.DataFrame(
        {"name": folders, "person": person, "view": views.of_face, "photo": photos}
    )
    crowd = faces.drop_duplicates(["photo", "person"]).groupby("photo").size()
    faces["weight"] = crowd.loc[photos].to_numpy() ** -0.5
    # Confirming one face vouches for the rest of its group. The corrected faces themselves weigh
    # no more than others, or a few hard views given back to the owner would unseat the owner.
    faces.loc[(pinned[person] != FREE) & (held[views.of_face] == FREE), "weight"] *= _FIXED_WEIGHT
    faces = faces[(folders >= 0) & ((pinned[person] == FREE) | (pinned[person] == folders))]
    faces = faces.drop_duplicates(["name", "view"]).drop_duplicates(["name", "person", "photo"])
    cells, shape = (faces["name"], faces["person"]), (folders.max() + 1, len(pinned))
    return (
        sparse.csr_array((faces["weight"], cells), shape=shape),
        sparse.csr_array((np.ones(len(faces)), cells), shape=shape),
    )


def _names_of(owners: Owners, pinned: np.ndarray) -> np.ndarray:
    """Each person's name, NOBODY or UNDECIDED."""
    names = np.full(len(pinned), NOBODY)
    names[[person for _, person in owners.undecided]] = UNDECIDED
    primary = np.flatnonzero((owners.person >= 0) & ~owners.alias)
    names[owners.person[primary]] = primary
    return np.where(pinned == FREE, names, pinned)


def _follow_corrections(
    people: np.ndarray, held: np.ndarray, names: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Regroup the views, and return the name that corrections pin on each person.

    A person takes the name of most of their corrected views, unless they have another name on
    many more photos. Corrected views that disagree with their person become a person apart.
    """
    sizes = np.bincount(people, minlength=len(names))
    votes = pd.DataFrame({"person": people, "name": held})[held != FREE].value_counts()
    votes = votes.reset_index().drop_duplicates("person")
    person, name, count = votes.to_numpy().T
    wins = (names[person] < 0) | (names[person] == name)
    wins |= _FIXED_WEIGHT * count > sizes[person] - count
    pinned = np.full(len(names), FREE)
    pinned[person[wins]] = name[wins]

    apart = (held != FREE) & (held != pinned[people])
    keys = np.column_stack([people, np.where(apart, held, pinned[people])])
    groups, people = np.unique(keys, axis=0, return_inverse=True)
    pinned[:] = FREE
    pinned[: len(groups)] = groups[:, 1]
    return people, pinned


def _name_faces(
    views: Views,
    people: np.ndarray,
    membership: Membership,
    owners: Owners,
    pinned: np.ndarray,
    held: np.ndarray,
    folders: np.ndarray,
) -> Decision:
    names = _names_of(owners, pinned)
    certainty = np.where(
        (names >= 0) & (pinned == FREE), np.append(owners.certainty, 1)[names.clip(-1)], 1
    )
    codes = np.where(held == FREE, names[people], held)

    offered = np.where(membership.candidates >= 0, names[membership.candidates], NOBODY)
    named = (membership.probability * (offered == codes[:, None])).sum(axis=1)
    named[np.bincount(people)[people] == 1] = 1  # A name's only face rests on its certainty alone.
    nobody = 1 - (membership.probability * (offered >= 0)).sum(axis=1)
    confidence = np.select([codes >= 0, codes == NOBODY], [named * certainty[people], nobody], 0)

    codes, confidence, person, free = (
        values[views.of_face] for values in (codes, confidence, people, held == FREE)
    )
    # If the name went to the wrong person, someone else who recurs in the folder is no stranger.
    rival = (codes == NOBODY) & (np.bincount(people)[person] > 1) & free
    confidence[rival] *= np.append(owners.certainty, 1)[folders[rival]]
    # One person under two names stays under each, until the user merges them.
    stays = (np.append(owners.person, -1)[folders] == person) & free
    return Decision(np.where(stays, folders, codes), confidence.clip(0, 1), owners.findings)
