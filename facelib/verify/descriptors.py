"""The six descriptors of a patch: intensity, LBP and hierarchical LBP, raw and square-rooted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from facelib.faces import lbp
from facelib.faces.pose import RIGHT

SQRT_LBP = "sqrt LBP"
KINDS = ("intensity", "LBP", "HLBP")
DESCRIPTORS = tuple(name for kind in KINDS for name in (kind, f"sqrt {kind}"))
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
    kind = name.removeprefix("sqrt ")
    raw, rooted = describe_both(patches, kind, recipe, poses)
    return raw if kind == name else rooted


def describe_both(
    patches: np.ndarray, kind: str, recipe: Recipe, poses: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """One of KINDS, raw and square-rooted, from one count of the patterns."""
    flipped = patches[:, :, ::-1]
    if recipe.mirror == "average":
        X, mirrored = _raw(patches, kind, recipe.soft), _raw(flipped, kind, recipe.soft)
        return (X + mirrored) / 2, (np.sqrt(X) + np.sqrt(mirrored)) / 2
    if recipe.mirror == "right faces":
        patches = np.where(np.reshape(poses == RIGHT, (len(patches), 1, 1)), flipped, patches)
    X = _raw(patches, kind, recipe.soft)
    return X, np.sqrt(X)


def _raw(patches: np.ndarray, kind: str, soft: bool) -> np.ndarray:
    if kind == "LBP":
        return lbp.block_histograms(lbp.patterns(patches, LBP_RADIUS), soft=soft)
    if kind == "HLBP":
        return lbp.hierarchical_histograms(lbp.patterns(patches, HLBP_RADIUS), soft=soft)
    return patches.reshape(len(patches), -1).astype(np.float32)
