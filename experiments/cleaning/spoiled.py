"""Hard views, made by spoiling real photos: small and blurred, or behind drawn sunglasses."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from experiments.cleaning.cases import Pool, Size, Trial, choose_listed, ordinary
from experiments.face_sets import FaceSet, central_face
from facelib.faces.extract import extract
from facelib.faces.record import Faces
from facelib.faces.sface import SFace

FACE_PIXELS = 24
_BLUR_PIXELS = 0.7
_JPEG_QUALITY = 70


@dataclass(frozen=True)
class Blurred:
    """Describes a photo's one face after shrinking it to `FACE_PIXELS` wide, blur and JPEG."""

    sface: SFace

    @property
    def key(self) -> str:
        return f"spoiled {FACE_PIXELS} {_BLUR_PIXELS} {_JPEG_QUALITY} {self.sface.key}"

    def detect(self, image: np.ndarray) -> Faces:
        return central_face(replace(self.sface.detect(image), size=image.shape[1::-1]))

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        factor = FACE_PIXELS / faces.boxes[0, 2]
        small = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        small = cv2.GaussianBlur(small, (0, 0), _BLUR_PIXELS)
        jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
        small = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
        found = self.detect(small) or replace(faces, points=faces.points * factor)
        return self.sface.describe(small, found)


def blurred_pool(faces: FaceSet, pool: Pool, size: Size) -> Pool:
    """A spoiled part of ``pool``, just large enough for an ordinary crawl of that size."""
    rng = np.random.default_rng(0)
    listed = np.concatenate([album[: size.most] for album in choose_listed(pool.people, size, rng)])
    others = np.flatnonzero(~np.isin(pool.people, pool.people[listed]))
    albums = choose_listed(pool.people[others], Size(len(listed), 1, 0), rng)
    strangers = others[np.concatenate([album[: size.fewest // 2] for album in albums])]
    part = pool.take(np.concatenate([listed, strangers]))
    paths, found = faces.photos.take(part.rows).paths, [faces.faces[row] for row in part.rows]
    spoiled = extract(paths, Blurred(SFace()), found=found)
    return replace(part, X=np.vstack([face.X for face in spoiled]))


def blurred_cases(faces: FaceSet, pool: Pool, size: Size) -> dict[str, Callable[[int], Trial]]:
    """Ordinary crawls, by seed, in which all faces or a random half of them are spoiled."""
    spoiled = blurred_pool(faces, pool, size)
    sharp = pool.X[np.searchsorted(pool.rows, spoiled.rows)]

    def half(seed: int) -> Trial:
        chosen = np.random.default_rng([seed, 1]).random((len(sharp), 1)) < 0.5
        return ordinary(replace(spoiled, X=np.where(chosen, spoiled.X, sharp)), size, seed)

    return {
        "all small and blurred": partial(ordinary, spoiled, size),
        "half small and blurred": half,
    }


@dataclass(frozen=True)
class Sunglasses:
    """Describes a photo's one face after drawing dark glasses on it, each pair its own size."""

    sface: SFace

    @property
    def key(self) -> str:
        return f"sunglasses {self.sface.key}"

    def detect(self, image: np.ndarray) -> Faces:
        return Blurred(self.sface).detect(image)

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        image, rng = image.copy(), np.random.default_rng(int(image.sum()))
        left, right = faces.points[0, :2].astype(float)
        (dx, dy), colour = right - left, rng.integers(50, size=3).tolist()
        width = np.hypot(dx, dy) * rng.uniform(0.85, 1.2)
        for eye in (left, right):
            lens = tuple(eye), (width, 0.85 * width), np.degrees(np.arctan2(dy, dx))
            cv2.ellipse(image, lens, colour, cv2.FILLED)
        return self.sface.describe(image, faces)


def in_sunglasses(faces: FaceSet, pool: Pool) -> Callable[[int], Pool]:
    """The pool, by seed, with about one face in 30 in sunglasses. Some people wear them often."""
    some = pool.take(np.arange(0, len(pool.X), 4))
    paths, found = faces.photos.take(some.rows).paths, [faces.faces[row] for row in some.rows]
    dark = np.vstack([face.X for face in extract(paths, Sunglasses(SFace()), found=found)])
    person = np.unique(some.people, return_inverse=True)[1]

    def draw(seed: int) -> Pool:
        rng, X = np.random.default_rng([seed, 1]), pool.X.copy()
        worn = rng.random(len(dark)) < rng.beta(0.5, 3, len(dark))[person]
        X[::4][worn] = dark[worn]
        return replace(pool, X=X)

    return draw
