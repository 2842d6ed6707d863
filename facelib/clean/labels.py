"""`clean_labels`: label refinement that can also answer "nobody listed"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from facelib.clean.cautious import decide_cautiously
from facelib.clean.copies import distinct_views
from facelib.clean.decide import NOBODY, UNDECIDED, decide
from facelib.clean.findings import findings_table
from facelib.clean.scale import Scale, estimate_scale
from facelib.errors import InputError
from facelib.refine.labels import decode_labels, encode_labels
from facelib.search.features import as_features

DOUBTFUL_BELOW = 0.9
"""A face is doubtful if it is undecided, or its confidence is below this."""


@dataclass(frozen=True, eq=False)
class Cleaned:
    """The result of `clean_labels`. Arrays have one entry a face."""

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
    """A number that the faces of one person share; -1 for someone seen once."""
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
        The name that each face was filed under; -1 or "" for none.
    groups : (n,) array, optional
        Each face's photo. A person is seldom twice in one.
    fixed : (n,) boolean array, optional
        Faces whose ``y`` is final. They inform their neighbours; no name means nobody listed.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> people = [0] * 10 + [1] * 10 + [0, 2]
    >>> X = rng.normal(size=(3, 64))[people] + 0.6 * rng.normal(size=(22, 64))
    >>> cleaned = clean_labels(X, ["ann"] * 10 + ["bob"] * 12)
    >>> cleaned.labels[-3:].tolist(), cleaned.status[-3:].tolist()
    (['bob', 'ann', ''], ['kept', 'renamed', 'stranger'])
    """
    return clean_faces(X, y, groups, fixed)


def clean_faces(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    *,
    usual: Scale | None = None,
    without: str = "",
) -> Cleaned:
    """`clean_labels`, with two options that are not public.

    ``usual`` is the embedding's known scale, for a crawl too small to show its own. ``without``
    takes a part out, for ablations: copies, refinement, membership or competition.
    """
    X = as_features(X, "X")
    names, folders = encode_labels(y)
    photos = np.arange(len(X)) if groups is None else np.asarray(groups)
    fixed = np.zeros(len(X), bool) if fixed is None else np.asarray(fixed)
    if not len(X):
        raise InputError("X has no faces")
    for argument, values in (("y", folders), ("groups", photos), ("fixed", fixed)):
        if values.shape != (len(X),):
            raise InputError(f"{argument} has shape {values.shape}, but X has {len(X)} faces")
    if fixed.dtype != bool:
        raise InputError("fixed must be a boolean mask of the faces whose y is final")
    photos = pd.factorize(photos, use_na_sentinel=False)[0]

    scale, same_share = estimate_scale(X, folders, usual)
    views = distinct_views(scale.embed(X), 2 if without == "copies" else scale.copy_cosine)
    # On middling features, folders that look clean have more to lose than to gain.
    if scale.tells_people_apart and (scale.separation >= 3 or same_share < 0.5):
        decision = decide(views, folders, photos, fixed, scale, same_share, without)
    else:
        decision = decide_cautiously(views, folders)

    codes = np.where(fixed, folders, decision.codes)
    status = np.select(
        [codes == NOBODY, codes == UNDECIDED, fixed, codes == folders],
        ["stranger", "undecided", "corrected", "kept"],
        "renamed",
    )
    return Cleaned(
        labels=decode_labels(names, codes.clip(NOBODY)),
        confidence=np.where(fixed, 1.0, decision.confidence),
        status=status,
        findings=findings_table(decision.findings, names),
        duplicate_group=views.duplicate_groups(),
        scale=scale,
        person=codes.clip(NOBODY),
        runner_up=decode_labels(names, np.where(codes == folders, -1, folders)),
        reason=status.astype(object),
    )


@dataclass(frozen=True, eq=False)
class Survey:
    """All that is known of a crawl before any correction."""

    X: ArrayLike
    given: np.ndarray
    groups: ArrayLike | None
    usual: Scale | None


def survey_faces(
    X: ArrayLike,
    given: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    captions: Sequence[tuple[int, str]] | None = None,
    copies: ArrayLike | None = None,
    detector_scores: ArrayLike | None = None,
    usual: Scale | None = None,
) -> Survey:
    """The slow stage of cleaning, which no correction changes."""
    return Survey(X, np.asarray(given), groups, usual)


def decide_names(
    survey: Survey,
    names: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    *,
    owns: ArrayLike | None = None,
    inherited: ArrayLike | None = None,
    merges: Mapping[str, str] | None = None,
) -> Cleaned:
    """The quick stage of cleaning: the survey's answers, with the corrections applied."""
    y = survey.given
    if names is not None and fixed is not None:
        y = np.where(np.asarray(fixed), np.asarray(names), y)
    if merges:
        y = np.array([merges.get(name, name) for name in y.tolist()])
    return clean_faces(survey.X, y, survey.groups, fixed, usual=survey.usual)
