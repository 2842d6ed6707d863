"""Quality measures against added blur and turned heads, and their plots."""

from xml.etree import ElementTree

import cv2
import numpy as np
import pandas as pd
import pytest

from facelib.faces.photo import read_photo
from facelib.faces.thumbnail import thumbnail
from facelib.gallery.plots import plots_html
from facelib.gallery.quality import NOSE_LENGTH, measure_quality, sharpness, yaw_degrees

BOX, NO_POINTS = np.array([10, 24, 72, 76]), np.full((5, 2), np.nan)


def test_sharpness_falls_with_blur_and_ignores_contrast(orl):
    for path in orl.paths[::50]:
        image = read_photo(path)
        blurred = [image, *(cv2.GaussianBlur(image, (0, 0), sigma) for sigma in (1, 2, 4))]
        values = [sharpness(thumbnail(photo, BOX, NO_POINTS)) for photo in blurred]
        assert (np.diff(values) < -0.03).all()
        assert sharpness(thumbnail(image // 2, BOX, NO_POINTS)) == pytest.approx(
            values[0], abs=0.04
        )


def test_text_does_not_make_a_blurred_face_sharp(orl):
    for path in orl.paths[::50]:
        blurred = cv2.GaussianBlur(read_photo(path), (0, 0), 3)
        written = cv2.putText(blurred.copy(), "AGENCY", (8, 70), 0, 0.6, (255, 255, 255), 2)
        plain, marked = (sharpness(thumbnail(i, BOX, NO_POINTS)) for i in (blurred, written))
        assert marked < (plain + sharpness(thumbnail(read_photo(path), BOX, NO_POINTS))) / 2


@pytest.mark.parametrize("roll", [0, 0.4, np.pi / 2])
def test_yaw_is_the_angle_of_a_turned_head_however_it_is_rolled(roll):
    head = np.array([[-0.4, 0, 0], [0.4, 0, 0], [0, 0.5, NOSE_LENGTH], [-0.3, 1, 0], [0.3, 1, 0]])
    angles = np.radians([-60, -15, 0, 45])[:, None]
    seen = head[:, 0] * np.cos(angles) + head[:, 2] * np.sin(angles) + 1j * head[:, 1]
    seen = 37 * seen * np.exp(1j * roll) + (100 + 80j)
    assert yaw_degrees(np.stack([seen.real, seen.imag], axis=2)) == pytest.approx([-60, -15, 0, 45])


def test_what_cannot_be_known_is_nan():
    faces = pd.DataFrame({"w": [30], "h": [40]}, index=[7])
    measured = measure_quality(faces, NO_POINTS[None], [b""]).loc[7]
    assert measured["size"] == 30
    assert measured[["sharpness", "yaw"]].isna().all()


def test_the_plots_count_named_faces_and_keep_names_as_text():
    names = ["<b>A&B"] * 3 + ["李明", ""]
    faces = pd.DataFrame({"name": names, "size": [20, 20, 20, 68, 900], "yaw": np.nan})
    per_name, sizes = ElementTree.fromstring(plots_html(faces))
    assert [tip.text for tip in per_name.iter("title")] == ["<b>A&B: 3", "李明: 1"]
    assert [float(bar.get("height")) for bar in per_name.iter("rect")] == [60, 20]
    tips = [tip.text for tip in sizes.iter("title")]
    assert (tips[0], tips[-1]) == ("20 to 22: 3", "66 to 68: 1")
    assert plots_html(faces.assign(name="")) == ""
