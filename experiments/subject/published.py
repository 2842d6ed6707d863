"""Table 2 of Hasan and Pal 2014, and the labelled sample behind it."""

import numpy as np
import pandas as pd

GROUPS = pd.DataFrame(
    {
        "fewest faces": [1, 2, 3, 4, 5, 8],
        "biographies": [np.nan, 7920, 2374, 1148, 1081, 468],
        "subject share": [0.93, 0.61, 0.53, 0.42, 0.35, 0.29],
        # 250 pages with one face, about 160 for each count from 2 to 7, and all with 8 or more.
        "labelled": [250, 160, 160, 160, 480, 468],
    },
    index=["1", "2", "3", "4", "5-7", "8+"],
)
SMALLEST_FACE = 40  # Pixels. The paper kept no smaller face.
AVERAGE = "Exp. Avg."
TABLE_2 = pd.DataFrame.from_dict(
    {
        ("paper-unaligned", "Image only"): [60, 61, 58, 61, 67, 61],
        ("none", "Text only"): [69, 65, 65, 62, 65, 66],
        ("paper-unaligned", "Image-text"): [70, 73, 71, 69, 70, 71],
        ("paper-unaligned", "Joint model"): [74, 72, 70, 68, 71, 72],
        ("paper-aligned", "Image only"): [62, 63, 61, 62, 69, 63],
        ("paper-aligned", "Image-text"): [72, 74, 74, 68, 72, 72],
        ("paper-aligned", "Joint model"): [78, 80, 77, 71, 74, 77],
    },
    orient="index",
    columns=[*GROUPS.index[1:], AVERAGE],
)
TABLE_2.index = pd.MultiIndex.from_tuples(TABLE_2.index, names=["features", "method"])

_JOINT = ("paper-aligned", "Joint model")
COMPARISONS = [
    (
        "The joint model beats image only and text only",
        _JOINT,
        [("paper-aligned", "Image only"), ("none", "Text only")],
    ),
    ("The joint model beats the image-text baseline", _JOINT, [("paper-aligned", "Image-text")]),
    ("Aligning the faces improves the joint model", _JOINT, [("paper-unaligned", "Joint model")]),
]
"""What the paper concludes from Table 2: a claim, a row, and the rows that it beats."""


def group_of(faces: int) -> str:
    return GROUPS.index[GROUPS["fewest faces"].searchsorted(max(faces, 1), side="right") - 1]
