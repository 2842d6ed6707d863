"""Pose classification on Pointing'04 (Gourier, Hall and Crowley 2004)."""

import re

import numpy as np
import pandas as pd

from experiments.datasets import local_set
from experiments.verification.fit_aligner import fit_pose
from facelib.errors import Unavailable
from facelib.faces.frames import box_frame
from facelib.faces.pose import CROP, FACE
from facelib.verify.photos import read_grey

_LEVEL_HEAD = re.compile(r"\+0([+-]\d+)$")


def read_pointing() -> tuple[pd.DataFrame, np.ndarray]:
    """The level heads' `person`, `yaw` and `pose`, and their crops. Up to 15 degrees is centre."""
    rows, crops = [], []
    for path in sorted(local_set("pointing04").glob("*/*.jpg")):
        if angle := _LEVEL_HEAD.search(path.stem):
            x, y, w, h = map(float, path.with_suffix(".txt").read_text().split()[-4:])
            frame = box_frame(np.array([x - w / 2, y - h / 2, w, h]), FACE, CROP)
            crops.append(frame.cut(read_grey(path), CROP, CROP))
            # The set's positive angles look towards the picture's left.
            rows.append((path.parent.name, -int(angle[1])))
    if not rows:
        raise Unavailable("FACELIB_DATA has no photos like pointing04/Person01/person01146+0+0.jpg")
    heads = pd.DataFrame(rows, columns=["person", "yaw"])
    return heads.assign(pose=np.digitize(heads["yaw"], [-20, 20])), np.array(crops)


def split_by_person(
    heads: pd.DataFrame, crops: np.ndarray, repeats: int, seed: int
) -> pd.DataFrame:
    """Train on a random half of the people; the others' rows get `repeat` and `predicted`."""
    rng = np.random.default_rng(seed)
    people, tests = np.unique(heads["person"]), []
    for repeat in range(repeats):
        test = heads["person"].isin(rng.permutation(people)[: len(people) // 2]).to_numpy()
        classifier = fit_pose(crops[~test], heads["pose"].to_numpy()[~test])
        predicted = [classifier.classify(crop) for crop in crops[test]]
        tests.append(heads[test].assign(repeat=repeat, predicted=predicted))
    return pd.concat(tests, ignore_index=True)
