import numpy as np
import pytest

from facelib.faces.gabor import CELLS, ORIENTATIONS, SCALES, SIZE, gist_descriptor

SHAPE = (SCALES, ORIENTATIONS, CELLS, CELLS)


def grating(frequency, angle):
    y, x = np.mgrid[:SIZE, :SIZE]
    return 128 + 40 * np.sin(2 * np.pi * frequency * (x * np.cos(angle) + y * np.sin(angle)))


@pytest.mark.parametrize(("scale", "orientation"), [(0, 0), (1, 3), (2, 4), (3, 6)])
def test_a_grating_excites_its_own_filter(scale, orientation):
    image = grating(0.3 / 1.85**scale, np.pi * orientation / ORIENTATIONS)
    energy = gist_descriptor(image).reshape(SHAPE).sum(axis=(2, 3))
    assert np.unravel_index(energy.argmax(), energy.shape) == (scale, orientation)


def test_energy_lands_in_the_cell_that_holds_it():
    image = np.full((SIZE, SIZE), 128.0)
    image[8:16, 40:48] = grating(0.3, 0)[8:16, 40:48]
    cells = gist_descriptor(image).reshape(SHAPE)[0, 0]
    assert np.unravel_index(cells.argmax(), cells.shape) == (1, 5)


def test_exposure_hardly_matters_and_a_blank_face_is_a_unit_vector():
    image = grating(0.1, 1.0)
    assert gist_descriptor(image) @ gist_descriptor(image / 2) > 0.999
    assert np.linalg.norm(gist_descriptor(0 * image)) == pytest.approx(1)
