"""The review's questions, in order: findings, doubtful groups, doubtful faces, spot checks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from facelib.clean.findings import REASONS
from facelib.clean.labels import DOUBTFUL_BELOW

FACES_PER_SCREEN = 12
"""An answer reaches only the faces on screen, so a larger group takes several."""
_MOST_SPOT_CHECKED = 3000
_ABOUT_TWO_NAMES = {"same_person", "outnumbered", "shared_photos"}
_ABOUT_A_DOUBTFUL_GROUP = {"second_look", "too_little_evidence"}


@dataclass(frozen=True)
class Question:
    """Who is in these faces?"""

    kind: str
    """That of its finding; or doubtful_group, doubtful_face, hard_to_read or spot_check."""
    faces: list[int]
    """Rows of the gallery, for which one answer is likely to do."""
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
    optional: bool = False
    """Whether it is less likely to hold an error than a doubtful face, and so waits to be asked."""


def review_queue(faces: pd.DataFrame, findings: pd.DataFrame) -> list[Question]:
    """Every open question. ``faces`` are a gallery's, with ``given_name`` as merged.

    No face is in two questions.
    """
    columns = _Faces(faces)
    free = ~columns.corrected
    questions = []
    for question in _about_findings(columns, findings):
        if rows := [row for row in question.faces if free[row]]:
            questions.append(replace(question, faces=rows))
            free[rows] = False

    unreadable = free & columns.doubtful & (columns.reason == REASONS["unreadable"])
    readable = free & columns.doubtful & ~unreadable
    doubts = [columns.question(rows) for rows in _groups(faces, readable)]
    doubts.sort(key=lambda q: (q.kind != "doubtful_group", -_expected_errors(q)))
    promoted = _promote(doubts, findings)
    questions += [*promoted.values(), *(q for i, q in enumerate(doubts) if i not in promoted)]

    for name in dict.fromkeys(columns.name[unreadable]):
        question = columns.question(np.flatnonzero(unreadable & (columns.name == name)))
        questions.append(replace(question, kind="hard_to_read", names=[name] if name else []))
    return questions + _spot_checks(columns, free & ~columns.doubtful)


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


def _spot_checks(faces: _Faces, chosen: np.ndarray) -> list[Question]:
    """The least sure of the other faces, by the screenful, since an odd one out is quickly seen.

    A screen holds faces that have one name, or that have none and come nearest to one name.
    """
    rows = np.flatnonzero(chosen & (faces.confidence.round(4) < 1))
    rows = rows[np.argsort(faces.confidence[rows], kind="stable")[:_MOST_SPOT_CHECKED]]
    alike = defaultdict(list)
    for row in rows:
        nearest = faces.name[row] or faces.runner_up[row] or faces.given[row]
        alike[faces.name[row], nearest].append(row)
    questions = []
    for (name, nearest), group in alike.items():
        odd = "is somebody else" if name else f"is {nearest or 'someone listed'}"
        for start in range(0, len(group), FACES_PER_SCREEN):
            question = faces.question(group[start : start + FACES_PER_SCREEN])
            question = replace(
                question,
                kind="spot_check",
                reason=f"Look for a face that {odd}.",
                names=question.names[:1],
                optional=_expected_errors(question) < 1 - DOUBTFUL_BELOW,
            )
            questions.append(question)
    return sorted(questions, key=_expected_errors, reverse=True)


def _expected_errors(question: Question) -> float:
    return (1 - question.confidence) * len(question.faces)
