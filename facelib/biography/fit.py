"""Fit a model to labelled pages, starting from another: the prior, or a shipped one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import expit, log_expit
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from facelib.biography.cues import ALL, Words
from facelib.biography.labels import OTHER, SUBJECT, UNKNOWN, LabelledPage
from facelib.biography.model import SubjectModel
from facelib.biography.network import BINS, Histograms, log_ratio, rarely_ratio, redundancy
from facelib.biography.vocabulary import NEGATIVE

_LIST_LENGTH = 25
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


def fit(
    start: SubjectModel, pages: Sequence[LabelledPage], grid: Grid | None = FULL_GRID
) -> SubjectModel:
    """Fit the weights, and choose the network's settings if there is a person to hold out.

    The grid is scored, over folds of people, by how probable each held-out face's label is given
    its text and its comparisons with the page's other labelled faces. With no grid, only the
    maximum entropy model is fitted. It uses the cues that ``start`` has weights for.
    """
    X, y = _examples(start, pages)
    prior = np.array([*start.weights.values()])
    weights = maximum_entropy(X, y, prior).tolist()
    model = replace(start, weights=dict(zip(start.weights, weights, strict=True)))
    people = {person: i for i, person in enumerate(sorted({page.person for page in pages}))}
    if len(people) < 2 or grid is None:
        return model
    counts = _pair_counts(start.histograms, pages, {0.0, start.damping, *grid.damping})
    with_subjects = counts[0.0][0]
    labelled = [(page.labels != UNKNOWN).sum() for page in pages]
    fold_of = np.repeat([people[page.person] % _FOLDS for page in pages], labelled)

    own = (np.inf, start.rare, start.damping)
    fits = dict.fromkeys([own, *product(grid.trust, grid.rare, grid.damping)], 0.0)
    fits[own] = _WORTH_A_CHANGE
    for fold in np.unique(fold_of):
        tested = fold_of == fold
        local = X[tested] @ maximum_entropy(X[~tested], y[~tested], prior)
        ratios = {}
        for trust in {np.inf, *grid.trust}:
            mixed = _pooled(start.histograms, with_subjects[~tested], y[~tested], trust)
            ratios[trust] = log_ratio(mixed.same, mixed.different)
        signs, compared = (
            2 * y[tested] - 1,
            {key: value[:, tested] for key, value in counts.items()},
        )
        for trust, rare, damping in fits:
            subjects, others = compared[damping]
            likeness = subjects @ ratios[trust] - others @ rarely_ratio(ratios[trust], rare)
            fits[trust, rare, damping] += log_expit(signs * (local + likeness)).sum()
    trust, rare, damping = max(fits, key=fits.__getitem__)
    histograms = _pooled(start.histograms, with_subjects, y, trust)
    return replace(model, histograms=histograms, rare=rare, damping=damping)


def learn_words(pages: Sequence[LabelledPage], start: Words) -> Words:
    """Appendix I's lists: ``start``, with the positive, left and right words of these pages."""
    positive, left, right = [], [], []
    for page in pages:
        faces = page.faces
        showing = set(faces.image[page.labels == SUBJECT].tolist())
        for image in set(faces.image[page.labels != UNKNOWN].tolist()):
            caption, shows = faces.captions[image], image in showing
            named = [mention for mention in caption.mentions if mention.shares_name]
            positive.append((page.person, shows, caption.words - ENGLISH_STOP_WORDS - NEGATIVE))
            left += [(page.person, shows, frozenset(mention.left)) for mention in named]
            right += [(page.person, shows, frozenset(mention.right)) for mention in named]
    return Words(
        start.positive | _telling(positive),
        start.left | _telling(left),
        start.right | _telling(right),
    )


def _telling(uses: Iterable[tuple[str, bool, frozenset[str]]]) -> frozenset[str]:
    """The words beside most people's subject faces, unless commoner beside other faces."""
    people, counts = defaultdict(set), Counter[tuple[str, bool]]()
    shown = total = 0
    for person, shows, tokens in uses:
        shown, total = shown + shows, total + 1
        for token in tokens:
            counts[token, shows] += 1
            if shows:
                people[token].add(person)
    fit_to_list = [
        token
        for token in people
        if len(people[token]) > 1
        and counts[token, True] * (total - shown) >= counts[token, False] * shown
    ]
    return frozenset(sorted(fit_to_list, key=lambda t: (-len(people[t]), t))[:_LIST_LENGTH])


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
