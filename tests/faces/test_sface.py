import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from facelib.faces.five_points import align
from facelib.faces.photo import read_photo
from facelib.faces.record import overlap
from facelib.faces.viola_jones import ViolaJones
from facelib.faces.yunet import candidates


@pytest.fixture(scope="module")
def scene(orl):
    """A tinted portrait with room around it, 256 pixels square."""
    face = read_photo(orl.paths[0]) * [1.0, 0.8, 0.6]
    return np.pad(face, ((72, 72), (82, 82), (0, 0)), constant_values=60).astype(np.uint8)


def test_the_rewritten_models_agree_with_opencv(sface, scene):
    bgr = scene[..., ::-1].copy()
    theirs = cv2.FaceDetectorYN.create(str(sface.detector), "", (256, 256)).detect(bgr)[1][0]
    ours = candidates(sface.detector, scene, 1)
    np.testing.assert_allclose(ours[ours[:, 14].argmax()], theirs, atol=1e-2)

    recogniser = cv2.FaceRecognizerSF.create(str(sface.describer), "")
    crop = align(scene, theirs[4:14].reshape(5, 2))
    assert np.abs(recogniser.alignCrop(scene, theirs) - crop.astype(float)).mean() < 0.5

    faces = sface.detect(scene)
    feature = recogniser.feature(align(bgr, faces.points[0]))[0]
    expected = feature / np.linalg.norm(feature)
    np.testing.assert_allclose(sface.describe(scene, faces)[0], expected, atol=1e-4)


@pytest.mark.parametrize("side", [64, 700, 4900])
def test_the_box_is_in_the_photos_own_pixels_at_any_size(sface, scene, side):
    reference = sface.detect(scene)
    image = cv2.resize(scene, (side, side), interpolation=cv2.INTER_AREA)
    faces = sface.detect(image)
    assert len(faces) == 1
    assert overlap(faces.boxes * 256 / side, reference.boxes)[0, 0] > 0.7
    assert sface.describe(image, faces)[0] @ sface.describe(scene, reference)[0] > 0.5


def test_a_crowd_is_described_as_each_face_alone(sface, scene):
    crowd = sface.detect(scene).take([0] * 34)
    crowd.points[:] += np.arange(34)[:, None, None]
    rows = sface.describe(scene, crowd)
    for face in (0, 31, 33):
        alone = sface.describe(scene, crowd.take([face]))
        np.testing.assert_allclose(rows[[face]], alone, atol=1e-5)


@pytest.mark.parametrize(("small", "passes_in_full"), [(False, 0), (True, 1)])
def test_a_large_photo_is_searched_in_full_only_for_small_faces(
    sface, orl, lfw, monkeypatch, small, passes_in_full
):
    image, face = np.full((601, 901, 3), 90, np.uint8), read_photo(orl.paths[0])
    image[100:324, 100:284] = cv2.resize(face, (184, 224))
    if small:
        image[400:472, 600:672] = cv2.resize(read_photo(lfw.paths[1]), (72, 72))
    passes = []

    def noted(model, image, scale, border=0):
        passes.append(round(image.shape[1] * scale))
        return candidates(model, image, scale, border)

    monkeypatch.setattr("facelib.faces.yunet.candidates", noted)
    faces = sface.detect(image)
    assert len(faces) == 1 + small and passes.count(901) == passes_in_full
    assert overlap(faces.boxes[:1], [(100, 100, 184, 224)])[0, 0] > 0.6


@pytest.mark.parametrize("zoom", [1, 12])
def test_a_crop_that_is_all_face_is_found(sface, scene, zoom):
    x, y, w, h = sface.detect(scene).boxes[0]
    crop = cv2.resize(scene[y : y + h, x : x + w], None, fx=zoom, fy=zoom)
    for pipeline in (sface, ViolaJones()):
        assert len(pipeline.detect(crop)) == 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 5000), (300, 300)])
def test_a_blank_photo_of_any_shape_has_no_face(sface, shape):
    for pipeline in (sface, ViolaJones()):
        assert len(pipeline.detect(np.full((*shape, 3), 128, np.uint8))) == 0


def test_the_runtime_starts_no_telemetry(sface, tmp_path):
    """With telemetry on, the runtime would write a device identifier into the home folder."""
    environment = {**os.environ, "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    environment.pop("ORT_DISABLE_TELEMETRY", None)
    load = f"from facelib.faces.onnx_graph import *; yunet({str(sface.detector)!r})"
    subprocess.run([sys.executable, "-c", load], env=environment, check=True)
    assert not list(tmp_path.iterdir())
