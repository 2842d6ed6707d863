"""Each face's probability of each name: a sparse table whose last column, -1, is nobody listed."""

from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.clean.constants import (
    BLIND,
    DOUBTED,
    DOUBTFUL_BELOW,
    LEVEL,
    LUCKY,
    NEGLIGIBLE,
    RELIABLE,
    STEEPEST,
)
from facelib.clean.corrections import drawn_away, spoken_for, with_answers
from facelib.clean.evidence import Sets, cosines
from facelib.clean.findings import first_reason
from facelib.clean.survey import Survey
from facelib.search.vote import best_names, vote

Table: TypeAlias = sparse.csr_array


def table(rows: ArrayLike, names: ArrayLike, values: ArrayLike, shape: tuple[int, int]) -> Table:
    values, rows, names = np.broadcast_arrays(values, rows, names)
    return Table((values, (rows, names % shape[1])), shape)


class Answers(NamedTuple):
    name: np.ndarray
    confidence: np.ndarray
    runner_up: np.ndarray
    status: np.ndarray
    reason: np.ndarray
    twin: np.ndarray
    """Whether another face of the photo has the same name, and fits it better."""


def answer_faces(
    survey: Survey,
    claims: pd.DataFrame,
    filed: Table,
    said: pd.DataFrame,
    denied: pd.DataFrame,
    coined: np.ndarray,
) -> Answers:
    """The likeliest name of each face.

    ``said`` has the ``name`` of each corrected ``face``, and ``denied`` names that faces lack.
    """
    view, c = survey.views.of_face, survey.constants
    rows, person = np.arange(len(view)), survey.people[view]
    P, spared = _with_caution(survey, _name_probabilities(survey, claims, filed), filed)
    before, best_before, _ = _best_two(P)
    pull = np.zeros(len(rows))
    # On weak features a group means too little for a correction to spread in it.
    if survey.scale.tells_people_apart and len(said) + len(denied):
        spoken = spoken_for(survey, claims, said, coined)
        follows = np.isin(person, spoken.loc[spoken["all_follow"], "person"])
        follows |= np.isin(person, spoken["person"]) & (best_before < 1 - c.noticed)
        claims = with_answers(claims, spoken)
        P = P * ~follows[:, None] + _name_probabilities(survey, claims, filed) * follows[:, None]
        answer = _best_two(P)[0]
        refused = denied[answer[denied["face"]] == denied["name"]]
        towards, pull = drawn_away(survey, pd.concat([said, refused.assign(name=-1)]), answer)
        P = _pulled(P, towards, pull)
    barred = P * table(denied["face"], denied["name"], 1.0, P.shape).minimum(1)
    P = P - barred + table(rows, -1, barred.sum(axis=1), P.shape)
    fixed, towards = np.isin(rows, said["face"]), before.copy()
    towards[said["face"]] = said["name"]
    answer, best, runner_up = _best_two(_pulled(P, towards, fixed))
    moved = (answer != before) | (best > best_before + c.noticed)

    level = claims[claims["level"]]
    undecided = np.isin(person, level["person"]) & np.isin(answer, [-1, *level["name"]]) & ~spared
    if not survey.scale.tells_people_apart:
        undecided |= (answer < 0) & (filed[rows, np.full(len(rows), -1)] > 0)
    undecided &= ~fixed
    runner_up = np.where(undecided & (answer >= 0), answer, runner_up)
    answer[undecided] = -1
    twin, unreadable = _weaker_twins(survey, answer, fixed), survey.unreadable[view] & ~fixed
    confidence = _calibrated(best, survey) * np.where(twin | unreadable, DOUBTED, 1) * ~undecided

    kept, recurs = filed[rows, answer] > 0, person < len(survey.sets.sizes)
    statuses = {"undecided": undecided, "stranger": answer < 0, "corrected": fixed, "kept": kept}
    claim = claims.groupby("person")[["owner", "look"]].max().reindex(person, fill_value=0)
    reason = first_reason(
        corrected=fixed,
        denied=barred.sum(axis=1) > 0.5,
        look_alike=twin,
        level=undecided,
        follows=moved,
        contradicted=(pull > c.noticed) & (answer >= 0),
        weak=spared,
        unreadable=unreadable,
        look=(answer >= 0) & (claim["look"] > claim["owner"]),
        contested=claim["owner"].between(c.noticed, 1 - c.noticed),
        marginal=(answer >= 0) & (confidence < DOUBTFUL_BELOW),
        kept=(answer >= 0) & kept,
        renamed=answer >= 0,
        near=confidence < DOUBTFUL_BELOW,
        companion=recurs,
        alone=~recurs,
    )
    status = np.select(list(statuses.values()), list(statuses), "renamed")
    return Answers(answer, confidence, runner_up, status, reason, twin)


