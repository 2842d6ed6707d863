"""Crawls simulated from correctly named faces: an ordinary one, and the hard ones."""

import zlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from experiments.datasets import LFW_ERRATA
from experiments.face_sets import FaceSet
from experiments.noise import simulate_crawl

_MIXED_FOLDERS = ["Aamir_Khan", "Pooja_Hegde"]  # Of actors60; they hold several people each.


@dataclass(frozen=True, eq=False)
class Pool:
    """Faces to draw crawls from."""

    X: np.ndarray
    people: np.ndarray
    rows: np.ndarray
    """Each face's index in the whole set."""
    scores: np.ndarray
    """The detector's."""

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.X[rows], self.people[rows], self.rows[rows], self.scores[rows])


@dataclass(frozen=True, eq=False)
class Trial:
    """A crawl with its truth, in which "" is a stranger."""

    X: np.ndarray
    given: np.ndarray
    truth: np.ndarray
    photos: np.ndarray
    scores: np.ndarray
    """The detector's."""

    def plus(self, faces: Pool, given: np.ndarray, truth: np.ndarray) -> Self:
        """With these faces too, each in a photo of its own."""
        photos = self.photos.max() + 1 + np.arange(len(given))
        parts = (self.X, faces.X), (self.given, given), (self.truth, truth), (self.photos, photos)
        return type(self)(*map(np.concatenate, [*parts, (self.scores, faces.scores)]))


@dataclass(frozen=True)
class Size:
    """How many names a crawl lists, and the fewest and most photos of each."""

    names: int
    fewest: int
    most: int


def split_people(faces: FaceSet) -> tuple[Pool, Pool]:
    """Validation and test pools with no person in common, by a hash of the name."""
    test = np.array([zlib.crc32(name.encode()) % 2 == 1 for name in faces.names])
    right = np.array([path.stem not in LFW_ERRATA for path in faces.photos.paths])
    right &= ~np.isin(faces.names, _MIXED_FOLDERS)
    scores = np.concatenate([face.scores for face in faces.faces])
    pool = Pool(faces.X, faces.names, np.arange(len(test)), scores)
    return pool.take(right & ~test), pool.take(right & test)


def choose_listed(people: np.ndarray, size: Size, rng: np.random.Generator) -> list[np.ndarray]:
    """For each listed person, all their faces in random order."""
    albums = pd.Series(people).groupby(people).indices.values()
    albums = [album for album in albums if len(album) >= size.fewest]
    return [rng.permutation(albums[i]) for i in rng.permutation(len(albums))[: size.names]]


def draw(
    pool: Pool, listed: list[np.ndarray], rng: np.random.Generator, swapped: float, strangers: float
) -> tuple[Trial, np.ndarray]:
    """A crawl of those faces, and the faces of the pool that it used."""
    seed = int(rng.integers(2**31))
    crawl = simulate_crawl(
        pool.people, np.concatenate(listed), swapped=swapped, strangers=strangers, seed=seed
    )
    photos = np.arange(len(crawl.rows))
    faces = pool.take(crawl.rows)
    return Trial(faces.X, crawl.given, crawl.truth, photos, faces.scores), crawl.rows


def ordinary(
    pool: Pool, size: Size, seed: int, swapped: float = 0.15, strangers: float = 0.4
) -> Trial:
    rng = np.random.default_rng(seed)
    listed = [album[: size.most] for album in choose_listed(pool.people, size, rng)]
    return draw(pool, listed, rng, swapped, strangers)[0]


