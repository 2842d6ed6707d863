"""The questions that a review asks, in order: findings, doubtful groups, doubtful faces."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

FACES_PER_SCREEN = 12
"""An answer reaches only the faces on screen, so a larger group takes several."""
_MOST_SURE_FACES = 200
_ABOUT_TWO_NAMES = {"same_person", "outnumbered", "shared_photos"}
_ABOUT_A_DOUBTFUL_GROUP = {"second_look", "too_little_evidence"}


@dataclass(frozen=True)
class Question:
    """Who is in these faces?"""

    kind: str
    """The kind of its finding, or else ``doubtful_group``, ``doubtful_face`` or ``sure_face``."""
    faces: list[int]
    """Rows of the gallery, all thought to show one person."""
    proposed: str
    """The name that they have now."""
    confidence: float
    reason: str
    names: list[str]
    """One or two names to compare them with, the likeliest first."""
    finding: bool = False
    owner: str = ""
    """A name that may belong to this person, in place of the one who has it."""
    merge: bool = False
    """Whether the two names may be one person."""


def review_queue(faces: pd.DataFrame, findings: pd.DataFrame) -> list[Question]:
    """Every open question. ``faces`` are a gallery's, with ``given_name`` as merged.

    No face is in two questions. Last come the least sure of the faces that are not doubtful,
    which the page asks about only on request.
    """
    columns = _Faces(faces)
    free = ~columns.corrected
    questions = []
    for question in _about_findings(columns, findings):
        if rows := [row for row in question.faces if free[row]]:
            questions.append(replace(question, faces=rows))
            free[rows] = False

    doubts = [columns.question(rows) for rows in _groups(faces, free & columns.doubtful)]
    doubts.sort(key=lambda q: (q.kind != "doubtful_group", -(1 - q.confidence) * len(q.faces)))
    promoted = _promote(doubts, findings)
    questions += [*promoted.values(), *(q for i, q in enumerate(doubts) if i not in promoted)]

    sure = np.flatnonzero(free & ~columns.doubtful & (columns.confidence < 1))
    least = sure[np.argsort(columns.confidence[sure], kind="stable")[:_MOST_SURE_FACES]]
    return questions + [replace(columns.question([row]), kind="sure_face") for row in least]


class _Faces:
    """The columns as arrays, since thousands of questions each read a few cells."""

    def __init__(self, faces: pd.DataFrame) -> None:
        texts = ("given_name", "name", "runner_up", "reason")
        self.given, self.name, self.runner_up, self.reason = (
            faces[column].to_numpy(object) for column in texts
        )
        self.confidence, self.person = faces["confidence"].to_numpy(), faces["person"].to_numpy()
        self.copies = faces["duplicate_group"].to_numpy()
        self.doubtful = faces["doubtful"].to_numpy(bool)
        self.corrected = faces["corrected"].to_numpy(bool)

    def question(self, rows: Any) -> Question:
        """The plain question about these faces. The least sure one speaks for them all."""
        rows = sorted(map(int, rows), key=self.confidence.__getitem__)
        first = rows[0]
        names = dict.fromkeys([self.name[first], self.runner_up[first], self.given[first]])
        copies = self.copies[first] >= 0 and (self.copies[rows] == self.copies[first]).all()
        return Question(
            kind="doubtful_face" if len(rows) == 1 or copies else "doubtful_group",
            faces=rows,
            proposed=self.name[first],
            confidence=round(float(self.confidence[rows].mean()), 4),
            reason=self.reason[first],
            names=[name for name in names if name][:2],
        )


def _about_findings(faces: _Faces, findings: pd.DataFrame) -> Iterator[Question]:
    """A finding that concerns a second person in a name's folder becomes a question about them."""
    findings = findings[findings["kind"].isin({"two_people", *_ABOUT_TWO_NAMES})]
    if findings.empty:
        return
    recurring = np.flatnonzero(faces.person >= 0)
    filed = pd.Series(recurring).groupby(faces.given[recurring]).agg(list)
    named = pd.Series(faces.person[recurring]).groupby(faces.name[recurring]).agg(set)
    for found in findings.sort_values("faces", ascending=False, kind="stable").itertuples():
        rows = np.array(filed.get(found.name, []), int)
        if found.other_name:
            rows = rows[np.isin(faces.person[rows], list(named.get(found.other_name, [])))]
        else:
            rows = rows[faces.name[rows] != found.name]
        if not len(rows):
            continue
        rows = rows[faces.person[rows] == np.bincount(faces.person[rows]).argmax()]
        checked, rows = rows[faces.corrected[rows]], rows[~faces.corrected[rows]]
        if not len(rows):
            continue
        proposed = pd.Series(faces.name[rows]).mode()[0]
        # The user settles a finding by agreeing with facelib about some of its faces.
        if proposed in faces.name[checked]:
            continue
        question = faces.question(rows[faces.name[rows] == proposed])
        names = dict.fromkeys([proposed, found.other_name, found.name])
        yield replace(
            question,
            kind=found.kind,
            # The surest first, since the question is about the person and not about hard views.
            faces=question.faces[::-1],
            reason=f"{' and '.join(filter(None, [found.name, found.other_name]))}: {found.detail}",
            names=[name for name in names if name][:2],
            finding=True,
            owner="" if proposed == found.name else found.name,
            merge=bool(found.other_name) and proposed in (found.name, found.other_name),
        )


def _groups(faces: pd.DataFrame, chosen: np.ndarray) -> list[np.ndarray]:
    """The chosen rows, with those together that one answer is likely to settle.

    These are near-copies, and the faces of a person who is doubtful as a whole.
    """
    rows = np.flatnonzero(chosen)
    unchecked = faces[~faces["corrected"]]
    in_doubt = faces["person"].map(unchecked.groupby("person")["doubtful"].mean()).to_numpy()[rows]
    person, copies = faces["person"].to_numpy()[rows], faces["duplicate_group"].to_numpy()[rows]
    whole = (person >= 0) & (in_doubt > 0.5)
    keys = pd.DataFrame(
        {
            "name": faces["name"].to_numpy(object)[rows],
            "person": np.where(whole, person, -1),
            "view": np.select([whole, copies >= 0], [-1, copies], len(faces) + rows),
        }
    )
    return [rows[group] for group in keys.groupby(list(keys)).indices.values()]


def _promote(doubts: list[Question], findings: pd.DataFrame) -> dict[int, Question]:
    """Other findings go with the weightiest doubt about their name; by position in ``doubts``."""
    first: dict[str, int] = {}
    for position, question in enumerate(doubts):
        for name in question.names:
            first.setdefault(name, position)
    promoted = {}
    for found in findings[findings["kind"].isin(_ABOUT_A_DOUBTFUL_GROUP)].itertuples():
        if found.name not in first:
            continue
        question = doubts[first[found.name]]
        if question.kind == "doubtful_group":
            promoted[first[found.name]] = replace(
                question,
                kind=found.kind,
                reason=f"{found.name}: {found.detail}",
                owner="" if question.proposed == found.name else found.name,
            )
    return dict(sorted(promoted.items()))
