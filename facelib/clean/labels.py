"""`clean_labels`: label refinement that can also answer "nobody listed"."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.clean.constants import DOUBTFUL_BELOW, LEVEL
from facelib.clean.corrections import followers, hand_over, narrowed
from facelib.clean.findings import REASONS, findings_table
from facelib.clean.scale import Scale
from facelib.clean.survey import Survey, one_per_face, survey_faces
from facelib.errors import InputError
from facelib.refine.labels import decode_labels, encode_labels, label_matrix
from facelib.search.features import as_features
from facelib.search.vote import vote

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
        Each face's photo. A person is seldom twice in one.
    fixed : (n,) boolean array, optional
        Faces whose ``y`` is final; no name means nobody listed. Faces very like them follow.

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
    inherited: ArrayLike | None = None,
    merges: Mapping[str, str] | None = None,
) -> Cleaned:
    """The quick stage of cleaning: the survey's answers, with the corrections applied.

    ``names`` are final where ``fixed``. ``owns`` marks the fixed faces whose person is the one
    that the name belongs to, and ``inherited`` those corrected in version 1.0. ``merges`` maps
    names to their new ones, or to "" to drop them.
    """
    view, n = survey.views.of_face, len(survey.views.of_face)
    fixed, owns = _mask(fixed, "fixed", n), _mask(owns, "owns", n)
    classes, merged, said = _all_names(survey.names, names, fixed, merges or {})
    person = survey.people[view]
    claims = survey.claims.assign(name=merged[survey.claims["name"]])
    if (owns := owns & (said >= 0)).any():
        claims = hand_over(claims, said[owns], person[owns])
    claims = claims[claims["name"] >= 0]
    face, name = survey.filed["face"].to_numpy(), merged[survey.filed["name"]]
    filed = _table(face, name, 1.0, (n, len(classes) + 1)).minimum(1)

    P, weak = _probabilities(survey, claims, filed)
    answer, confidence, _ = _best_two(P)
    level = claims[claims["level"]]
    undecided = (
        np.isin(person, level["person"])
        & ~weak
        & ((answer < 0) | (confidence < LEVEL) | np.isin(answer, level["name"]))
    )
    undecided |= (answer < 0) & (survey.caution > 1) & (name[:n] < 0)
    P = _mixed(P, np.full(n, -1), np.where(answer >= 0, 0.45 * survey.look_alike[view], 0))
    pull = np.zeros(n)
    towards = answer.copy()
    if fixed.any():
        moved = followers(survey, fixed, said[fixed], answer, np.where(undecided, 0, confidence))
        pull[moved["face"]], towards[moved["face"]] = moved["pull"], moved["name"]
        # A name is given once in a photo: a look-alike does not become sure by resembling it.
        pull *= 1 - survey.look_alike[view] * (towards >= 0)
        pull[fixed], towards[fixed] = 1, said[fixed]
        P = _mixed(P, towards, pull)
    before, doubted = answer, undecided | (confidence < DOUBTFUL_BELOW)
    answer, confidence, runner_up = _best_two(P)
    followed = (pull > 0.5) & (answer == towards)
    undecided &= ~followed
    unreadable = survey.unreadable[view] & ~fixed
    confidence = np.where(undecided, 0, np.where(unreadable, 0.85, 1) * confidence)
    runner_up = np.where(undecided & (answer >= 0), answer, runner_up)
    answer = np.where(undecided, -1, answer)

    kept = filed[np.arange(n), answer] > 0
    status = np.select(
        [undecided, answer < 0, fixed, kept],
        ["undecided", "stranger", "corrected", "kept"],
        "renamed",
    )
    claim = claims.groupby("person")[["owner", "look"]].max().reindex(person, fill_value=0)
    recurs = person < len(survey.sets.sizes)
    reasons = {
        "corrected": fixed,
        "follows": followed & (doubted | (answer != before)),
        "contradicted": (pull > 1 - DOUBTFUL_BELOW) & (answer != towards) & (answer >= 0),
        "level": undecided,
        "weak": weak,
        "look_alike": (answer >= 0) & (0.45 * survey.look_alike[view] > 1 - DOUBTFUL_BELOW),
        "unreadable": unreadable,
        "look": (answer >= 0) & (claim["look"] > claim["owner"]),
        "contested": claim["owner"].between(1 - DOUBTFUL_BELOW, DOUBTFUL_BELOW),
        "kept": (answer >= 0) & kept,
        "renamed": answer >= 0,
        "near": confidence < DOUBTFUL_BELOW,
        "companion": recurs,
        "alone": np.ones(n, bool),
    }
    first = np.argmax(list(reasons.values()), axis=0)

    findings = survey.findings[~survey.findings["person"].isin(person[fixed])]
    named, paired = findings["name"] >= 0, findings["other_name"] >= 0
    findings = findings.assign(
        name=merged[findings["name"]], other_name=merged[findings["other_name"]]
    )
    gone = (named & (findings["name"] < 0)) | (paired & (findings["other_name"] < 0))
    gone |= paired & (findings["name"] == findings["other_name"])
    gone |= findings["kind"].isin(["two_people", "same_person"]) & findings["name"].isin(said[owns])
    findings = findings[~gone]
    if (inherited := _mask(inherited, "inherited", n) & fixed).any():
        findings = pd.concat([findings, narrowed(survey, inherited, fixed, answer)])

    looks = survey.claims[survey.claims["look"] >= DOUBTFUL_BELOW]
    whole = np.arange(survey.membership.shape[1])
    whole[looks["person"]] = looks["main"]
    return Cleaned(
        labels=decode_labels(classes, answer),
        confidence=confidence.clip(0, 1),
        status=status,
        findings=findings_table(findings, classes),
        duplicate_group=survey.duplicate_group,
        scale=survey.scale,
        person=np.where(recurs, whole[person], -1),
        runner_up=decode_labels(classes, runner_up),
        reason=np.array([REASONS[key] for key in reasons], object)[first],
    )


def _mask(values: ArrayLike | None, argument: str, n: int) -> np.ndarray:
    mask = np.zeros(n, bool) if values is None else one_per_face(values, argument, n)
    if mask.dtype != bool:
        raise InputError(f"{argument} must be a boolean mask, with one entry for each face")
    return mask


def _all_names(
    surveyed: np.ndarray, names: ArrayLike | None, fixed: np.ndarray, merges: Mapping[str, str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The names after merges and corrections, and where the surveyed and the fixed ones are in it."""
    new, said = surveyed[:0], np.full(len(fixed), -1)
    if fixed.any():
        new, codes = encode_labels(names)
        said[fixed] = codes[fixed]
    both = np.append(surveyed, new)
    if merges:
        both = np.array([merges.get(name, name) for name in both.tolist()], object)
    classes, position = encode_labels(both)
    merged, new = np.split(position, [len(surveyed)])
    return classes, np.append(merged, -1), np.append(new, -1)[said]


