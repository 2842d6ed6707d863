import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from facelib.refine.projection import project_rows


@settings(deadline=None, derandomize=True, max_examples=300)
@given(st.lists(st.floats(-3, 3), min_size=1, max_size=30), st.floats(0.01, 5))
def test_bisection_agrees_with_sorting(v, epsilon):
    descending = np.sort(v)[::-1]
    level = max(0, ((np.cumsum(descending) - epsilon) / np.arange(1, len(v) + 1)).max())
    projected = np.array([v])
    project_rows(projected, epsilon)
    np.testing.assert_allclose(projected[0], np.maximum(np.array(v) - level, 0), atol=1e-12)
