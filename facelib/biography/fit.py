"""Fit a model to labelled pages, starting from another: the prior, or a shipped one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import expit, log_expit

from facelib.biography.features import ADDED, ALL, APPENDIX, CLOSEST_MATCH
from facelib.biography.labels import OTHER, SUBJECT, UNKNOWN, LabelledPage
from facelib.biography.model import SubjectModel
from facelib.biography.network import BINS, Histograms, log_ratio, rarely_ratio, redundancy

_WEAK, _FAIR, _STRONG = 0.5, 1.5, 3.0
PRIOR = {name: 0.0 for name in APPENDIX + ADDED if name not in CLOSEST_MATCH} | {
    "bias": _WEAK,
    "nameInImageFile": _WEAK,
    "negWordInFname": -_WEAK,
    "secondNameInCaption": -_WEAK,
    "pr_imSource": _STRONG,
    "isTheLargestFace": _WEAK,
    "captionShowsSubject": _FAIR,
    "captionShowsOnlyOthers": -_STRONG,
    "fileShowsOnlyOthers": -_FAIR,
    "placeAgrees": _STRONG,
    "placeDisagrees": -_STRONG,
    "orderAgrees": _WEAK,
    "orderDisagrees": -_WEAK,
    "logFaces": -_FAIR,
    "logRelativeSize": _FAIR,
}
"""Where the weights start, in log odds: a few labelled pages cannot teach what a caption means."""

_FOLDS = 5
_WORTH_A_CHANGE = 1.0  # In log likelihood, over the starting model's own settings.


@dataclass(frozen=True)
class Grid:
    """What cross-validation chooses from."""

    rare: tuple[float, ...] = (0.1, 0.2, 0.3)
    """Below 0.1, a relative who recurs is taken for the subject against the captions."""
    damping: tuple[float, ...] = (0.0, 0.25, 0.5, 0.75, 1.0)
    trust: tuple[float, ...] = (np.inf, 1000, 300, 100, 30)
    """How many of the labelled pages' own pairs the starting histograms are worth."""


FULL_GRID = Grid()
PAPER_GRID = Grid(rare=(0.003, 0.01, 0.03, 0.1, 0.3), damping=(0.0,), trust=(np.inf,))


def fit_local(start: SubjectModel, pages: Sequence[LabelledPage]) -> SubjectModel:
    """Fit the maximum entropy model alone, over the features that ``start`` has weights for."""
    return _with_weights(start, *_examples(start, pages))


def fit(start: SubjectModel, pages: Sequence[LabelledPage], grid: Grid = FULL_GRID) -> SubjectModel:
    """Fit the weights, and choose the network's settings if there is a person to hold out.

    The grid is scored, over folds of people, by how probable each held-out face's label is given
    its text and its comparisons with the page's other labelled faces.
    """
    X, y = _examples(start, pages)
    model = _with_weights(start, X, y)
    people = {person: i for i, person in enumerate(sorted({page.person for page in pages}))}
    if len(people) < 2:
        return model
    counts = _pair_counts(start.histograms, pages, {0.0, start.damping, *grid.damping})
    with_subjects = counts[0.0][0]
    labelled = [(page.labels != UNKNOWN).sum() for page in pages]
    fold_of = np.repeat([people[page.person] % _FOLDS for page in pages], labelled)

    own = (np.inf, start.rare, start.damping)
    fits = dict.fromkeys([own, *product(grid.trust, grid.rare, grid.damping)], 0.0)
    fits[own] = _WORTH_A_CHANGE
    for fold in np.unique(fold_of):
        held = fold_of == fold
        local = X[held] @ maximum_entropy(X[~held], y[~held], np.array([*start.weights.values()]))
        ratios = {}
        for trust in {np.inf, *grid.trust}:
            mixed = _pooled(start.histograms, with_subjects[~held], y[~held], trust)
            ratios[trust] = log_ratio(mixed.same, mixed.different)
        signs, compared = 2 * y[held] - 1, {key: value[:, held] for key, value in counts.items()}
        for trust, rare, damping in fits:
            subjects, others = compared[damping]
            likeness = subjects @ ratios[trust] - others @ rarely_ratio(ratios[trust], rare)
            fits[trust, rare, damping] += log_expit(signs * (local + likeness)).sum()
    trust, rare, damping = max(fits, key=fits.__getitem__)
    histograms = _pooled(start.histograms, with_subjects, y, trust)
    return replace(model, histograms=histograms, rare=rare, damping=damping)


def maximum_entropy(X: np.ndarray, y: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Logistic regression under a unit Gaussian around ``prior``, by damped Newton steps."""

    def loss(w: np.ndarray) -> float:
        return ((w - prior) ** 2).sum() / 2 - log_expit((2 * y - 1) * (X @ w)).sum()

    w = prior.astype(float)
    while True:
        p = expit(X @ w)
        gradient = X.T @ (p - y) + w - prior
        step = np.linalg.solve((X.T * p * (1 - p)) @ X + np.eye(len(w)), gradient)
        if gradient @ step < 1e-7:
            return w - step
        current = loss(w)
        while loss(w - step) > current:
            step /= 2
        w -= step


def _with_weights(start: SubjectModel, X: np.ndarray, y: np.ndarray) -> SubjectModel:
    weights = maximum_entropy(X, y, np.array([*start.weights.values()]))
    return replace(start, weights=dict(zip(start.weights, weights.tolist(), strict=True)))


def _examples(model: SubjectModel, pages: Sequence[LabelledPage]) -> tuple[np.ndarray, np.ndarray]:
    X = np.vstack([model.table(page.faces) for page in pages])
    y = np.concatenate([page.labels for page in pages])
    return X[y != UNKNOWN][:, [ALL.index(name) for name in model.weights]], y[y != UNKNOWN]


def _pair_counts(
    histograms: Histograms, pages: Sequence[LabelledPage], dampings: set[float]
) -> dict[float, np.ndarray]:
    """(2, labelled faces, BINS) weighted comparisons with subject faces, and with other faces."""
    pairs, n = [], 0
    for page in pages:
        faces, known = page.faces, page.labels != UNKNOWN
        i, j = np.nonzero((faces.image[:, None] != faces.image) & np.outer(known, known))
        kind, row = 1 - page.labels[j], n + known.cumsum()[i] - 1
        bins = histograms.bins(faces.cosines)
        pairs.append([kind, row, bins[i, j], redundancy(faces.image, bins)[kind, i, j]])
        n += known.sum()
    kind, row, bins, repeats = map(np.concatenate, zip(*pairs, strict=True))
    cells = (kind * n + row) * BINS + bins
    return {
        damping: np.bincount(cells, repeats**-damping, 2 * n * BINS).reshape(2, n, BINS)
        for damping in dampings
    }


def _pooled(
    start: Histograms, with_subjects: np.ndarray, y: np.ndarray, trust: float
) -> Histograms:
    # A pair of subject faces is counted from both of its ends.
    same, different = with_subjects[y == SUBJECT].sum(0) / 2, with_subjects[y == OTHER].sum(0)
    return replace(
        start,
        same=(start.same + same / trust) / (1 + same.sum() / trust),
        different=(start.different + different / trust) / (1 + different.sum() / trust),
    )
