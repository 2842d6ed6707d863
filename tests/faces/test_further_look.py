import cv2
import numpy as np
import pytest
from PIL import Image

from facelib.faces import cache, yunet
from facelib.faces.extract import extract
from facelib.faces.further_look import calls_for_more, look_further
from facelib.faces.photo import read_photo
from facelib.faces.record import detected, overlap
from facelib.faces.thumbnail import thumbnail_points


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_CACHE", str(tmp_path / "cache"))


def scene(path):
    return np.pad(read_photo(path), ((20, 60), (90, 30), (0, 0)), constant_values=60)


def saved(image, path):
    Image.fromarray(image).save(path)
    return path


def first_look(sface, image):
    return yunet.first_look(sface.detector, image, enlarge=1, min_size=20)


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("row", [0, 105, 230])
def test_a_turned_photo_gives_the_upright_face_in_its_own_pixels(sface, orl, tmp_path, k, row):
    image = scene(orl.paths[row])
    paths = [saved(np.rot90(image, turn), tmp_path / f"{turn}.png") for turn in (0, k)]
    upright, turned = extract(paths, sface)
    assert len(turned) == 1
    assert turned.X[0] @ upright.X[0] > 0.999
    masks = [np.zeros(faces.size[::-1], bool) for faces in (upright, turned)]
    for mask, (x, y, w, h) in zip(masks, [upright.boxes[0], turned.boxes[0]], strict=True):
        mask[y : y + h, x : x + w] = True
    assert (np.rot90(masks[0], k) == masks[1]).all()
    pictures = [read_photo(faces.thumbnails[0]).astype(float) for faces in (upright, turned)]
    assert np.abs(pictures[0] - pictures[1]).mean() < 8
    points = [thumbnail_points(f.boxes[0], f.points[0], f.size) for f in (upright, turned)]
    np.testing.assert_allclose(*points, atol=2)


def test_doubtful_upright_photos_stay_as_they_are(sface, web16):
    doubtful = 0
    for path in web16.paths[::24]:
        first = first_look(sface, image := read_photo(path))
        doubtful += calls_for_more(first)
        final = look_further(sface.detector, image, first, enlarge=1, min_size=20)
        assert cache.encode(final) == cache.encode(first)
    assert 3 <= doubtful <= 15


def test_small_faces_in_a_large_photo_are_found_once_each_even_between_tiles(sface, orl):
    image = np.full((2400, 6000, 3), 90, np.uint8)
    corners = [(1510 + 768 * (i % 6), (1505, 300)[i // 6]) for i in range(12)]
    for (x, y), path in zip(corners, [*orl.paths[:180:30]] * 2, strict=True):
        image[y : y + 67, x : x + 55] = cv2.resize(read_photo(path), (55, 67))
    assert len(first_look(sface, image)) < 12
    faces = sface.detect(image)
    assert len(faces) == 12
    assert (overlap([(x, y, 55, 67) for x, y in corners], faces.boxes).max(axis=1) > 0.4).all()


@pytest.mark.parametrize(("zoom", "kept"), [(10, 2), (1, 3)])
def test_a_face_in_a_part_of_a_large_face_is_a_repeat(sface, zoom, kept):
    image = np.zeros((150 * zoom, 150 * zoom, 3), np.uint8)
    boxes = zoom * np.array([[0, 0, 94, 135], [25, 60, 49, 49], [85, 60, 40, 40]])
    first = detected(image, boxes, np.zeros((3, 5, 2)), np.array([0.94, 0.78, 0.75]))
    final = look_further(sface.detector, image, first, enlarge=1, min_size=20)
    assert len(final) == kept
    assert final.boxes[[0, -1]].tolist() == boxes[[0, -1]].tolist()