def a_fifth(pool: Pool, size: Size, seed: int) -> Trial:
    """The person is a fifth of their folder, once the swapped names have left it."""
    small = replace(size, names=size.names // 2, most=size.fewest)
    return ordinary(pool, small, seed, strangers=1 - 0.2 / 0.85)


def three_photos(pool: Pool, size: Size, seed: int) -> Trial:
    """Three true photos under each name, and two strangers."""
    return ordinary(pool, Size(2 * size.names, 3, 3), seed, swapped=0)


def copied_stranger(pool: Pool, size: Size, seed: int) -> Trial:
    """One stranger's photo, 20 times in each folder. Half the copies are disturbed a little."""
    rng = np.random.default_rng(seed)
    trial = ordinary(pool, replace(size, most=2 * size.fewest), seed)
    strangers = np.flatnonzero(trial.truth == "")
    chosen = np.repeat(strangers[np.unique(trial.given[strangers], return_index=True)[1]], 19)
    # A cosine of about 0.97, as between a photo and a smaller JPEG of it.
    spread = 0.25 * rng.integers(2, size=(len(chosen), 1)) / np.sqrt(trial.X.shape[1])
    X = trial.X[chosen] + spread * rng.normal(size=trial.X[chosen].shape)
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    copies = Pool(X.astype(trial.X.dtype), trial.truth[chosen], chosen, trial.scores[chosen])
    return trial.plus(copies, trial.given[chosen], trial.truth[chosen])


def outnumbered(pool: Pool, size: Size, seed: int) -> Trial:
    """In up to a third of the folders, a listed person has half as many again as the owner."""
    rng = np.random.default_rng(seed)
    albums = sorted(choose_listed(pool.people, size, rng), key=len)
    own, third = 2 * size.fewest // 3, len(albums) // 3
    visit = own * 3 // 2
    hosts, guests = albums[:third], albums[::-1][:third]
    visits = [(h, g[-visit:]) for h, g in zip(hosts, guests, strict=True) if len(g) >= own + visit]
    away = np.array([faces for _, faces in visits], int).ravel()
    listed = [album[:own] for album in hosts]
    listed += [album[~np.isin(album, away)][: size.most] for album in albums[third:]]
    trial = draw(pool, listed, rng, 0.15, 0.4)[0]
    given = np.repeat([pool.people[host[0]] for host, _ in visits], visit).astype(pool.people.dtype)
    return trial.plus(pool.take(away), given, pool.people[away])


def collages(pool: Pool, size: Size, seed: int) -> Trial:
    """In a third of the folders, one collage of a stranger has more faces than the owner has.

    Half of all other faces sit four to a photo, so that many photos show the owner twice.
    """
    rng = np.random.default_rng(seed)
    albums = choose_listed(pool.people, size, rng)
    third = len(albums) // 3
    hosts, guests = albums[:third], [album[: size.fewest] for album in albums[third : 2 * third]]
    listed = [album[: 2 * size.fewest // 3] for album in hosts]
    listed += [album[: size.most] for album in albums[2 * third :]]
    others = np.flatnonzero(~np.isin(pool.people, pool.people[[guest[0] for guest in guests]]))
    listed = [np.searchsorted(others, album) for album in listed]
    trial = draw(pool.take(others), listed, rng, 0.15, 0.4)[0]
    place = pd.Series(trial.given).groupby(trial.given).cumcount().to_numpy()
    given = np.repeat(pool.people[[host[0] for host in hosts]], size.fewest)
    trial = trial.plus(pool.take(np.ravel(guests)), given, np.full(len(given), ""))
    sheet = np.append(np.where(place % 2, 1 + place // 8, -1 - place), np.zeros(len(given)))
    return replace(trial, photos=pd.factorize(pd.MultiIndex.from_arrays([trial.given, sheet]))[0])


def clean_folders(pool: Pool, size: Size, seed: int) -> Trial:
    return ordinary(pool, size, seed, swapped=0, strangers=0)


CASES = {
    "ordinary": ordinary,
    "a fifth of the folder": a_fifth,
    "3 photos a name": three_photos,
    "copied stranger": copied_stranger,
    "outnumbered": outnumbered,
    "collages": collages,
    "clean folders": clean_folders,
}
TRAPS = ["copied stranger", "outnumbered", "collages"]
"""The cases that were built so that counting faces gives the wrong owner."""


def small_folders(pool: Pool, size: Size, seed: int) -> Trial:
    """Three times the names, with 4 to 12 photos each."""
    return ordinary(pool, Size(3 * size.names, 4, 12), seed, strangers=0.3)


def relatives(pool: Pool, size: Size, seed: int) -> Trial:
    """Pairs of people are made alike: their mean faces have a cosine of 0.5 to 0.7."""
    rng, centre = np.random.default_rng([seed, 1]), pool.X.mean(axis=0)
    X, albums = pool.X - centre, choose_listed(pool.people, size, rng)
    for first, second in zip(albums[::3], albums[1::3], strict=False):
        a, b = normalize([X[first].mean(axis=0), X[second].mean(axis=0)])
        across, cosine = normalize([b - (a @ b) * a])[0], rng.uniform(0.5, 0.7)
        X[second] += np.outer(X[second] @ b, cosine * a + np.sqrt(1 - cosine**2) * across - b)
    return ordinary(replace(pool, X=normalize(X + centre)), size, seed)


def among_actors(actors: Pool, seed: int) -> Trial:
    """Web photos with 15 to 40% strangers, who are unlisted actors and so recur.

    Half of a folder's strangers are one companion, and the rest are drawn at random.
    """
    rng = np.random.default_rng(seed)
    albums = choose_listed(actors.people, Size(len(actors.X), 1, 0), rng)
    listed = [album[: rng.integers(30, 90)] for album in albums[: len(albums) // 2]]
    trial = draw(actors, listed, rng, 0.15, 0)[0]
    share, spare = rng.uniform(0.15, 0.4), albums[len(listed) :]
    halves = [round(len(album) * share / (1 - share) / 2) for album in listed]
    companions = [album[:half] for album, half in zip(spare, halves, strict=False)]
    rest = np.setdiff1d(np.concatenate(spare), np.concatenate(companions))
    rows = np.concatenate([*companions, rng.permutation(rest)[: sum(halves)]])
    counts = [*map(len, companions), *halves]
    given = np.repeat(np.tile(actors.people[[album[0] for album in listed]], 2), counts)
    return trial.plus(actors.take(rows), given[: len(rows)], np.full(len(rows), ""))


def actors_among_others(actors: Pool, others: Pool, seed: int) -> Trial:
    """Web photos with 15 to 40% strangers from another set, most of whom are seen once."""
    rng = np.random.default_rng(seed)
    albums = choose_listed(actors.people, Size(20, 1, 0), rng)
    X, people = np.vstack([actors.X, others.X]), np.append(actors.people, others.people)
    listed = [album[: rng.integers(30, 90)] for album in albums]
    offered = np.concatenate([*listed, np.arange(len(actors.X), len(X))])
    scores = np.append(actors.scores, others.scores)
    pool = Pool(X[offered], people[offered], offered, scores[offered])
    return draw(pool, [np.arange(sum(map(len, listed)))], rng, 0.15, rng.uniform(0.15, 0.4))[0]


def with_queries(pool: Pool, size: Size, seed: int) -> tuple[Trial, Pool]:
    """An ordinary crawl, and faces outside it, whose ``people`` is "" if they are not listed."""
    rng = np.random.default_rng(seed)
    albums = [album[: size.most] for album in choose_listed(pool.people, size, rng)]
    trial, used = draw(pool, [album[len(album) // 4 :] for album in albums], rng, 0.15, 0.4)
    new = np.concatenate([album[: len(album) // 4] for album in albums])
    unlisted = np.setdiff1d(np.flatnonzero(~np.isin(pool.people, trial.truth)), used)
    queries = pool.take(np.concatenate([new, unlisted]))
    return trial, replace(
        queries, people=np.where(np.isin(queries.rows, pool.rows[new]), queries.people, "")
    )
