"""The real labelled pages, leaving one person out at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from experiments.datasets import local_set
from experiments.subject.methods import (
    Method,
    jointly,
    paper_model,
    prior_model,
    text_methods,
    visual_methods,
)
from experiments.subject.published import group_of
from facelib.biography.cues import Words
from facelib.biography.fit import Grid, fit, learn_words
from facelib.biography.labels import OTHER, SUBJECT, UNKNOWN, LabelledPage, label_faces, read_labels
from facelib.biography.model import SubjectModel
from facelib.biography.network import Histograms
from facelib.biography.page_faces import faces_of, with_faces
from facelib.biography.pages.local import read_page
from facelib.errors import Unavailable
from facelib.faces.record import Pipeline

_MOST_IMAGES = 4
_COLUMNS = ["features", "method", "whole", "person", "group", "subject", "found", "right"]


def labelled_pages(pipeline: Pipeline, last: int | None = None) -> list[LabelledPage]:
    """All of them, or the ``last`` few by name."""
    root, labels = local_set("wikipedia") / "pages", _labels(last)
    names = sorted(set(labels.page))
    return [label_faces(faces_of(read_page(root / name), pipeline), labels) for name in names]


def detection(pages: Sequence[LabelledPage]) -> dict[str, int]:
    found = np.concatenate([page.labels for page in pages]).tolist()
    missed = [label for page in pages for label in page.missed]
    return {
        "subject faces": (found + missed).count(SUBJECT),
        "subject faces missed": missed.count(SUBJECT),
        "other faces": (found + missed).count(OTHER),
        "other faces missed": missed.count(OTHER),
        "found, unlabelled or unclear": found.count(UNKNOWN),
    }


def folds(
    pages: Sequence[LabelledPage], features: str, histograms: Histograms
) -> Iterator[tuple[SubjectModel, list[LabelledPage], list[LabelledPage]]]:
    """For each person: the starting model, the other people's pages, and that person's."""
    for person in dict.fromkeys(page.person for page in pages):
        training = [page for page in pages if page.person != person]
        start = prior_model(features, histograms, learn_words(training, Words()))
        yield start, training, [page for page in pages if page.person == person]


def leave_one_person_out(
    pages: Mapping[str, Sequence[LabelledPage]],
    histograms: Mapping[str, Histograms],
    excerpts: int,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each method and labelled face, on whole pages and on ``excerpts`` of each page."""
    if not pages:
        raise Unavailable("none of the chosen features can be computed")
    rows = []
    for features in pages:
        rng = np.random.default_rng(seed)
        for start, training, held in folds(pages[features], features, histograms[features]):
            short = [_excerpt(p, rng) for p in held if len(p.faces) for _ in range(excerpts)]
            methods = text_methods(start, training) | visual_methods(start, training)
            for name, method in methods.items():
                rows += [(features, name, True, *row) for row in _verdicts(held, method)]
                rows += [(features, name, False, *row) for row in _verdicts(short, method)]
    return pd.DataFrame(rows, columns=_COLUMNS)


def ablation(pages: Sequence[LabelledPage], features: str, histograms: Histograms) -> pd.DataFrame:
    """Likewise, for the extended joint model with one extension at a time taken away."""
    rows = []
    for start, training, held in folds(pages, features, histograms):
        unweighted = replace(start, weights=dict.fromkeys(start.weights, 0.0))
        models = {
            "All extensions": fit(start, training),
            "No prior weights": fit(unweighted, training),
            "No prior weights or added features": fit(
                paper_model(features, histograms, start.words), training
            ),
            "No damping": fit(start, training, Grid(damping=(0.0,))),
            "LFW's histograms alone": fit(start, training, Grid(trust=(np.inf,))),
        }
        for name, model in models.items():
            verdicts = _verdicts(held, partial(jointly, model))
            rows += [(features, name, True, *row) for row in verdicts]
    return pd.DataFrame(rows, columns=_COLUMNS)


def largest_labelled_box(last: int | None = None) -> pd.DataFrame:
    """The verdicts of "the largest face of each image", by the labels' boxes."""
    labels = _labels(last)
    area = (labels.w * labels.h).groupby([labels.page, labels.image])
    largest, subject = area.rank("first", ascending=False) == 1, labels.label == SUBJECT
    verdicts = pd.DataFrame({"subject": subject, "found": True, "right": largest == subject})
    return verdicts[labels.label != UNKNOWN].assign(features="none", method="Largest labelled box")


def interval(right: pd.Series) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval."""
    return tuple(binomtest(right.sum(), len(right)).proportion_ci())


def summary(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Percent right among all faces, the subject's, other people's, and those that were found."""
    parts = {
        "all faces": verdicts,
        "subjects": verdicts[verdicts.subject],
        "non-subjects": verdicts[~verdicts.subject],
        "faces found": verdicts[verdicts.found],
    }
    keys = ["features", "method"]
    table = pd.DataFrame(
        {name: 100 * part.groupby(keys, sort=False).right.mean() for name, part in parts.items()}
    )
    return table.assign(errors=(~verdicts.right).groupby([verdicts[key] for key in keys]).sum())


def _labels(last: int | None) -> pd.DataFrame:
    labels = read_labels(local_set("wikipedia") / "labels.csv")
    return labels[labels.page.isin(sorted(set(labels.page))[-last if last else 0 :])]


def _verdicts(pages: Sequence[LabelledPage], method: Method) -> Iterator[tuple[object, ...]]:
    """A face that was not found is not marked as the subject."""
    for page in pages:
        known, where = page.labels != UNKNOWN, (page.person, group_of(len(page.faces)))
        for label, answer in zip(page.labels[known], method(page.faces)[known], strict=True):
            yield *where, label == SUBJECT, True, label == answer
        for label in page.missed:
            yield *where, label == SUBJECT, False, label == OTHER


def _excerpt(page: LabelledPage, rng: np.random.Generator) -> LabelledPage:
    """A few of the page's images with faces: most biographies are that short."""
    faces = page.faces
    kept = np.sort(rng.permutation(np.unique(faces.image))[: rng.integers(_MOST_IMAGES) + 1])
    shorter = replace(faces.page, images=tuple(faces.page.images[i] for i in kept))
    photos = [faces.photos[i] for i in kept]
    return LabelledPage(with_faces(shorter, photos), page.labels[np.isin(faces.image, kept)])
