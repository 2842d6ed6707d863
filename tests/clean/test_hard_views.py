"""Made-up sunglasses, which hide some of a person and add the same thing to everyone."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import normalize

from facelib import clean_labels
from facelib.clean.constants import TUNED
from facelib.clean.evidence import Curves, Sets, compare
from facelib.clean.hard_views import learn_hardness, likeliest_odds
from tests.clean.made_up import CENTRES

seeds = pytest.mark.parametrize("seed", range(3))


def in_sunglasses(people, seen, rng):
    """``seen`` is the share of each face that is left."""
    centres = seen[:, None] * CENTRES[people] + 0.6 * (1 - seen[:, None]) * CENTRES[999]
    return centres + 0.75 * rng.normal(size=centres.shape)


def crawl(seed, strangers_too=False):
    rng = np.random.default_rng(seed)
    people = np.append(np.repeat(np.arange(20), 40), np.arange(500, 800))
    hard = (rng.random(1100) < 0.08) & ((people < 20) | strangers_too)
    X = in_sunglasses(people, np.where(hard, rng.uniform(0.1, 0.6, 1100), 1), rng)
    return X, people % 20, np.where(people < 20, people, -1), hard


@seeds
def test_an_owner_in_sunglasses_is_kept_or_doubted(seed):
    X, y, truth, hard = crawl(seed)
    cleaned = clean_labels(X, y)
    wrong, sure = cleaned.labels != truth, cleaned.confidence >= 0.9
    assert wrong[hard].mean() < 0.25 and np.sum(wrong & sure) <= 2
    assert not wrong[~hard].any() and sure[~hard].mean() > 0.99


@seeds
def test_strangers_in_sunglasses_are_not_surely_named(seed):
    X, y, truth, hard = crawl(seed, strangers_too=True)
    cleaned = clean_labels(X, y)
    surely_named = (cleaned.labels >= 0) & (cleaned.confidence >= 0.9)
    assert surely_named[hard & (truth < 0)].mean() < 0.1 < 0.3 < surely_named[hard].mean()


def test_a_view_does_not_teach_its_own_hardness():
    rng, people = np.random.default_rng(0), np.repeat(np.arange(6), 10)
    Z = normalize(in_sunglasses(people, rng.uniform(0.4, 1, 60), rng))
    sets, curves, rows = Sets.of(Z, people), Curves(0.0, 0.1, 0.5, 0.1), np.arange(60)
    _, hardness = learn_hardness(Z, people, rows >= 0, sets, curves, TUNED)
    fit = compare(Sets.of(Z), rows, sets, people, rows >= 0, curves, TUNED).fit
    ridge = Ridge(TUNED.ridge, fit_intercept=False)
    expected = cross_val_predict(ridge, Z, fit - fit.mean(), cv=LeaveOneOut())
    assert np.corrcoef(hardness, expected)[0, 1] == pytest.approx(-1)


def test_the_share_of_hard_cases_is_their_count_with_the_imagined_ones():
    plainly_hard = np.where(np.arange(300) < 39, 50.0, -50.0)
    odds = likeliest_odds(plainly_hard, 0.0, np.zeros(300), share=0.01)
    assert odds == pytest.approx(np.log((39 + 1) / (261 + 99)), abs=0.02)
