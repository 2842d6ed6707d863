"""The real labelled pages, leaving one person out at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from experiments.datasets import local_set
from experiments.subject import people
from experiments.subject.methods import (
    PAPER_CUES,
    Method,
    jointly,
    prior_model,
    text_methods,
    visual_methods,
)
from experiments.subject.published import group_of
from experiments.theme import BLUE, GREY, ORANGE
from experiments.verdicts import Interval, interval
from facelib.biography.cues import Words
from facelib.biography.fit import Grid, fit, learn_words
from facelib.biography.labels import OTHER, SUBJECT, UNKNOWN, LabelledPage, label_faces, read_labels
from facelib.biography.model import SubjectModel
from facelib.biography.network import Histograms, Network
from facelib.biography.page_faces import faces_of, page_pipeline, with_faces
from facelib.biography.pages.local import read_page
from facelib.faces.record import Pipeline

_MOST_IMAGES = 4
_COLUMNS = ["features", "method", "whole", "person", "group", "subject", "found", "right"]


def thumbnail_pipeline(features: str) -> Pipeline:
    return page_pipeline(features) if features == "sface" else people.pipeline(features)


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


def likeness(pages: Sequence[LabelledPage], histograms: Histograms) -> dict[str, float]:
    """The mean cosine of two faces of one person, as the histograms count it and on the pages."""
    edges = np.linspace(histograms.low, histograms.high, len(histograms.same) + 1)
    cosines: list[float] = []
    for page in pages:
        own = np.flatnonzero(page.labels == SUBJECT)
        cosines += [page.faces.cosines[pair] for pair in combinations(own, 2)]
    learnt = np.average((edges[:-1] + edges[1:]) / 2, weights=histograms.same)
    return {"in the pairs for learning": float(learnt), "on the pages": float(np.mean(cosines))}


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
    """A row for each method and labelled face, on whole pages and on ``excerpts`` of each."""
    rows = []
    for features in pages:
        rng = np.random.default_rng(seed)
        for start, training, held_out in folds(pages[features], features, histograms[features]):
            short = [_excerpt(p, rng) for p in held_out if len(p.faces) for _ in range(excerpts)]
            methods = text_methods(start, training) | visual_methods(start, training)
            for name, method in methods.items():
                rows += [(features, name, True, *row) for row in _marks(held_out, method)]
                rows += [(features, name, False, *row) for row in _marks(short, method)]
    return pd.DataFrame(rows, columns=_COLUMNS)


def ablation(pages: Sequence[LabelledPage], features: str, histograms: Histograms) -> pd.DataFrame:
    """Likewise, for the extended joint model with one extension at a time taken away."""
    rows = []
    for start, training, held_out in folds(pages, features, histograms):
        unweighted = replace(start, weights=dict.fromkeys(start.weights, 0.0))
        models = {
            "All extensions": fit(start, training),
            "No prior weights": fit(unweighted, training),
            "No prior weights or added features": fit(replace(start, weights=PAPER_CUES), training),
            "No damping": fit(start, training, Grid(damping=(0.0,))),
            "LFW's histograms alone": fit(start, training, Grid(trust=(np.inf,))),
        }
        for name, model in models.items():
            marks = _marks(held_out, partial(jointly, model))
            rows += [(features, name, True, *row) for row in marks]
    return pd.DataFrame(rows, columns=_COLUMNS)


def largest_labelled_box(last: int | None = None) -> pd.DataFrame:
    """The marks of "the largest face of each image", by the labels' boxes."""
    labels = _labels(last)
    area = (labels.w * labels.h).groupby([labels.page, labels.image])
    largest, subject = area.rank("first", ascending=False) == 1, labels.label == SUBJECT
    marks = pd.DataFrame({"subject": subject, "found": True, "right": largest == subject})
    return marks[labels.label != UNKNOWN].assign(features="none", method="Largest labelled box")


def gain(marks: pd.DataFrame, method: tuple[str, str], baseline: tuple[str, str]) -> Interval:
    """In points of accuracy on the faces that were found, with the people as what was drawn.

    `method` and `baseline` are (features, method), from one detector.
    """
    first, second = (
        marks[marks.found & (marks.features == features) & (marks.method == name)]
        for features, name in (method, baseline)
    )
    ahead = first.right.to_numpy(int) - second.right.to_numpy(int)
    return Interval(*(100 * value for value in interval(ahead, first.person)))


def summary(marks: pd.DataFrame) -> pd.DataFrame:
    """Percent right among all faces, the subject's, other people's, and those that were found."""
    parts = {
        "all faces": marks,
        "subjects": marks[marks.subject],
        "non-subjects": marks[~marks.subject],
        "faces found": marks[marks.found],
    }
    keys = ["features", "method"]
    table = pd.DataFrame(
        {name: 100 * part.groupby(keys, sort=False).right.mean() for name, part in parts.items()}
    )
    return table.assign(errors=(~marks.right).groupby([marks[key] for key in keys]).sum())


def draw_evidence(axes: Axes, network: Network, marked: np.ndarray, labels: np.ndarray) -> Axes:
    """Each labelled face by its two kinds of evidence, with a ring where the answer is wrong."""
    x, y = network.local, network.likeness(marked)
    for label, colour, text in [(SUBJECT, BLUE, "subject"), (OTHER, ORANGE, "someone else")]:
        axes.scatter(x[labels == label], y[labels == label], color=colour, label=text)
    wrong = (labels != UNKNOWN) & (labels != marked)
    axes.scatter(x[wrong], y[wrong], 130, "none", edgecolors="k", label="answered wrongly")
    across = np.linspace(-8, 8, 161)
    axes.plot(across, -across, ":", color=GREY)
    axes.set(xlabel="text and layout (log odds)", ylabel="likeness (log odds; compressed past 10)")
    axes.set_yscale("symlog", linthresh=10, linscale=2)
    return axes


def _labels(last: int | None) -> pd.DataFrame:
    labels = read_labels(local_set("wikipedia") / "labels.csv")
    return labels[labels.page.isin(sorted(set(labels.page))[-last if last else 0 :])]


def _marks(pages: Sequence[LabelledPage], method: Method) -> Iterator[tuple[object, ...]]:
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
