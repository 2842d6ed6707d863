"""The one face record, and what a feature pipeline must offer."""

from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np


@dataclass(frozen=True, eq=False, slots=True)
class Faces:
    """The k faces of one photo, largest first, in its pixels once any EXIF turn is applied."""

    boxes: np.ndarray = field(default_factory=lambda: np.empty((0, 4), np.int32))
    """(k, 4) integers x, y, w, h, inside the photo."""
    points: np.ndarray = field(default_factory=lambda: np.empty((0, 5, 2), np.float32))
    """(k, 5, 2): eyes, nose tip and mouth corners, left to right in the upright face; or NaN."""
    scores: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
    """(k,) the detector's own confidence."""
    X: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    """(k, d) embeddings or patches, once described. A photo without faces has d = 0."""
    thumbnails: tuple[bytes, ...] = ()
    """A small square JPEG of each face."""
    sha256: str = ""
    size: tuple[int, int] = (0, 0)
    """The photo's width and height."""
    problem: str = ""
    """Why there is no face, if there is none."""

    def __len__(self) -> int:
        return len(self.boxes)

    def take(self, indices: list[int] | np.ndarray) -> Self:
        """The same photo with only these faces."""
        rows = np.asarray(indices, dtype=np.intp)
        return replace(
            self,
            boxes=self.boxes[rows],
            points=self.points[rows],
            scores=self.scores[rows],
            X=self.X[rows] if len(self.X) else self.X,
            thumbnails=tuple(self.thumbnails[row] for row in rows) if self.thumbnails else (),
        )


class Pipeline(Protocol):
    """Finds and describes faces. Workers get it by pickle, so it loads its models on first use."""

    @property
    def key(self) -> str:
        """Equal for two pipelines whose embeddings compare. A gallery stores it."""

    def detect(self, image: np.ndarray) -> Faces: ...

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray: ...


def detected(image: np.ndarray, boxes: np.ndarray, points: np.ndarray, scores: np.ndarray) -> Faces:
    """A detector's raw output as a record: whole pixels, inside the photo, largest face first."""
    size = (image.shape[1], image.shape[0])
    low = boxes[:, :2].round().clip(0, size)
    extent = (boxes[:, :2] + boxes[:, 2:]).round().clip(0, size) - low
    order = np.lexsort((low[:, 1], low[:, 0], -extent.prod(axis=1)))
    faces = Faces(
        np.hstack([low, extent]).astype(np.int32),
        points.astype("f4"),
        scores.astype("f4"),
        size=size,
    )
    return faces.take(order[extent[order].min(axis=1) > 0])


def common_area(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The (k, l) areas that (k, 4) and (l, 4) boxes x, y, w, h have in common."""
    a, b = np.asarray(boxes, float)[:, None], np.asarray(others, float)[None]
    ends = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    return (ends - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(axis=2)


def overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same as a share of the two boxes' union."""
    common = common_area(boxes, others)
    ours, theirs = (np.asarray(each, float)[:, 2:].prod(axis=1) for each in (boxes, others))
    return common / (ours[:, None] + theirs - common).clip(1e-9)
