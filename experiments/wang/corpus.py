"""The correctly named photos that a notebook simulates its crawl from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from experiments import datasets
from experiments.datasets import PhotoSet
from experiments.face_sets import FaceSet
from experiments.features import all_faces, named_faces
from experiments.notebook import Notebook
from facelib.errors import InputError, Unavailable
from facelib.faces.record import Faces

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Corpus:
    """A photo set, and which face of a photo bears its name."""

    photos: PhotoSet
    centred: bool
    """The central face, as in LFW and ORL; otherwise the largest."""

    @property
    def title(self) -> str:
        return f"{self.photos.title} with simulated noise"

    def faces(self, features: str) -> FaceSet:
        if self.centred:
            return named_faces(self.photos, features)
        found = all_faces(self.photos, features)
        rows = np.flatnonzero([len(faces) for faces in found])
        if not len(rows):
            raise InputError(f"{self.photos.title}: no face was found")
        return FaceSet(self.photos.take(rows), [found[row].take([0]) for row in rows], rows)

    def filed(self, features: str) -> list[Faces]:
        """For each photo, the faces that take its name in a database: the central one, or all."""
        if not self.centred:
            return all_faces(self.photos, features)
        named = self.faces(features)
        central = dict(zip(named.rows.tolist(), named.faces, strict=True))
        return [central.get(row, Faces()) for row in range(len(self.photos))]

    def thumbnails(self, features: str) -> dict[int, bytes]:
        """A small JPEG of each face, by the index of its photo."""
        faces = self.faces(features)
        return {row: face.thumbnails[0] for row, face in zip(faces.rows, faces.faces, strict=True)}

    def describe(self, features: str) -> np.ndarray:
        """A row for each photo; NaN where its face was not found."""
        faces = self.faces(features)
        found = faces.X
        X = np.full((len(self.photos), found.shape[1]), np.nan, np.float32)
        X[faces.rows] = found
        return X


def albums(people: np.ndarray, n_names: int, seed: int) -> list[np.ndarray]:
    """The shuffled photos of each of the most photographed people."""
    _, person, counts = np.unique(people, return_inverse=True, return_counts=True)
    if n_names < 2 or len(counts) < 2:
        raise InputError("at least two names are needed")
    rng = np.random.default_rng(seed)
    listed = np.argsort(-counts, kind="stable")[:n_names]
    return [rng.permutation(np.flatnonzero(person == one)) for one in listed]


def chosen(nb: Notebook, profile: str, photos: str) -> Corpus:
    """The folder `photos`, with a folder for each name; without it, LFW, or ORL for the sample."""
    with nb.required("LFW" if profile == "full" else "ORL"):
        if photos:
            return Corpus(datasets.folder(photos), centred=False)
        return Corpus(datasets.lfw() if profile == "full" else datasets.orl(), centred=True)


def load(
    nb: Notebook, profile: str, photos: str, features: Sequence[str]
) -> tuple[Corpus, dict[str, np.ndarray]]:
    """The corpus, and its descriptions by each kind of features that can be had."""
    corpus = chosen(nb, profile, photos)
    return corpus, each_available(nb, features, corpus.describe)


def load_shown(nb: Notebook, photos: str) -> tuple[Corpus, np.ndarray]:
    """The faces that a figure may show, which are the user's own or ORL's, with their `gist`."""
    corpus, described = load(nb, "sample", photos, ["gist"])
    return corpus, described["gist"]


def actors60() -> Corpus:
    """actors60 without the two folders that hold several people; the other names count as true."""
    photos = datasets.actors60()
    return Corpus(photos.take(~np.isin(photos.names, ["Aamir_Khan", "Pooja_Hegde"])), centred=False)


def each_available(
    nb: Notebook, features: Sequence[str], compute: Callable[[str], Result]
) -> dict[str, Result]:
    """Leave out features whose models are missing, and end the notebook if that is all of them."""
    results = {}
    for name in features:
        with nb.optional(name):
            results[name] = compute(name)
    with nb.required("every experiment"):
        if not results:
            raise Unavailable("none of the chosen features can be computed")
    return results
