"""The six descriptors of a patch: intensity, LBP and hierarchical LBP, raw and square-rooted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from facelib.faces import lbp
from facelib.faces.pose import RIGHT

SQRT_LBP = "sqrt LBP"
DESCRIPTORS = ("intensity", "sqrt intensity", "LBP", SQRT_LBP, "HLBP", "sqrt HLBP")
# Small blocks suit fine texture. The large ones of HLBP add more when they see coarser texture.
LBP_RADIUS, HLBP_RADIUS = 1, 3


@dataclass(frozen=True)
class Recipe:
    """How a face is cut out and described. The defaults are the paper's."""

    frame: Literal["per pose", "one frame", "box"] = "per pose"
    mirror: Literal["none", "right faces", "average"] = "right faces"
    """Flip the faces that look right, or describe every face as the mean of it and its flip."""
    soft: bool = False
    """Share each pixel's LBP vote among neighbouring blocks."""


def describe(
    patches: np.ndarray, name: str, recipe: Recipe, poses: np.ndarray | None = None
) -> np.ndarray:
    """One of DESCRIPTORS for `patches` (n, height, width). To flip right faces, give `poses`."""
    flipped = patches[:, :, ::-1]
    if recipe.mirror == "average":
        return (_describe(patches, name, recipe.soft) + _describe(flipped, name, recipe.soft)) / 2
    if recipe.mirror == "right faces":
        patches = np.where(np.reshape(poses == RIGHT, (len(patches), 1, 1)), flipped, patches)
    return _describe(patches, name, recipe.soft)


def _describe(patches: np.ndarray, name: str, soft: bool) -> np.ndarray:
    kind = name.removeprefix("sqrt ")
    if kind == "LBP":
        X = lbp.block_histograms(lbp.patterns(patches, LBP_RADIUS), soft=soft)
    elif kind == "HLBP":
        X = lbp.hierarchical_histograms(lbp.patterns(patches, HLBP_RADIUS), soft=soft)
    else:
        X = patches.reshape(len(patches), -1).astype(np.float32)
    return X if kind == name else np.sqrt(X, out=X)
