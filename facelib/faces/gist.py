"""The pipeline of Wang, Hoi and He: Viola-Jones, deformable Lucas-Kanade, then GIST."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np

from facelib.errors import InputError
from facelib.faces import cache, gabor
from facelib.faces.extract import extract
from facelib.faces.lucas_kanade import TEMPLATE, MeshFitter, cut_patch, deform, learn_template
from facelib.faces.record import Faces
from facelib.faces.viola_jones import ViolaJones
from facelib.faces.whitening import Whitening, fit_whitening

SHIPPED = Path(__file__).with_name("gist.npz")

_REVISION = 1
_CROP = 0.8  # Of the detector's box.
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
        fitter = _fitter(self.template.tobytes())
        patches = FacePatches().describe(image, faces)
        return [crop(patch, fitter.fit(patch)) for patch in patches]

    def describe(self, image: np.ndarray, faces: Faces) -> np.ndarray:
        plain = np.array([gabor.gist_descriptor(face) for face in self.align(image, faces)])
        return self.whiten(plain.reshape(-1, gabor.DIMENSIONS))

    def whiten(self, plain: np.ndarray) -> np.ndarray:
        """This pipeline's embeddings, from those of `plain`."""
        return Whitening(self.mean, self.projection)(plain) if self.projection.size else plain


@lru_cache(maxsize=4)
def _fitter(template: bytes) -> MeshFitter:
    """Keyed by content, since a worker gets a new copy of the pipeline with each task."""
    return MeshFitter(np.frombuffer(template, np.float32).reshape(TEMPLATE, TEMPLATE))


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
    return deform(patch, mesh, gabor.SIZE, _CROP)


@lru_cache(maxsize=1)
def shipped_gist() -> Gist:
    """A fixed template and whitening, which `experiments.shipped_gist` learns from LFW."""
    with np.load(SHIPPED) as arrays:
        return Gist(arrays["template"], arrays["mean"], arrays["levels"] * arrays["step"])


def fit_gist(
    paths: Sequence[Path],
    *,
    whiten: bool = True,
    found: Sequence[Faces] | None = None,
    scheduler: str | None = None,
) -> Gist:
    """Learn the template, and unless told otherwise the whitening, from these photos' faces.

    ``found`` is each photo's faces, by default all that Viola-Jones finds. The result is cached,
    and depends on the photos' content but not on their names or order.
    """
    if found is None:
        found = extract(paths, ViolaJones(), scheduler=scheduler)
    distinct = {faces.sha256: row for row, faces in enumerate(found) if len(faces)}
    if not distinct:
        raise InputError("Viola-Jones found no face in these photos")
    # The order of the hashes is a random sample that needs no seed.
    sample = sorted(distinct)[: _WHITENING_PHOTOS if whiten else _TEMPLATE_PHOTOS]
    paths, found = [paths[distinct[s]] for s in sample], [found[distinct[s]] for s in sample]
    inputs = b"".join(faces.sha256.encode() + faces.boxes.tobytes() for faces in found)
    key = f"gist fit revision={_REVISION} whiten={whiten} {hashlib.sha256(inputs).hexdigest()}"
    if stored := cache.load([key]):
        return Gist(**np.load(io.BytesIO(stored[key])))

    largest = [faces.take([0]) for faces in found[:_TEMPLATE_PHOTOS]]
    patches = extract(paths[:_TEMPLATE_PHOTOS], FacePatches(), found=largest, scheduler=scheduler)
    gist = Gist(learn_template(list(_stacked(patches))))
    if whiten:
        whitening = fit_whitening(_stacked(extract(paths, gist, found=found, scheduler=scheduler)))
        gist = Gist(gist.template, whitening.mean, whitening.projection)
    stream = io.BytesIO()
    np.savez(stream, **asdict(gist))
    cache.store({key: stream.getvalue()})
    return gist


def _stacked(photos: list[Faces]) -> np.ndarray:
    return np.concatenate([faces.X for faces in photos if len(faces)])
