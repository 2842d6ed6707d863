"""Noisy labellings on which refiners are tuned and tested. The two uses share no person or seed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse

from experiments.face_sets import FaceSet
from experiments.gaussian import gaussian_faces
from experiments.noise import simulate_crawl
from facelib.refine.graph import own_neighbors
from facelib.refine.labels import label_matrix

# Seeds of validation draws start here, and those of test draws at 0.
VALIDATION_SEED = 100
SWAPPED = (0.0, 0.15, 0.4)
_FACES_PER_NAME = {
    "8 names of 18": [18] * 8,
    "20 names of 4": [4] * 20,
    "3 names of 10": [10] * 3,
    "2 unequal names": [100, 15],
    "14 unequal names": [200, 60, 30, 15, 10, 8, 5, 5, 3, 3, 2, 2, 1, 1],
}
# Names, points per name, dimensions and the scale of the centres.
_WEAK_GAUSSIANS = [
    (10, 50, 64, 0.0),
    (10, 50, 64, 0.3),
    (10, 50, 64, 0.45),
    (40, 30, 64, 0.5),
    (12, 100, 7, 0.75),
    (2, 200, 16, 0.3),
    (3, 100, 2, 1.0),
    (4, 40, 2, 2.0),
]


@dataclass(frozen=True, eq=False)
class Draw:
    """The faces, each one's five nearest neighbours, and its given and true name as numbers."""

    kind: str
    features: str
    X: np.ndarray
    neighbors: tuple[np.ndarray, np.ndarray]
    given: np.ndarray
    truth: np.ndarray

    @property
    def Y(self) -> sparse.csr_array:
        return label_matrix(self.given, self.given.max() + 1)

    def right(self, labels: np.ndarray) -> float:
        return float(np.mean(labels == self.truth))


def gaussians(n_names: int, seed: int, per_name: int = 100) -> Draw:
    """The benchmark's data: a Gaussian for each name, with 40% of the labels redrawn."""
    faces = gaussian_faces(n_names, per_name, seed=seed)
    neighbors = own_neighbors(faces.X, 5)
    return Draw("Gaussians", "simulated", faces.X, neighbors, faces.given, faces.truth)


def crawls(faces: FaceSet, features: str, seed: int) -> Iterator[Draw]:
    """All photos of 62 much photographed people, with 20% and with 40% of the names swapped."""
    rows = np.concatenate(_albums(faces.names, seed)[:62])
    return _swap("crawl", features, faces.X[rows], faces.names[rows], (0.2, 0.4), seed)


def hard_sets(described: Mapping[str, FaceSet], seeds: Sequence[int]) -> Iterator[Draw]:
    """Small and unbalanced sets of faces, and Gaussians that overlap, at each share `SWAPPED`."""
    for features, faces in described.items():
        X, albums = faces.X, {seed: _albums(faces.names, seed) for seed in seeds}
        for seed, (kind, sizes) in product(seeds, _FACES_PER_NAME.items()):
            if len(albums[seed]) > 1:
                rows = _pick(albums[seed], sizes, np.random.default_rng(seed))
                yield from _swap(kind, features, X[rows], faces.names[rows], SWAPPED, seed)
    for seed, (names, per_name, dimensions, scale) in product(seeds, _WEAK_GAUSSIANS):
        weak = gaussian_faces(names, per_name, dimensions=dimensions, scale=scale, seed=seed)
        yield from _swap("weak Gaussians", "simulated", weak.X, weak.truth, SWAPPED, seed)


def _albums(names: np.ndarray, seed: int) -> list[np.ndarray]:
    """The rows of every second person, most photographed first; the seed says which half."""
    _, person, counts = np.unique(names, return_inverse=True, return_counts=True)
    albums = np.split(np.argsort(person, kind="stable"), np.cumsum(counts)[:-1])
    return sorted(albums, key=len, reverse=True)[int(seed >= VALIDATION_SEED) :: 2]


def _pick(albums: list[np.ndarray], sizes: list[int], rng: np.random.Generator) -> np.ndarray:
    """Photos of a random person for each size, or of the largest album left if none has enough."""
    left, rows = list(albums), []
    for size in sizes[: len(left)]:
        enough = max(sum(len(album) >= size for album in left), 1)
        rows.append(rng.permutation(left.pop(rng.integers(enough)))[:size])
    return np.concatenate(rows)


def _swap(
    kind: str, features: str, X: np.ndarray, people: np.ndarray, shares: Sequence[float], seed: int
) -> Iterator[Draw]:
    neighbors = own_neighbors(X, 5)
    truth = np.unique(people, return_inverse=True)[1]
    for share in shares:
        crawl = simulate_crawl(truth.astype(str), np.arange(len(X)), swapped=share, seed=seed)
        given = crawl.given.astype(int)[np.argsort(crawl.rows)]
        yield Draw(kind, features, X, neighbors, given, truth)
