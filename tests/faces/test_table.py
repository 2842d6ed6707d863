import pickle

import numpy as np
import pytest

from facelib import find_faces
from facelib.faces.gist import shipped_gist
from facelib.faces.pipelines import prepare


@pytest.mark.parametrize(("features", "width"), [("gist", 200), ("gist-plain", 2048)])
def test_the_embeddings_of_two_calls_compare(orl, features, width):
    database, new = orl.take(np.arange(0, 40, 2)), orl.take([1, 11, 21, 31])
    (faces, X), (_, Q) = (find_faces(photos.paths, features) for photos in (database, new))
    assert X.shape == (len(database), width) == (len(faces), width)
    assert database.names[(Q @ X.T).argmax(axis=1)].tolist() == new.names.tolist()
    np.testing.assert_allclose(find_faces(database.paths[3], features)[1], X[[3]], atol=1e-6)


@pytest.mark.parametrize("features", ["gist", "gist-plain"])
def test_what_is_fitted_on_a_database_serves_later_photos(orl, features):
    first = prepare(features, orl.paths[:4], {})
    later = pickle.loads(pickle.dumps(prepare(features, orl.paths[20:24], first.fitted)))
    assert later.compares_with(first.pipeline.key)
    assert not np.array_equal(first.fitted["template"], shipped_gist().template)
    assert np.array_equal(*(each.run(orl.paths[9:10])[0].X for each in (first, later)))
