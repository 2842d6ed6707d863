"""Each face's probability of each name: a sparse table whose last column, -1, is nobody listed."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.clean.constants import LEVEL, MISTRUST
from facelib.clean.survey import Survey
from facelib.search.vote import best_names, tally, vote

Table = sparse.csr_array


def table(rows: ArrayLike, names: ArrayLike, values: ArrayLike, shape: tuple[int, int]) -> Table:
    values, rows, names = np.broadcast_arrays(values, rows, names)
    return Table((values, (rows, names % shape[1])), shape)


def name_probabilities(survey: Survey, claims: pd.DataFrame, filed: Table) -> Table:
    """The sum over people of P(the face shows the person) P(the person has the name)."""
    shape = survey.membership.shape[1], filed.shape[1]
    claims = claims.assign(has=claims["owner"] + claims["look"]).query("has > 1e-7")
    has = table(claims["person"], claims["name"], claims["has"], shape).minimum(1)
    P = (survey.membership @ has)[survey.views.of_face]
    # One person under two names stays under each, until the user merges them.
    own = P * filed
    others, total = P - own, own.sum(axis=1)
    room = (1 - total).clip(0) / others.sum(axis=1).clip(1e-300)
    P = own / total.clip(1)[:, None] + others * room.clip(0, 1)[:, None]
    return Table(P + table(np.arange(len(total)), -1, (1 - P.sum(axis=1)).clip(0), P.shape))


def with_caution(survey: Survey, P: Table, filed: Table) -> tuple[Table, np.ndarray]:
    """On weak features, give back the names that the model takes on too little evidence.

    Also returns which faces those are. The model is not believed beyond odds of 1 / `MISTRUST`,
    unless the labels of a face's neighbours agree with it.
    """
    if not survey.caution:
        return P, np.zeros(P.shape[0], bool)
    rows, views = np.arange(P.shape[0]), survey.views
    given = best_names(P * filed + 1e-9 * filed)
    answer, best, _ = best_two(P)
    votes = tally(views.neighbours, filed[views.first_face])
    lead = (votes[views.of_face, answer] - votes[views.of_face, given]).clip(0) * (answer >= 0)
    least = MISTRUST * np.exp(-(lead**2) / 8)
    favoured = np.log(P[rows, given].clip(least) / best) + survey.caution > 0
    unsettled = (given != answer) | ((best < LEVEL) & survey.weak)
    spared = favoured & unsettled & (given < P.shape[1] - 1)
    return pulled(P, given, LEVEL * spared), spared


def pulled(P: Table, names: np.ndarray, pull: np.ndarray) -> Table:
    """The probabilities, with each row drawn some of the way towards one name."""
    return Table(P * (1 - pull)[:, None] + table(np.arange(len(pull)), names, pull, P.shape))


def best_two(P: Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each face's answer and its probability, and the likeliest other name."""
    ranked, probability = vote(np.arange(P.shape[0])[:, None], P, 3)
    ranked[ranked == P.shape[1] - 1] = -1
    runner_up = np.where(ranked[:, 1] >= 0, ranked[:, 1], ranked[:, 2])
    return ranked[:, 0], probability[:, 0].clip(0, 1), runner_up
