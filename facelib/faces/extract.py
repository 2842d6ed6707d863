"""Photos to faces and features, on all cores, doing no work twice."""

import hashlib
import random
import stat
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facelib import settings
from facelib.errors import InputError, Unavailable
from facelib.faces import cache
from facelib.faces.photo import read_photo
from facelib.faces.record import Faces, Pipeline
from facelib.files import sha256_of
from facelib.workers import run_all

_THUMBNAIL_PIXELS = 80
_WORTH_WORKERS = 48
_SAVE_EVERY_SECONDS = 1.0


def extract(
    paths: Sequence[Path],
    pipeline: Pipeline,
    *,
    found: Sequence[Faces] | None = None,
    scheduler: str | None = None,
) -> list[Faces]:
    """Return each photo's faces. A photo that cannot be used has none, and says why.

    With ``found``, one record a photo, those faces are described and nothing is detected.
    ``scheduler`` is the address of a Dask cluster whose workers can read the same paths.
    """
    photos = _identify(paths) if found is None else list(found)
    usable = [i for i, photo in enumerate(photos) if photo.sha256 and not photo.problem]
    prefix = pipeline.key
    keys = {i: _key(prefix, photos[i], given=found is not None) for i in usable}
    done = {key: cache.decode(value) for key, value in cache.load(list(keys.values())).items()}

    missing = {key: i for i, key in keys.items() if key not in done}
    # Runs side by side, such as a sweep's points, split the work: each takes the photos in an
    # order of its own, and looks in the cache again before each one. A cluster has no cache.
    todo = random.Random().sample(list(missing), len(missing))
    results = run_all(
        partial(_process, pipeline, found is None, None if scheduler else settings.cache_dir()),
        [(key, paths[missing[key]].absolute(), photos[missing[key]]) for key in todo],
        label="photos",
        scheduler=scheduler,
        serial=len(todo) < _WORTH_WORKERS,
    )
    unsaved: dict[str, bytes] = {}
    saved_at = time.monotonic()
    try:
        for key, faces in zip(todo, results, strict=True):
            done[key], unsaved[key] = faces, cache.encode(faces)
            if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                cache.store(unsaved)
                unsaved, saved_at = {}, time.monotonic()
    finally:
        cache.store(unsaved)
    return [done[keys[i]] if i in keys else photo for i, photo in enumerate(photos)]


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def _key(pipeline: str, photo: Faces, *, given: bool) -> str:
    faces = [photo.boxes.tobytes(), photo.points.tobytes()] if given else []
    return _digest(pipeline.encode(), photo.sha256.encode(), *faces)


def _identify(paths: Sequence[Path]) -> list[Faces]:
    """Each photo's SHA-256, or its problem. A file that has not been touched is not read again."""
    stamps, photos = {}, {}
    for path in dict.fromkeys(paths):
        try:
            info = path.stat()
        except (OSError, ValueError) as error:
            photos[path] = _unreadable(error)
            continue
        if stat.S_ISREG(info.st_mode):
            state = (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
            stamps[path] = _digest(bytes(path.absolute()), repr(state).encode())
        else:
            photos[path] = Faces(problem="not a file")
    known, new = cache.load(list(stamps.values())), {}
    for path, stamp in stamps.items():
        try:
            if stamp not in known:
                known[stamp] = new[stamp] = sha256_of(path).encode()
            photos[path] = Faces(sha256=known[stamp].decode())
        except OSError as error:
            photos[path] = _unreadable(error)
    cache.store(new)
    return [photos[path] for path in paths]


def _unreadable(error: Exception) -> Faces:
    return Faces(problem=f"cannot be read ({getattr(error, 'strerror', error)})")


def _process(
    pipeline: Pipeline, detect: bool, cache_dir: Path | None, task: tuple[str, Path, Faces]
) -> Faces:
    key, path, faces = task
    if cache_dir and (stored := cache.load([key], cache_dir)):
        return cache.decode(stored[key])
    sha256 = faces.sha256
    try:
        image = read_photo(path)
    except InputError as error:
        return Faces(sha256=sha256, problem=str(error))
    except OSError as error:
        # It was readable a moment ago, so this is no fault of the photo and must not be cached.
        raise Unavailable(f"{path}: a worker cannot read it ({error.strerror})") from error
    size = (image.shape[1], image.shape[0])
    if detect:
        faces = pipeline.detect(image)
        faces = replace(faces, thumbnails=tuple(_thumbnail(image, box) for box in faces.boxes))
    if not faces:
        return Faces(sha256=sha256, size=size, problem="no face found")
    return replace(faces, features=pipeline.describe(image, faces), sha256=sha256, size=size)


def _thumbnail(image: np.ndarray, box: np.ndarray) -> bytes:
    x, y, w, h = box.tolist()
    side = min(round(1.2 * max(w, h)), *image.shape[:2])
    left = min(max(x + (w - side) // 2, 0), image.shape[1] - side)
    top = min(max(y + (h - side) // 2, 0), image.shape[0] - side)
    square = image[top : top + side, left : left + side]
    method = cv2.INTER_AREA if side > _THUMBNAIL_PIXELS else cv2.INTER_LINEAR
    small = cv2.resize(square, (_THUMBNAIL_PIXELS,) * 2, interpolation=method)
    options = [cv2.IMWRITE_JPEG_QUALITY, 70, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", small[..., ::-1], options)[1].tobytes()
