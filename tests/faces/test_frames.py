import numpy as np
import pytest

from facelib.faces.frames import Frame, box_frame, fit_frame


def test_fit_frame_recovers_a_similarity_transform():
    template = np.array([0, 4, 2 + 3j, 1 + 5j])
    frame = fit_frame(template, 2 * np.exp(0.3j) * template + 7 - 1j)
    assert (frame.scale, frame.shift) == pytest.approx((2 * np.exp(0.3j), 7 - 1j))


def test_a_box_at_its_own_size_is_a_plain_crop():
    photo = np.random.default_rng(0).integers(0, 256, (50, 60), np.uint8)
    cut = box_frame(np.array([7, 11, 20, 20]), 20, 20).cut(photo, 20, 20)
    np.testing.assert_array_equal(cut, photo[11:31, 7:27])


def test_a_large_box_is_averaged():
    photo = np.random.default_rng(0).integers(0, 256, (40, 40), np.uint8)
    cut = box_frame(np.array([0, 0, 40, 40]), 10, 10).cut(photo, 10, 10)
    np.testing.assert_allclose(cut, photo.reshape(10, 4, 10, 4).mean(axis=(1, 3)), atol=0.5)


def test_pixels_go_where_points_go():
    photo = np.zeros((100, 100), np.uint8)
    photo[39:42, 59:62] = 255
    frame = Frame(3j, 60 + 40j - 3j * (4 + 9j))
    assert np.unravel_index(frame.cut(photo, 12, 12).argmax(), (12, 12)) == (9, 4)
    assert frame.from_photo(np.array(60 + 40j)) == pytest.approx(4 + 9j)
