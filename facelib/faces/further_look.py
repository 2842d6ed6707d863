"""What YuNet's first look gets wrong: turned photos, small faces in large ones, and repeats.

The first look's record alone says whether to go further. So ordinary photos cost no more. The
benchmark `further_look` measures what the thresholds recover, and what they disturb.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from facelib.faces import yunet
from facelib.faces.record import Faces, common_area, detected, overlap

# YuNet scores most upright faces above _UPRIGHT, and hardly any that are upside down. Both score
# higher when they fill the frame. Below _FACE, what it found may be no face at all.
_FACE, _UPRIGHT, _UPRIGHT_IN_A_CROP = 0.87, 0.91, 0.925
_TRIAL_SIDE = 1000

_SHRUNK = 2  # A photo that was shrunk more than this may hide faces,
_SMALL_FACE = 32  # if it showed none, or one that was left with fewer pixels than this.
_FINE_SCALE = 2 / 3
_TILE, _MARGIN = 1536, 96


def calls_for_more(faces: Faces) -> bool:
    """Whether `look_further` has work to do after a first look that gave this record."""
    return _may_be_turned(faces) or _may_hide_faces(faces) or bool(_repeats(faces).any())


def look_further(
    model: Path, image: np.ndarray, faces: Faces, *, enlarge: float, min_size: int
) -> Faces:
    """The first look's ``faces``, put right. Boxes and points stay in the pixels of ``image``."""
    k = _better_turn(model, image, faces, enlarge) if _may_be_turned(faces) else 0
    if k:
        image = _turn(image, k)
        faces = yunet.first_look(model, image, enlarge=enlarge, min_size=min_size)
    if _may_hide_faces(faces):
        faces = _with_small_faces(model, image, faces, min_size)
    return _turn_back(faces.take(np.flatnonzero(~_repeats(faces))), k)


def _may_be_turned(faces: Faces) -> bool:
    fills_frame = len(faces) and faces.boxes[0, 2:].max() > 0.8 * max(faces.size)
    return bool(faces.scores.max(initial=0) < (_UPRIGHT_IN_A_CROP if fills_frame else _UPRIGHT))


def _better_turn(model: Path, image: np.ndarray, faces: Faces, enlarge: float) -> int:
    """The quarter turns, as for `np.rot90`, after which the photo shows a more certain face."""
    best = faces.scores.max(initial=0)
    turns = [1, 2, 3]
    if best >= _FACE:
        # A face is there, so its close-up tells which way is up, at a fraction of the cost.
        close_up, _ = yunet.close_up(image, faces.points[faces.scores.argmax()])
        seen = [_best(yunet.candidates(model, np.rot90(close_up, k), 1)) for k in range(4)]
        turns = [k for k in turns if seen[k] > seen[0]]
    if not turns:
        return 0
    image, _ = yunet.shrunk(image, enlarge)
    if (scale := _TRIAL_SIDE / max(image.shape[:2])) < 1:
        size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    scores = {k: _best(yunet.scan(model, _turn(image, k), enlarge)) for k in turns}
    scores[0] = max(best + 0.005, _FACE)
    return max(scores, key=scores.__getitem__)


def _best(found: np.ndarray) -> float:
    return found[:, 14].max(initial=0)


def _turn(image: np.ndarray, k: int) -> np.ndarray:
    ways = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
    return cv2.rotate(image, ways[k])


def _turn_back(faces: Faces, k: int) -> Faces:
    for _ in range(k):
        (width, height), (x, y, w, h) = faces.size, faces.boxes.T
        boxes = np.column_stack([height - y - h, x, h, w])
        points = np.stack([height - 1 - faces.points[..., 1], faces.points[..., 0]], axis=-1)
        faces = replace(faces, boxes=boxes, points=points, size=(height, width))
    return faces


def _may_hide_faces(faces: Faces) -> bool:
    shrunk = max(faces.size) / yunet.LARGEST_SIDE
    small = not len(faces) or faces.boxes[:, 2:].max(axis=1).min() < _SMALL_FACE * shrunk
    return bool(shrunk > _SHRUNK and small)


def _with_small_faces(model: Path, image: np.ndarray, faces: Faces, min_size: int) -> Faces:
    """Search the photo at a finer scale, in tiles to bound the memory."""
    tiles = []
    for corner in product(*(range(0, side, _TILE) for side in faces.size)):
        left, top = origin = np.maximum(np.subtract(corner, _MARGIN), 0)
        tile = image[top : corner[1] + _TILE + _MARGIN, left : corner[0] + _TILE + _MARGIN]
        found = yunet.candidates(model, tile, _FINE_SCALE)
        found[:, [0, 1, *range(4, 14)]] += np.tile(origin, 6)
        middle = found[:, :2] + found[:, 2:4] / 2 - corner
        # What lies in the margin may be cut, and the next tile sees it whole.
        tiles.append(found[((middle > -_MARGIN / 4) & (middle < _TILE + _MARGIN / 4)).all(axis=1)])
    found = yunet.strongest(np.vstack(tiles))
    known = overlap(found[:, :4], faces.boxes).max(axis=1, initial=0) > yunet.MAX_OVERLAP
    more = yunet.as_faces(model, image, found[~known], min_size)
    both = ((faces.boxes, more.boxes), (faces.points, more.points), (faces.scores, more.scores))
    return detected(image, *map(np.concatenate, both))


def _repeats(faces: Faces) -> np.ndarray:
    """Which faces repeat a more certain one. YuNet finds faces in the parts of too large a face."""
    if len(faces) < 2:
        return np.zeros(len(faces), bool)
    common = common_area(faces.boxes, faces.boxes)
    large = faces.boxes[:, 2:].max(axis=1) > yunet.LARGEST_FACE
    holds = large[:, None] & (common > 0.7 * faces.boxes[:, 2:].prod(axis=1))
    return ((holds | holds.T) & (faces.scores[:, None] > faces.scores)).any(axis=0)
