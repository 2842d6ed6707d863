"""Queries that are near-copies of a database face, which the paper does not say it removed."""

from collections.abc import Sequence
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from experiments.wang.database import Database


def near_copies(
    database: Database,
    faces: Sequence[bytes],
    queries: Sequence[bytes],
    *,
    least: float = 0.87,
    suspects: int = 5,
) -> np.ndarray:
    """Which queries' thumbnails reach a `likeness` of `least` to one of their nearest faces."""
    return np.array(
        [
            any(likeness(query, faces[other]) >= least for other in others)
            for query, others in zip(queries, database.retrieve(suspects), strict=True)
        ]
    )


def likeness(thumbnail: bytes, other: bytes) -> float:
    """The best correlation of two JPEGs' fine detail, over shifts, scales and mirroring.

    It compares pixels, not features, so that it does not just remove a pipeline's easy queries.
    """
    first, second = (np.asarray(Image.open(BytesIO(j)).convert("L")) for j in (thumbnail, other))
    middle = _detail(first, 48)[10:38, 10:38]
    views = [_detail(second, side) for side in range(40, 58, 2)]
    return max(
        float(cv2.matchTemplate(view, part, cv2.TM_CCOEFF_NORMED).max())
        for view in views
        for part in (middle, middle[:, ::-1].copy())
    )


def _detail(image: np.ndarray, side: int) -> np.ndarray:
    small = cv2.resize(image.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (0, 0), 0.8) - cv2.GaussianBlur(small, (0, 0), 3.0)
