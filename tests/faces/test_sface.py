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
    load = f"from facelib.faces.onnx_graph import *; session({str(sface.detector)!r}, any_size=1)"
    subprocess.run([sys.executable, "-c", load], env=environment, check=True)
    assert not list(tmp_path.iterdir())
