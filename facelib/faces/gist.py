"""The pipeline of Wang, Hoi and He: Viola-Jones, deformable Lucas-Kanade, then GIST."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np

from facelib.errors import InputError
from facelib.faces import cache, gabor
from facelib.faces.extract import extract
from facelib.faces.lucas_kanade import TEMPLATE, Aligner, cut_patch, learn_template, warp
from facelib.faces.record import Faces
from facelib.faces.viola_jones import ViolaJones

_REVISION = 1
_CROP = 0.8  # Of the detector's box.
_DIMENSIONS = 200
_TEMPLATE_PHOTOS = 150
_WHITENING_PHOTOS = 3000


def _nothing() -> np.ndarray:
    return np.empty(0, np.float32)


@dataclass(frozen=True, eq=False)
class Gist:
    """Whitened GIST; with a template alone, plain GIST. Features have unit length.

    The fields are float32 arrays, so ``Gist(**dataclasses.asdict(gist))`` is the same pipeline.
    """

    template: np.ndarray
    mean: np.ndarray = field(default_factory=_nothing)
    projection: np.ndarray = field(default_factory=_nothing)

    @cached_property
    def key(self) -> str:
        fitted = b"".join(part.tobytes() for part in (self.template, self.mean, self.projection))
        digest = hashlib.sha256(fitted).hexdigest()[:16]
        return f"gist revision={_REVISION} fitted={digest} {ViolaJones().key}"

    @property
    def plain(self) -> "Gist":
        """The same pipeline without whitening; `whiten` finishes its features."""
        return Gist(self.template)

    def detect(self, image: np.ndarray) -> Faces:
        return ViolaJones().detect(image)

    def align(self, image: np.ndarray, faces: Faces) -> list[np.ndarray]:
        """The grey crops that are described."""
        aligner = _aligner(self.template.tobytes())
        patches = FacePatches().describe(image, faces)
        return [crop(patch, aligner.fit(patch)) for patch in patches]

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        plain = np.array([gabor.gist_descriptor(face) for face in self.align(image, faces)])
        plain = plain.reshape(-1, gabor.DIMENSIONS)
        return self.whiten(plain) if self.projection.size else plain

    def whiten(self, plain: np.ndarray) -> np.ndarray:
        features = (np.sqrt(plain) - self.mean) @ self.projection
        return features / np.linalg.norm(features, axis=1, keepdims=True)


@lru_cache(maxsize=4)
def _aligner(template: bytes) -> Aligner:
    """Keyed by content, since a worker gets a new copy of the pipeline with each task."""
    return Aligner(np.frombuffer(template, np.float32).reshape(TEMPLATE, TEMPLATE))


class FacePatches(ViolaJones):
    """A pipeline whose features are the grey patches that alignment starts from."""

    @property
    def key(self) -> str:
        return f"patches revision={_REVISION} {super().key}"

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        return np.array([cut_patch(grey, box) for box in faces.boxes])


def crop(patch: np.ndarray, mesh: np.ndarray) -> np.ndarray:
    """The part of a patch that is described, seen through a mesh."""
    return warp(patch, mesh, gabor.SIZE, _CROP)


def fit_gist(
    paths: Sequence[Path], *, found: Sequence[Faces] | None = None, scheduler: str | None = None
) -> Gist:
    """Learn the template and the whitening from these photos' faces, without labels.

    ``found`` is each photo's faces, by default all that Viola-Jones finds. The result is cached,
    and depends on the photos' content but not on their names or order.
    """
    if found is None:
        found = extract(paths, ViolaJones(), scheduler=scheduler)
    distinct = {faces.sha256: row for row, faces in enumerate(found) if len(faces)}
    if not distinct:
        raise InputError("Viola-Jones found no face in these photos")
    # The order of the hashes is a random sample that needs no seed.
    rows = [distinct[sha256] for sha256 in sorted(distinct)[:_WHITENING_PHOTOS]]
    paths, found = [paths[row] for row in rows], [found[row] for row in rows]
    inputs = b"".join(faces.sha256.encode() + faces.boxes.tobytes() for faces in found)
    key = f"gist fit revision={_REVISION} {hashlib.sha256(inputs).hexdigest()}"
    if stored := cache.load([key]):
        return Gist(**np.load(io.BytesIO(stored[key])))

    largest = [faces.take([0]) for faces in found[:_TEMPLATE_PHOTOS]]
    patches = extract(paths[:_TEMPLATE_PHOTOS], FacePatches(), found=largest, scheduler=scheduler)
    template = learn_template(list(_features(patches)))
    plain = extract(paths, Gist(template), found=found, scheduler=scheduler)
    mean, projection = fit_whitening(_features(plain))
    stream = io.BytesIO()
    np.savez(stream, template=template, mean=mean, projection=projection)
    cache.store({key: stream.getvalue()})
    return Gist(template, mean, projection)


def fit_whitening(plain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the ridge-whitened principal components of square-root GIST."""
    from sklearn.utils.extmath import randomized_svd  # Workers never need this slow import.

    roots = np.sqrt(plain)
    # Noisy copies top up a small sample, so that later faces still get every dimension.
    copies = np.resize(roots, (max(2 * _DIMENSIONS - len(roots), 0), roots.shape[1]))
    sample = np.vstack([roots, copies + np.random.default_rng(0).normal(0, 1e-3, copies.shape)])
    mean = sample.mean(axis=0)
    _, spread, components = randomized_svd(sample - mean, _DIMENSIONS, n_iter=4, random_state=0)
    # Whitening as many directions as there are faces would put them all equally far apart.
    ridge = spread[min(len(roots) // 4, _DIMENSIONS - 1)]
    projection = components.T / np.hypot(spread, ridge)
    return mean.astype(np.float32), np.ascontiguousarray(projection, np.float32)


def _features(photos: list[Faces]) -> np.ndarray:
    return np.concatenate([faces.features for faces in photos if len(faces)])
