"""The order and the content of the review's questions."""

import numpy as np
import pandas as pd

from facelib.clean.findings import REASONS
from facelib.gallery.review.queue import review_queue

FINDING = ["kind", "name", "other_name", "faces", "detail"]


def queue_of(runs, findings=(), **columns):
    """Each run is a given name, a name, a person, a confidence and a number of faces."""
    rows = [run[:-1] for run in runs for _ in range(run[-1])]
    faces = pd.DataFrame(rows, columns=["given_name", "name", "person", "confidence"])
    usual = {"runner_up": "", "reason": "Why.", "duplicate_group": -1, "corrected": False}
    faces = faces.assign(doubtful=faces["confidence"] < 0.9, **usual | columns)
    return review_queue(faces, pd.DataFrame(findings, columns=FINDING))


def test_findings_come_first_then_groups_then_faces_by_their_expected_errors():
    runs = [
        ("a", "a", 0, 1.0, 4),
        ("a", "a", 0, 0.8, 1),
        ("a", "a", 0, 0.5, 1),
        ("a", "", 1, 0.85, 2),
        ("b", "b", 2, 0.7, 3),
        ("b", "", 3, 1.0, 2),
        ("b", "", -1, 0.95, 3),
        ("a", "a", 0, 0.99, 2),
    ]
    questions = queue_of(runs, [("two_people", "b", "", 2, ""), ("unheard_of", "a", "", 1, "")])
    assert [(question.kind, sorted(question.faces)) for question in questions] == [
        ("two_people", [11, 12]),
        ("doubtful_group", [8, 9, 10]),
        ("doubtful_group", [6, 7]),
        ("doubtful_face", [5]),
        ("doubtful_face", [4]),
        ("spot_check", [13, 14, 15]),
        ("spot_check", [16, 17]),
    ]
    assert [question.optional for question in questions] == [False] * 6 + [True]
    assert questions[0].owner == "b" and not questions[0].merge


def test_faces_that_are_hard_to_read_are_asked_together_and_last():
    reasons = [REASONS["unreadable"]] * 3 + ["Why."]
    questions = queue_of([("a", "", -1, 0.5, 3), ("a", "", -1, 0.8, 1)], reason=reasons)
    assert [question.faces for question in questions] == [[3], [0, 1, 2]]


def test_a_finding_stays_until_the_user_agrees_about_some_of_its_faces():
    finding = [("outnumbered", "a", "b", 3, "")]
    corrected = np.arange(8) == 7
    for last, left in (("b", []), ("c", [[5, 6]])):
        runs = [("a", "a", 0, 1.0, 2), ("b", "b", 1, 1.0, 3), ("a", "b", 1, 1.0, 2)]
        questions = queue_of([*runs, ("a", last, 1, 1.0, 1)], finding, corrected=corrected)
        assert [sorted(question.faces) for question in questions] == left
    assert questions[0].merge and questions[0].names == ["b", "a"]


def test_every_doubtful_face_is_asked_once_and_no_checked_face_at_all():
    rng = np.random.default_rng(0)
    names = ["", "a", "b", "c"]
    kinds = ["two_people", "same_person", "second_look", "too_little_evidence", "weak_features"]
    for _ in range(20):
        runs = [
            (*rng.choice(names, 2).tolist(), rng.integers(-1, 4), rng.choice([0, 0.6, 0.95, 1]), 2)
            for _ in range(15)
        ]
        corrected = rng.random(30) < 0.2
        findings = [
            (kind, rng.choice(names[1:3]), "c" if kind == "same_person" else "", 2, "")
            for kind in kinds
        ]
        copies = rng.integers(-5, 3, 30).clip(-1)
        questions = queue_of(runs, findings, corrected=corrected, duplicate_group=copies)
        times = np.bincount([row for question in questions for row in question.faces], None, 30)
        doubtful = np.repeat([run[3] < 0.9 for run in runs], 2)
        assert times.max() == 1 and times[doubtful & ~corrected].all()
        assert not times[corrected].any()
        assert all(runs[row // 2][1] == q.proposed for q in questions for row in q.faces)
