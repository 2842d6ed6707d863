import numpy as np
import pytest

from facelib import clean_labels
from facelib.clean import survey


@pytest.mark.parametrize("seed", range(3))
def test_an_owners_rejected_views_are_doubted_and_no_answer_changes(seed, monkeypatch):
    """The owners resemble each other, the strangers do not, and two views a name are poor."""
    rng, names = np.random.default_rng(seed), np.arange(20)
    owners = rng.normal(size=(20, 128)) + 0.6 * rng.normal(size=(2, 128))[names % 2]
    y = np.concatenate([np.repeat(names, count) for count in (40, 20, 2)])
    strength = np.repeat([1, 0, 0.3], [800, 400, 40]) * rng.uniform(0.6, 1.4, len(y))
    X = strength[:, None] * owners[y] + rng.normal(size=(len(y), 128))

    cleaned = clean_labels(X, y)
    monkeypatch.setattr(survey, "doubt_near_misses", lambda membership, *_: membership)
    plain = clean_labels(X, y)
    missed, strangers = (strength > 0) & (cleaned.labels < 0), strength == 0
    assert np.array_equal(cleaned.labels, plain.labels) and missed.any()
    assert cleaned.confidence[missed].mean() < plain.confidence[missed].mean()
    doubtful = cleaned.confidence < 0.9
    assert doubtful[missed].mean() > 3 * doubtful[strangers].mean()
