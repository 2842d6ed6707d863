import numpy as np
import pytest

from facelib.faces.pose import LEFT, RIGHT
from facelib.verify.descriptors import DESCRIPTORS, Recipe, describe


@pytest.fixture
def patches():
    patch = np.random.default_rng(0).integers(0, 256, (150, 80), np.uint8)
    return np.array([patch, patch[:, ::-1]])


@pytest.mark.parametrize("name", DESCRIPTORS)
@pytest.mark.parametrize("mirror", ["none", "right faces", "average"])
def test_mirroring_makes_opposite_faces_equal(patches, name, mirror):
    left, right = describe(patches, name, Recipe(mirror=mirror), np.array([LEFT, RIGHT]))
    assert np.array_equal(left, right) == (mirror != "none")


@pytest.mark.parametrize(("name", "size"), [("intensity", 12_000), ("LBP", 7080), ("HLBP", 1239)])
def test_sizes_and_square_roots(patches, name, size):
    raw, root = (describe(patches, n, Recipe(mirror="none")) for n in (name, f"sqrt {name}"))
    assert raw.shape == (2, size)
    np.testing.assert_allclose(root**2, raw, rtol=1e-6)
