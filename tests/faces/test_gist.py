import pickle
from dataclasses import asdict, astuple

import numpy as np
import pytest
from PIL import Image

from facelib.errors import InputError
from facelib.faces import cache
from facelib.faces.extract import extract
from facelib.faces.gist import Gist, fit_gist
from facelib.faces.whitening import fit_whitening


@pytest.fixture(scope="module")
def photos(orl):
    return orl.take(np.arange(40))


@pytest.fixture(scope="module")
def gist(photos):
    return fit_gist(photos.paths)


def features(paths, pipeline):
    return np.vstack([faces.X[0] for faces in extract(paths, pipeline)])


def test_a_face_is_nearest_to_its_own_person(photos, gist):
    X = features(photos.paths, gist)
    np.testing.assert_allclose(np.linalg.norm(X, axis=1), 1, atol=1e-5)
    closest = (X @ X.T - 2 * np.eye(len(X))).argmax(axis=1)
    assert (photos.names[closest] == photos.names).mean() >= 0.95


def test_whitening_later_equals_whitening_at_once(photos, gist):
    later = gist.whiten(features(photos.paths[:3], gist.plain))
    np.testing.assert_allclose(later, features(photos.paths[:3], gist), atol=1e-5)


def test_the_key_follows_the_fitted_arrays(gist):
    assert Gist(**asdict(gist)).key == pickle.loads(pickle.dumps(gist)).key == gist.key
    assert len({gist.key, gist.plain.key, Gist(-gist.template).key}) == 3


def test_fitting_ignores_order_copies_and_the_cache(photos, monkeypatch):
    paths = photos.paths[:4]
    first, stored = fit_gist(paths), fit_gist(paths)
    monkeypatch.setattr(cache, "load", lambda keys, folder=None: {})
    assert fit_gist(paths[::-1] + paths[:1]).key == first.key == stored.key


def test_one_face_is_enough_to_tell_later_people_apart(photos):
    X = features([photos.paths[i] for i in (0, 10, 11, 20)], fit_gist(photos.paths[:1]))
    assert X.shape == (4, 200) and np.isfinite(X).all()
    assert X[1] @ X[2] > X[1] @ X[3]


def test_no_face_is_an_input_error(tmp_path):
    Image.new("L", (64, 64)).save(tmp_path / "blank.png")
    with pytest.raises(InputError, match="no face"):
        fit_gist([tmp_path / "blank.png"])


def test_whitening_evens_out_the_leading_directions():
    spread = np.r_[np.geomspace(0.1, 0.02, 10), np.full(290, 1e-3)]
    roots = 1 + spread * np.random.default_rng(0).normal(size=(900, 300))
    mean, projection = astuple(fit_whitening(roots**2))
    leading = (roots - mean) @ projection[:, :10]
    np.testing.assert_allclose(leading.T @ leading, np.eye(10), atol=0.01)
