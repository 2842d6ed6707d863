"""Made-up people, whose truth is known by construction."""

import numpy as np

CENTRES = np.random.default_rng(0).normal(size=(1000, 128))


def faces_of(people, seed=1, noise=0.75):
    rng = np.random.default_rng(seed)
    return CENTRES[people] + noise * rng.normal(size=(len(people), 128))


def crawl(*extra):
    """Names 0 to 9, each with 12 true faces and 5 one-offs; then (person, name, count)."""
    people = [*np.repeat(np.arange(10), 12), *range(500, 550)]
    names = [*np.repeat(np.arange(10), 12), *np.repeat(np.arange(10), 5)]
    for person, name, count in extra:
        people += [person] * count
        names += [name] * count
    people = np.array(people)
    return faces_of(people), np.array(names), np.where(people < 100, people, -1)


def found(cleaned):
    return set(cleaned.findings[["kind", "name", "other_name"]].itertuples(index=False, name=None))


def blend(person, other, share, count, seed=5):
    """Faces of someone whose mean face has the cosine ``share`` with that person's."""
    centre = share * CENTRES[person] + np.sqrt(1 - share**2) * CENTRES[other]
    return centre + 0.75 * np.random.default_rng(seed).normal(size=(count, 128))


def noisy(noise, seed=0, dimensions=128, swapped=0.15, strangers=0.35):
    """20 names with 50 faces each, and their truth."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(20), 50)
    y = np.where(rng.random(1000) < swapped, rng.integers(20, size=1000), truth)
    stranger = rng.random(1000) < strangers
    centres = rng.normal(size=(1020, dimensions))[np.where(stranger, 20 + np.arange(1000), truth)]
    return centres + noise * rng.normal(size=centres.shape), y, np.where(stranger, -1, truth)


def mask(n, rows):
    return np.isin(np.arange(n), np.arange(n)[rows])
