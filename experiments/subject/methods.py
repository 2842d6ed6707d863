"""The methods of Table 2, each fitted to the same training pages."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from experiments.verification.training import PAPER_LBP
from facelib.biography.cues import ADDED, APPENDIX, CLOSEST_MATCH, STATIC, TEXT, Words
from facelib.biography.fit import Grid, fit
from facelib.biography.inference import by_chunks, most_probable
from facelib.biography.labels import OTHER, SUBJECT, LabelledPage
from facelib.biography.model import SubjectModel
from facelib.biography.network import Histograms
from facelib.biography.page_faces import PageFaces

Method = Callable[[PageFaces], np.ndarray]
JOINT, EXACT, EXTENDED = "Joint model", "Joint model, exact search", "Joint model, extended"
AS_SHIPPED = "Shipped model, not refitted"
_THRESHOLD_PAIRS = 500
PAPER_GRID = Grid(rare=(0.003, 0.01, 0.03, 0.1, 0.3), damping=(0.0,), trust=(np.inf,))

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


PAPER_CUES = {name: 0.0 for name in APPENDIX if name not in CLOSEST_MATCH}
"""Appendix I alone, with no prior knowledge. The network's pairs replace theClosestMatch."""


class _Remembering(SubjectModel):
    """Every method is fitted to the same pages, and their cues are a third of the work."""

    def table(self, faces: PageFaces) -> np.ndarray:
        return _table(faces, self.histograms, self.words)


@lru_cache(maxsize=4096)
def _table(faces: PageFaces, histograms: Histograms, words: Words) -> np.ndarray:
    return SubjectModel("", {}, histograms, words).table(faces)


def prior_model(features: str, histograms: Histograms, words: Words) -> SubjectModel:
    """Where the shipped models start from."""
    return _Remembering(features, PRIOR, histograms, words)


def text_methods(start: SubjectModel, pages: Sequence[LabelledPage]) -> dict[str, Method]:
    """Those that compare no faces."""
    text = fit(replace(start, weights=dict.fromkeys(TEXT, 0.0)), pages, None)
    return {
        "Every face": lambda faces: np.ones(len(faces), bool),
        "Largest face of each image": lambda faces: (
            faces.cues[:, STATIC.index("isTheLargestFace")] > 0
        ),
        "Text only": partial(_independently, text),
    }


def visual_methods(start: SubjectModel, pages: Sequence[LabelledPage]) -> dict[str, Method]:
    """The paper's three, and its joint model under our search.

    With facelib's own features, the last two also come with our cues, prior and wider grid.
    """
    plain = dict.fromkeys(APPENDIX, 0.0)
    paper = fit(replace(start, weights=PAPER_CUES), pages, PAPER_GRID)
    methods: dict[str, Method] = {
        "Image only": partial(_like_the_reference, _threshold(pages)),
        "Image-text": partial(_independently, fit(replace(start, weights=plain), pages, None)),
        JOINT: lambda faces: by_chunks(paper.network(faces)),
        EXACT: partial(jointly, paper),
    }
    if start.features not in PAPER_LBP:
        local = fit(replace(start, weights=plain | PRIOR), pages, None)
        methods["Image-text, extended"] = partial(_independently, local)
        methods[EXTENDED] = partial(jointly, fit(start, pages))
    return methods


def _independently(model: SubjectModel, faces: PageFaces) -> np.ndarray:
    return model.contributions(faces).sum(axis=1) > 0


def jointly(model: SubjectModel, faces: PageFaces) -> np.ndarray:
    return most_probable(model.network(faces)).is_subject


def _like_the_reference(threshold: float, faces: PageFaces) -> np.ndarray:
    """The reference is the first face alone in its image, or else the first image's largest."""
    if not len(faces):
        return np.zeros(0, bool)
    alone = np.flatnonzero(np.bincount(faces.image)[faces.image] == 1)
    largest = np.flatnonzero(faces.cues[:, STATIC.index("isTheLargestFace")])
    reference = [*alone, *largest][0]
    return (faces.cosines[reference] > threshold) | (np.arange(len(faces)) == reference)


def _threshold(pages: Sequence[LabelledPage]) -> float:
    """The cosine that best parts 500 pairs of the subject from 500 with someone else."""
    same, different = [], []
    for page in pages:
        rows = page.faces.cosines[page.labels == SUBJECT]
        same.append(rows[:, page.labels == SUBJECT][np.tri(len(rows), k=-1, dtype=bool)])
        different.append(rows[:, page.labels == OTHER].ravel())
    rng = np.random.default_rng(0)
    high, low = (rng.permutation(np.concatenate(c))[:_THRESHOLD_PAIRS] for c in (same, different))
    cuts = np.linspace(-1, 1, 401)[:, None]
    right = (high > cuts).sum(1) / max(len(high), 1) + (low <= cuts).sum(1) / max(len(low), 1)
    return float(np.median(cuts[right == right.max()]))
