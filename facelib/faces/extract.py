"""Photos to faces and features, on all cores, doing no work twice."""

import hashlib
import os
import random
import stat
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from facelib import settings
from facelib.errors import InputError, Unavailable
from facelib.faces import cache
from facelib.faces.photo import read_photo
from facelib.faces.record import Faces, Pipeline
from facelib.faces.thumbnail import thumbnail
from facelib.files import sha256_of
from facelib.workers import progress, run_all

# Of how photos are read and faces are found. It is in the cache's keys and not in a pipeline's,
# since embeddings from before and after such a change still compare.
_REVISION = "2 "
_WORTH_WORKERS = 48
_SAVE_EVERY_SECONDS = 1.0
_MAX_BYTES = 10**9  # A file is read whole, and there may be a film among the photos.
_CHANGED = "changed during the run"

# From a photo's pixels and what is known of it to its finished record.
Work = Callable[[np.ndarray, Faces], Faces]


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
    detect = found is None
    photos = _identify(paths) if found is None else list(found)
    keys = _keys(pipeline.key, photos, given=not detect)
    return _cached(paths, photos, keys, partial(_describe, pipeline, detect), scheduler)


def at_boxes(
    paths: Sequence[Path], boxes: Sequence[np.ndarray], *, scheduler: str | None = None
) -> list[Faces]:
    """Records of faces that were found elsewhere, from a (k, 4) array of x, y, w, h per photo.

    No model runs. The boxes keep their values and order, and may hang over the photo's edge.
    A box that lies wholly outside is the photo's ``problem``.
    """
    photos = []
    for photo, given in zip(_identify(paths), boxes, strict=True):
        k = len(given)
        blank = np.full((k, 5, 2), np.nan, "f4"), np.ones(k, "f4"), np.empty((k, 0), "f4")
        known = Faces(np.reshape(given, (k, 4)), *blank, sha256=photo.sha256)
        photos.append(photo if photo.problem else known)
    return _cached(paths, photos, _keys("boxes", photos, given=True), _cut_boxes, scheduler)


def _describe(pipeline: Pipeline, detect: bool, image: np.ndarray, known: Faces) -> Faces:
    faces = _with_thumbnails(image, pipeline.detect(image)) if detect else known
    return replace(faces, X=pipeline.describe(image, faces)) if faces else faces


def _cut_boxes(image: np.ndarray, faces: Faces) -> Faces:
    height, width = image.shape[:2]
    for x, y, w, h in faces.boxes.tolist():
        if not (max(x, 0) < min(x + w, width) and max(y, 0) < min(y + h, height)):
            box = f"{x:g},{y:g},{w:g},{h:g}"
            return Faces(problem=f"the box {box} is outside the photo of {width} x {height} pixels")
    return _with_thumbnails(image, faces)


def _with_thumbnails(image: np.ndarray, faces: Faces) -> Faces:
    thumbnails = map(partial(thumbnail, image), faces.boxes, faces.points)
    return replace(faces, thumbnails=tuple(thumbnails))


def _cached(
    paths: Sequence[Path],
    photos: Sequence[Faces],
    keys: dict[int, str],
    work: Work,
    scheduler: str | None,
) -> list[Faces]:
    """Do the ``work`` on each photo that has a key, unless the cache holds its result."""
    done = _load(keys.values())
    missing = {key: i for i, key in keys.items() if key not in done}
    # Runs side by side, such as a sweep's points, split the work: each takes the photos in an
    # order of its own, and looks in the cache again before each one. A cluster has no cache.
    todo = [(key, paths[i].absolute(), photos[i]) for key, i in missing.items()]
    random.Random().shuffle(todo)
    results = run_all(
        partial(_process, work, None if scheduler else settings.cache_dir()),
        todo,
        label="photos",
        scheduler=scheduler,
        serial=len(todo) < _WORTH_WORKERS,
    )
    unsaved: dict[str, bytes] = {}
    saved_at = time.monotonic()
    try:
        for (key, path, _), faces in zip(todo, results, strict=True):
            done[key] = faces
            if faces.sha256:
                unsaved[key] = cache.encode(faces)
            elif scheduler and faces.problem != _CHANGED and os.access(path, os.R_OK):
                raise Unavailable(f"{path} {faces.problem} by a worker of the Dask cluster")
            if time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                cache.store(unsaved)
                unsaved, saved_at = {}, time.monotonic()
    finally:
        results.close()
        cache.store(unsaved)
    # Copies of a file share one result, but not the loss of the copy that was to be read.
    records = list(photos)
    for i, key in keys.items():
        if not done[key].sha256:
            done[key] = _process(work, None, (key, paths[i], photos[i]))
        records[i] = done[key]
    return records


def _process(work: Work, cache_dir: Path | None, task: tuple[str, Path, Faces]) -> Faces:
    """One photo's record. It has no hash if it says nothing of the content that was hashed."""
    key, path, photo = task
    if cache_dir and (stored := cache.load([key], cache_dir)):
        return cache.decode(stored[key])
    try:
        content = path.read_bytes()
    except OSError as error:
        return unreadable(error)
    if hashlib.sha256(content).hexdigest() != photo.sha256:
        return Faces(problem=_CHANGED)
    return work_on(content, photo, work)


def work_on(content: bytes, photo: Faces, work: Work) -> Faces:
    """The record of one photo's bytes, in this process and without the cache."""
    try:
        image = read_photo(content)
    except InputError as error:
        return Faces(sha256=photo.sha256, problem=str(error))
    faces = work(image, photo)
    faces = faces or Faces(problem=faces.problem or "no face found")
    return replace(faces, sha256=photo.sha256, size=(image.shape[1], image.shape[0]))


def _load(keys: Iterable[str]) -> dict[str, Faces]:
    return {key: cache.decode(value) for key, value in cache.load(list(keys)).items()}


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:32]


def _keys(work: str, photos: Sequence[Faces], *, given: bool) -> dict[int, str]:
    """The cache's key for each usable photo, by its place. Faces that are given are part of it."""
    keys = {}
    for i, photo in enumerate(photos):
        if photo.sha256 and not photo.problem:
            faces = [photo.boxes.tobytes(), photo.points.tobytes()] if given else []
            keys[i] = _digest((_REVISION + work).encode(), photo.sha256.encode(), *faces)
    return keys


def _identify(paths: Sequence[Path]) -> list[Faces]:
    """Each photo's SHA-256, or its problem. A file that has not been touched is not read again."""
    stamps, photos = {}, {}
    for path in dict.fromkeys(paths):
        try:
            info = path.stat()
        except (OSError, ValueError) as error:
            photos[path] = unreadable(error)
            continue
        if not stat.S_ISREG(info.st_mode):
            photos[path] = Faces(problem="not a file")
        elif info.st_size > _MAX_BYTES:
            photos[path] = Faces(problem="larger than a gigabyte")
        else:
            state = (info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns)
            stamps[path] = _digest(bytes(path.absolute()), repr(state).encode())
    known, new = cache.load(list(stamps.values())), {}
    for path, stamp in progress(stamps.items(), "files"):
        try:
            if stamp not in known:
                known[stamp] = new[stamp] = sha256_of(path).encode()
            photos[path] = Faces(sha256=known[stamp].decode())
        except OSError as error:
            photos[path] = unreadable(error)
    cache.store(new)
    return [photos[path] for path in paths]


def unreadable(error: Exception) -> Faces:
    return Faces(problem=f"cannot be read ({getattr(error, 'strerror', error)})")
