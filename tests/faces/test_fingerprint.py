import cv2
import numpy as np

from facelib.faces.fingerprint import fingerprint, same_photograph
from facelib.faces.photo import read_photo


def test_an_edited_copy_is_one_photograph_and_another_of_the_sitting_is_not(sface, orl_root):
    def of(image):
        found = sface.detect(np.ascontiguousarray(image))
        return fingerprint(image, found.boxes[0], found.points[0])

    first, second = (read_photo(orl_root / f"s01/{number:02}.pgm") for number in (1, 3))
    assert same_photograph(of(first), of(cv2.resize(first[4:, ::-1], None, fx=1.5, fy=1.5)))
    assert not same_photograph(of(first), of(second))
