"""`clean_labels`: label refinement that can also answer "nobody listed"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib.clean.answers import answer_faces, table
from facelib.clean.constants import DOUBTFUL_BELOW
from facelib.clean.corrections import hand_over, with_copies
from facelib.clean.findings import findings_table, look_alikes, unsettled
from facelib.clean.scale import Scale
from facelib.clean.survey import Survey, one_per_face, survey_faces
from facelib.errors import InputError
from facelib.refine.labels import decode_labels, encode_labels
from facelib.search.features import as_features

__all__ = ["DOUBTFUL_BELOW", "Cleaned", "Survey", "clean_labels", "decide_names", "survey_faces"]


@dataclass(frozen=True, eq=False)
class Cleaned:
    """The result of `clean_labels`. Arrays have one entry for each face."""

    labels: np.ndarray
    """A name of ``y``, or no name: -1 among integers, "" among strings."""
    confidence: np.ndarray
    """The estimated probability that the answer is right; 0 where undecided."""
    status: np.ndarray
    """``kept``, ``renamed``, ``corrected``, ``stranger`` or ``undecided``."""
    findings: pd.DataFrame
    """Columns ``kind``, ``name``, ``other_name``, ``faces`` and ``detail``."""
    duplicate_group: np.ndarray
    """A number that near-copies share; -1 for a face without any."""
    scale: Scale
    """Not public: what a gallery needs to name new faces."""
    person: np.ndarray
    """A number that the faces of one person share, listed or not; -1 for someone seen once."""
    runner_up: np.ndarray
    """The likeliest name besides the answer, or no name."""
    reason: np.ndarray
    """Why the face got its answer, in plain words."""


def clean_labels(
    X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, fixed: ArrayLike | None = None
) -> Cleaned:
    """Correct weak names, and take the name from faces that show nobody on the list.

    Parameters
    ----------
    X : (n, d) array
        Any face embedding; its scale is estimated from the data.
    y : (n,) array of integers or strings
        The name that each face was filed under; -1, "" or a missing value for none.
    groups : (n,) array, optional
        Each face's photo; -1, "" or a missing value if unknown. A photo counts once.
    fixed : (n,) boolean array, optional
        Faces whose ``y`` is final; no name means nobody listed. Their copies and groups follow.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> people = [0] * 10 + [1] * 10 + [0, 2]
    >>> X = rng.normal(size=(3, 64))[people] + 0.6 * rng.normal(size=(22, 64))
    >>> cleaned = clean_labels(X, ["ann"] * 10 + ["bob"] * 12)
    >>> cleaned.labels[-3:].tolist(), cleaned.status[-3:].tolist()
    (['bob', 'ann', ''], ['kept', 'renamed', 'stranger'])
    """
    X = as_features(X, "X")
    refiled = None if fixed is None else _mask(fixed, "fixed", len(X))
    return decide_names(survey_faces(X, y, groups, refiled=refiled), y, fixed)


def decide_names(
    survey: Survey,
    names: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    *,
    owns: ArrayLike | None = None,
    coined: ArrayLike | None = None,
    not_names: Sequence[tuple[int, str]] = (),
    merges: Mapping[str, str] | None = None,
) -> Cleaned:
    """The quick stage of cleaning: the survey's answers, with the corrections applied.

    ``names`` are final where ``fixed``. ``owns`` marks the fixed faces whose person is the one
    that the name belongs to, and ``coined`` those whose name was a new one when they were given it.
    ``not_names`` pairs faces with names that they must not get.
    ``merges`` maps given names to their new ones, or to "" to drop them; the other arguments
    hold the new names already.
    """
    n, person = len(survey.photos), survey.people[survey.views.of_face]
    fixed = _mask(fixed, "fixed", n)
    classes, merged, name = _all_names(survey.names, names, fixed, merges or {})
    owns = _mask(owns, "owns", n) & (name >= 0)
    claims = survey.claims.assign(name=merged[survey.claims["name"]]).query("name >= 0")
    claims = hand_over(claims, name[owns], person[owns])
    shape = n, len(classes) + 1
    filed = table(survey.filed["face"], merged[survey.filed["name"]], 1.0, shape).minimum(1)

    said = pd.DataFrame({"face": np.flatnonzero(fixed), "name": name[fixed]})
    said = with_copies(said, survey.duplicate_group).drop_duplicates("face", keep="last")
    denied = pd.DataFrame(list(not_names), columns=["face", "name"]).astype({"face": int})
    denied["name"] = pd.Index(classes).get_indexer(pd.Index(denied["name"]))
    denied = with_copies(denied[denied["name"] >= 0], survey.duplicate_group)
    answers = answer_faces(survey, claims, filed, said, denied, _mask(coined, "coined", n))

    faces = pd.DataFrame({"person": person, "name": answers.name, "photo": survey.photos})
    open_findings = unsettled(survey.findings, merged, faces, person[fixed], name[owns])
    findings = pd.concat([open_findings, look_alikes(faces, answers.twin)])
    return Cleaned(
        labels=decode_labels(classes, answers.name),
        confidence=answers.confidence,
        status=answers.status,
        findings=findings_table(findings, classes),
        duplicate_group=survey.duplicate_group,
        scale=survey.scale,
        person=survey.person_of_face(),
        runner_up=decode_labels(classes, answers.runner_up),
        reason=answers.reason,
    )


def _mask(values: ArrayLike | None, argument: str, n: int) -> np.ndarray:
    mask = np.zeros(n, bool) if values is None else one_per_face(values, argument, n)
    if mask.dtype != bool:
        raise InputError(f"{argument} must be a boolean mask, with one entry for each face")
    return mask


def _all_names(
    surveyed: np.ndarray, names: ArrayLike | None, fixed: np.ndarray, merges: Mapping[str, str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All names after the merges, and the positions of the surveyed and the fixed ones."""
    new, said = surveyed[:0], np.full(len(fixed), -1)
    if names is not None and fixed.any():
        new, codes = encode_labels(names)
        said[fixed] = codes[fixed]
    if merges:
        surveyed = np.array([merges.get(name, name) for name in surveyed.tolist()], object)
    classes, position = encode_labels(np.append(surveyed, new))
    merged, new = np.split(position, [len(surveyed)])
    return classes, np.append(merged, -1), np.append(new, -1)[said]