def _table(
    rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]
) -> sparse.csr_array:
    """A sparse table whose last column, -1, stands for nobody listed."""
    values, rows, columns = np.broadcast_arrays(values, rows, columns)
    return sparse.csr_array((values, (rows, columns % shape[1])), shape)


def _probabilities(
    survey: Survey, claims: pd.DataFrame, filed: sparse.csr_array
) -> tuple[sparse.csr_array, np.ndarray]:
    """Each face's probability of each name, and the faces whose name only caution has kept."""
    n, width = filed.shape
    claims = claims[claims["owner"] + claims["look"] > 1e-7]
    shape = survey.membership.shape[1], width
    bears = _table(claims["person"], claims["name"], claims["owner"] + claims["look"], shape)
    P = (survey.membership @ bears.minimum(1))[survey.views.of_face]
    # One person under two names stays under each, until the user merges them.
    own = P * filed
    others, total = P - own, own.sum(axis=1)
    room = (1 - total).clip(0) / others.sum(axis=1).clip(1e-300)
    P = own / total.clip(1)[:, None] + others * room.clip(0, 1)[:, None]
    P = sparse.csr_array(P + _table(np.arange(n), -1, (1 - P.sum(axis=1)).clip(0), (n, width)))
    if not survey.caution:
        return P, np.zeros(n, bool)

    given = vote(np.arange(n)[:, None], own + 1e-9 * filed)[0][:, 0]
    answer, best, _ = _best_two(P)
    handicap = np.where(answer < 0, survey.caution, min(survey.caution, 6))
    favoured = np.log(P[np.arange(n), given].clip(1e-7)) + handicap > np.log(best)
    weak = (
        favoured & (given < width - 1) & ((given != answer) | (survey.caution > 1) & (best < LEVEL))
    )
    P = _mixed(P, given, np.where(weak, LEVEL, 0))
    return _mixed(
        P, np.where(weak | (answer >= 0), -1, given), np.full(n, -np.expm1(-survey.caution) / 8)
    ), weak


def _mixed(P: sparse.csr_array, names: np.ndarray, pull: np.ndarray) -> sparse.csr_array:
    """The probabilities, each row drawn towards one name."""
    return sparse.csr_array(
        P * (1 - pull)[:, None] + _table(np.arange(len(pull)), names, pull, P.shape)
    )


def _best_two(P: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each face's answer and its probability, and the likeliest other name; -1 for nobody."""
    ranked, probability = vote(np.arange(P.shape[0])[:, None], P, 3)
    ranked[ranked == P.shape[1] - 1] = -1
    return ranked[:, 0], probability[:, 0], np.where(ranked[:, 1] >= 0, ranked[:, 1], ranked[:, 2])
