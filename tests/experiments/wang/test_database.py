import numpy as np
import pytest

from experiments.datasets import web16_labels
from experiments.wang.database import simulate
from experiments.wang.real_crawls import crawl_of, model_labels
from facelib.errors import InputError


def test_queries_are_held_out_and_the_noise_is_as_asked(people):
    corpus, X = people
    db = simulate(corpus, X, n_names=6, swapped=0.2, strangers=0.4)
    assert not set(db.photos) & set(db.query_photos)
    assert (len(db.X), len(db.queries)) == (300, 60)
    assert db.noise() == pytest.approx({"right": 0.48, "swapped": 0.12, "strangers": 0.4})
    assert (db.names[db.answers] == corpus.photos.names[db.query_photos]).all()
    listed = db.truth >= 0
    assert (db.names[db.truth[listed]] == corpus.photos.names[db.photos[listed]]).all()


def test_a_pipeline_that_misses_faces_gets_the_rest_of_the_same_crawl(people):
    corpus, X = people
    missing = X.copy()
    missing[::5] = np.nan
    whole, part = (simulate(corpus, rows, n_names=6, swapped=0.3) for rows in (X, missing))
    np.testing.assert_array_equal(part.given, whole.given[whole.photos % 5 > 0])
    assert np.isfinite(part.X).all() and np.isfinite(part.queries).all()


def test_smaller_databases_are_nested_and_cut_every_name(people):
    db = simulate(*people, n_names=6, swapped=0.3)
    half = db.top(0.5)
    assert set(half.photos) < set(db.top(0.75).photos) < set(db.top(1).photos) == set(db.photos)
    np.testing.assert_array_equal(np.bincount(half.given), np.bincount(db.given) // 2)
    with pytest.raises(InputError, match="share"):
        db.top(0)


def test_strangers_stop_at_the_people_on_offer(people):
    assert (simulate(*people, n_names=6, swapped=0, strangers=0.9).truth < 0).sum() == 200
    assert (simulate(*people, n_names=999, swapped=0, strangers=0.4).truth >= 0).all()


def test_model_labels_tell_owners_from_misfiled_faces_and_strangers():
    rng = np.random.default_rng(0)
    person = np.array([0] * 9 + [1, 2, 2] + [1] * 9 + [3])
    X = np.eye(64)[person] + 0.05 * rng.normal(size=(22, 64))
    labels = model_labels(X / np.linalg.norm(X, axis=1)[:, None], np.repeat(["a", "b"], [12, 10]))
    assert labels.tolist() == np.array(["a", "b", "other", "other"])[person].tolist()


def test_web16_is_split_at_random_and_not_by_its_numbers(web16):
    labels = web16_labels()
    name = labels["photo"][0].split("/")[0]
    photos = web16.take(np.flatnonzero(web16.names == name)[:16])
    first, second = (crawl_of(photos, labels, "sface")(8, seed) for seed in (0, 1))
    assert not set(first.photos) & set(first.query_photos)
    assert first.photos.max() > first.query_photos.min()
    assert set(first.photos) != set(second.photos) and len(set(first.photos)) <= 8
    assert set(first.truth) == {-1, 0}
