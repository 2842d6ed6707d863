import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from experiments.face_sets import central_faces
from experiments.subject.people import pipeline
from facelib.faces.record import Faces


@pytest.mark.parametrize(
    ("name", "least"),
    [("lbp", 0.95), ("lbp-unaligned", 0.9), ("paper-aligned", 0.93), ("paper-unaligned", 0.85)],
)
def test_people_it_has_not_seen_are_told_apart(orl, name, least):
    found = central_faces(orl.take(np.arange(0, 120, 3)), pipeline(name))
    cosines, pairs = found.X @ found.X.T, np.triu_indices(len(found.X), 1)
    np.testing.assert_allclose(cosines.diagonal(), 1, atol=1e-5)
    assert roc_auc_score((found.names == found.names[:, None])[pairs], cosines[pairs]) > least


@settings(max_examples=25)
@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from([1, 256]), st.data())
def test_any_box_of_any_photo_gets_a_unit_row(height, width, levels, data):
    image = np.random.default_rng(0).integers(0, levels, (height, width, 3), np.uint8)
    x, y = (data.draw(st.integers(0, side - 1)) for side in (width, height))
    w, h = (data.draw(st.integers(1, side)) for side in (width - x, height - y))
    for name in ("lbp", "lbp-unaligned"):
        rows = pipeline(name).describe(image, Faces(np.array([[x, y, w, h]])))
        assert rows.shape == (1, 200)
        assert np.linalg.norm(rows) == pytest.approx(1, abs=1e-5)
