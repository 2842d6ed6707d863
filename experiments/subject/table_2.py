"""The protocol of Table 2, on simulated pages."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from experiments.subject.methods import (
    AS_SHIPPED,
    jointly,
    prior_model,
    text_methods,
    visual_methods,
)
from experiments.subject.published import AVERAGE, GROUPS, group_of
from experiments.subject.simulate import SimulatedPage
from facelib.biography.cues import Words
from facelib.biography.fit import learn_words
from facelib.biography.model import SHIPPED, load_model
from facelib.biography.network import Histograms

_TRAINING_SHARE = 0.7


def split(
    groups: np.ndarray, group: str, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Train on 70% of a group's pages and on the groups next to it; test on the other 30%."""
    own = rng.permutation(np.flatnonzero(groups == group))
    cut, place = round(_TRAINING_SHARE * len(own)), GROUPS.index.get_loc(group)
    beside = [name for i, name in enumerate(GROUPS.index) if abs(i - place) == 1]
    return np.append(own[:cut], np.flatnonzero(np.isin(groups, beside))), own[cut:]


def accuracies(
    pages: Sequence[SimulatedPage],
    X: Mapping[str, np.ndarray],
    histograms: Mapping[str, Histograms],
    runs: int,
    seed: int = 0,
) -> pd.DataFrame:
    """Percent of faces right, by features, method and run; a column for each group of pages."""
    rng = np.random.default_rng(seed)
    groups = np.array([group_of(len(page.rows)) for page in pages])
    seen = {name: [page.seen_through(X[name]) for page in pages] for name in X}
    found: dict[tuple[str, str, int], dict[str, float]] = {}
    for run in range(runs):
        for group in GROUPS.index:
            train, test = split(groups, group, rng)
            words = learn_words([pages[i].labelled for i in train], Words())
            truth = np.concatenate([pages[i].labelled.labels for i in test])
            for number, name in enumerate(X):
                start = prior_model(name, histograms[name], words)
                training = [seen[name][i] for i in train]
                kinds = {"none": text_methods(start, training)} if number == 0 else {}
                kinds[name] = visual_methods(start, training)
                if name in SHIPPED:
                    kinds[name][AS_SHIPPED] = partial(jointly, load_model(SHIPPED[name]))
                for kind, methods in kinds.items():
                    for label, method in methods.items():
                        answers = np.concatenate([method(seen[name][i].faces) for i in test])
                        found.setdefault((kind, label, run), {})[group] = (answers == truth).mean()
    table = 100 * pd.DataFrame.from_dict(found, orient="index")
    sizes = pd.Series([len(page.rows) for page in pages]).groupby(groups).mean()
    faces = (GROUPS["biographies"] * sizes).dropna()
    table[AVERAGE] = table[faces.index] @ faces / faces.sum()
    return table.rename_axis(["features", "method", "run"])


def composition(pages: Sequence[SimulatedPage]) -> pd.DataFrame:
    """What the generator made, beside the paper's subject shares."""
    frame = pd.DataFrame(
        [(group_of(len(p.rows)), 1, len(p.rows), p.labelled.labels.sum()) for p in pages],
        columns=["faces per page", "pages", "faces", "subject share"],
    )
    table = frame.groupby("faces per page").sum()
    table["subject share"] /= table["faces"]
    return table.assign(**{"subject share, paper": GROUPS["subject share"]})
