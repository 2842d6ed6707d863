"""What the further look costs ordinary photos, and what it recovers from altered ones."""

from time import process_time

import cv2
import numpy as np

from experiments.benchmarks.measure import Record
from experiments.benchmarks.photos import real_photos
from experiments.benchmarks.sizes import Sizes
from facelib.faces import yunet
from facelib.faces.further_look import calls_for_more, look_further
from facelib.faces.photo import read_photo
from facelib.faces.record import Faces, overlap
from facelib.faces.sface import SFace

_SAME_FACE = 0.9  # The cosine between two views of one face in one photo.
_LARGE_PHOTO, _CELL = (4000, 6000), 500


def further_look(sizes: Sizes) -> Record:
    """Processor time on real photos; then the same photos turned, and shrunk into a large one."""
    photos, sface = real_photos(), SFace()
    rows = np.random.default_rng(0).permutation(len(photos))[: max(sizes.photos // 2, 6)]
    _first_look(sface, np.zeros((99, 99, 3), np.uint8))
    first = further = 0.0
    taken = changed = 0
    portraits: list[tuple] = []
    for row in rows:
        started = process_time()
        image = read_photo(photos.paths[row])
        faces = _first_look(sface, image)
        features = sface.describe(image, faces) if faces else None
        midway = process_time()
        final = look_further(sface.detector, image, faces, enlarge=1, min_size=sface.min_size)
        first, further = first + midway - started, further + process_time() - midway
        taken += calls_for_more(faces)
        changed += not np.array_equal(final.boxes, faces.boxes)
        if features is not None and faces.boxes[0, 3] >= 70 and len(portraits) < len(rows) // 3:
            portraits.append((image, faces.boxes[0], features[0]))
    return {
        "data": photos.title,
        "photos": len(rows),
        "slowdown": further / first,
        "taken": taken,
        "changed": changed,
        "turned": _turned(sface, portraits),
        "small": _small(sface, portraits),
    }


def _first_look(sface: SFace, image: np.ndarray) -> Faces:
    return yunet.first_look(sface.detector, image, enlarge=1, min_size=sface.min_size)


def _turned(sface: SFace, portraits: list[tuple]) -> Record:
    """How many largest faces keep their features after one, two or three quarter turns."""
    record = {"faces": len(portraits), "first": 0, "further": 0}
    for i, (image, _, feature) in enumerate(portraits):
        turned = np.ascontiguousarray(np.rot90(image, 1 + i % 3))
        for look, faces in ("first", _first_look(sface, turned)), ("further", sface.detect(turned)):
            if faces:
                record[look] += bool((sface.describe(turned, faces) @ feature).max() > _SAME_FACE)
    return record


def _small(sface: SFace, portraits: list[tuple]) -> Record:
    """How many are found when shrunk to 50 to 70 pixels and pasted into 24 megapixels."""
    canvas = np.full((*_LARGE_PHOTO, 3), 128, np.uint8)
    boxes: list[np.ndarray] = []
    cells = np.ndindex(*(side // _CELL for side in _LARGE_PHOTO))
    for (image, box, _), cell in zip(portraits, cells, strict=False):
        scale, (top, left) = (50 + len(boxes) % 21) / box[3], np.multiply(cell, _CELL)
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        small = small[:_CELL, :_CELL]
        canvas[top : top + small.shape[0], left : left + small.shape[1]] = small
        boxes.append(box * scale + [left, top, 0, 0])
    record = {"faces": len(boxes)}
    for look, faces in ("first", _first_look(sface, canvas)), ("further", sface.detect(canvas)):
        best = overlap(np.reshape(boxes, (-1, 4)), faces.boxes).max(axis=1, initial=0)
        record[look] = int((best > 0.4).sum())
    return record