def _weaker_twins(survey: Survey, answer: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """The faces that share their photo and name with one that fits better, and is not a copy."""
    views = survey.views
    faces = pd.DataFrame({"photo": survey.photos, "name": answer, "view": views.of_face})
    faces = faces[(answer >= 0) & faces.duplicated(["photo", "name"], keep=False)]
    twin = np.zeros(len(answer), bool)
    if len(faces):
        name = faces["name"].to_numpy(copy=True)
        means = Sets.of(views.Z[views.of_face], answer).directions
        fit = cosines(views.Z, views.of_face[faces.index], means, name)
        faces = faces.iloc[np.lexsort((-fit, ~fixed[faces.index]))]
        twin[faces.index] = faces["view"] != faces.groupby(["photo", "name"])["view"].transform(
            "first"
        )
    return twin & ~fixed


def _name_probabilities(survey: Survey, claims: pd.DataFrame, filed: Table) -> Table:
    """The sum over people of P(the face shows the person) P(the person has the name)."""
    shape = survey.membership.shape[1], filed.shape[1]
    claims = claims.assign(has=claims["owner"] + claims["look"]).query("has > @NEGLIGIBLE")
    has = table(claims["person"], claims["name"], claims["has"], shape).minimum(1)
    P = (survey.membership @ has)[survey.views.of_face]
    # One person under two names stays under each, until the user merges them.
    own = P * filed
    others, total = P - own, own.sum(axis=1)
    room = (1 - total).clip(0) / others.sum(axis=1).clip(1e-300)
    P = own / total.clip(1)[:, None] + others * room.clip(0, 1)[:, None]
    return Table(P + table(np.arange(len(total)), -1, (1 - P.sum(axis=1)).clip(0), P.shape))


def _with_caution(survey: Survey, P: Table, filed: Table) -> tuple[Table, np.ndarray]:
    """On weak features, a given name stays unless its probability falls below a bar.

    The bar follows the risk, which is the errors to expect per name changed. It is 1 without risk,
    and at a half, where a change does no good, no face gets below it. Also returns the faces that
    keep their name in this way.
    """
    c = survey.constants
    weakness = np.clip(RELIABLE - survey.scale.separation, 0, 1)
    if not (weakness and c.caution):
        return P, np.zeros(P.shape[0], bool)
    given = best_names(P * filed + NEGLIGIBLE * filed)
    answer, best, _ = _best_two(P)
    changed = ((given != answer) | (best < LEVEL)) & (given < P.shape[1] - 1)
    risk = weakness * np.sum(1 - best + weakness * c.mistrust) / max(changed.sum(), 1)
    if c.blind:  # Where the features show next to nothing, so do the model's own doubts.
        assured = survey.scale.separation - LUCKY / len(survey.people)
        risk = max(risk, np.interp(assured, BLIND, (1, 0)))
    bar = NEGLIGIBLE ** ((2 * risk) ** 2)
    spared = changed & (P[np.arange(len(given)), given].clip(NEGLIGIBLE) >= bar)
    return _pulled(P, given, LEVEL * spared), spared


def _calibrated(probability: np.ndarray, survey: Survey) -> np.ndarray:
    """The confidence. The model's doubts count for less in a crawl with few hard views.

    They keep their order, and the same ones make a face doubtful in any crawl.
    """
    doubt, limit, c = 1 - probability, 1 - DOUBTFUL_BELOW, survey.constants
    power = np.clip((c.hard_share / survey.hard_share) ** c.fading, 1, STEEPEST)
    slight = np.interp(doubt, (0, c.noticed), (0, 1)) ** power
    middling = np.interp(doubt, (c.noticed, 0.5), (0, 1)) ** power
    return 1 - limit * slight - (0.5 - limit) * middling - (doubt - 0.5).clip(0)


def _pulled(P: Table, names: np.ndarray, pull: np.ndarray) -> Table:
    """The probabilities, with each row drawn some of the way towards one name."""
    return Table(P * (1 - pull)[:, None] + table(np.arange(len(pull)), names, pull, P.shape))


def _best_two(P: Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each face's answer and its probability, and the likeliest other name."""
    ranked, probability = vote(np.arange(P.shape[0])[:, None], P, 3)
    ranked[ranked == P.shape[1] - 1] = -1
    runner_up = np.where(ranked[:, 1] >= 0, ranked[:, 1], ranked[:, 2])
    return ranked[:, 0], probability[:, 0].clip(0, 1), runner_up
