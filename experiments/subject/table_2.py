"""The protocol of Table 2, on simulated pages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.subject.methods import (
    AS_SHIPPED,
    EXTENDED,
    JOINT,
    jointly,
    prior_model,
    text_methods,
    visual_methods,
)
from experiments.subject.published import AVERAGE, GROUPS, TABLE_2, group_of
from experiments.subject.simulate import SimulatedPage
from experiments.theme import GREY
from experiments.verdicts import Interval, interval
from facelib.biography.cues import Words
from facelib.biography.fit import learn_words
from facelib.biography.model import SHIPPED, load_model
from facelib.biography.network import Histograms
from facelib.workers import progress

_TRAINING_SHARE = 0.7
_METHOD = ["features", "method"]


def split(
    groups: np.ndarray, group: str, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Train on 70% of a group's pages and on the groups next to it; test on the other 30%."""
    own = rng.permutation(np.flatnonzero(groups == group))
    cut, place = round(_TRAINING_SHARE * len(own)), GROUPS.index.get_loc(group)
    beside = [name for i, name in enumerate(GROUPS.index) if abs(i - place) == 1]
    return np.append(own[:cut], np.flatnonzero(np.isin(groups, beside))), own[cut:]


@dataclass(frozen=True, eq=False)
class Trials:
    """A row for each test of a page. `right` counts its faces that each method gets right."""

    pages: pd.DataFrame
    """`run`, `group`, `person` and `faces`."""
    right: pd.DataFrame
    """A column for each (features, method)."""
    shares: pd.Series
    """Each group's weight in the expected average: its faces on Wikipedia."""

    def accuracies(self) -> pd.DataFrame:
        """Percent of faces right, by features, method and run; a column for each group of pages."""
        cells = [self.pages["run"], self.pages["group"]]
        rates = (
            self.right.groupby(cells).sum().div(self.pages["faces"].groupby(cells).sum(), axis=0)
        )
        table = pd.concat({key: 100 * rates[key].unstack() for key in rates}, names=_METHOD)
        table[AVERAGE] = table[self.shares.index] @ self.shares
        return table.rename_axis(columns=None)

    def gain(self, method: tuple[str, str], baseline: tuple[str, str]) -> Interval:
        """The difference of expected averages, with the pages' subjects as what was drawn.

        Runs only split the same pages anew, so their spread would understate the doubt.
        """
        pages = self.pages.assign(ahead=100.0 * (self.right[method] - self.right[baseline]))
        pages = pages[pages["group"].isin(self.shares.index)]
        cell = pages.groupby(["run", "group"])[["faces", "ahead"]].transform("sum")
        weight = pages["group"].map(self.shares) / cell["faces"] / pages["run"].nunique()
        # Each page's pull on the average, away from the rate of its own group and run.
        pull = weight * (pages["ahead"] - pages["faces"] * cell["ahead"] / cell["faces"])
        return interval(weight @ pages["ahead"] + len(pages) * pull, pages["person"])


def trials(
    pages: Sequence[SimulatedPage],
    X: Mapping[str, np.ndarray],
    histograms: Mapping[str, Histograms],
    runs: int,
    seed: int = 0,
) -> Trials:
    """Fit and test every method on every group of pages, `runs` times."""
    rng = np.random.default_rng(seed)
    groups = np.array([group_of(len(page.rows)) for page in pages])
    seen = {name: [page.seen_through(X[name]) for page in pages] for name in X}
    tested, right = [], defaultdict[tuple[str, str], list[int]](list)
    for run, group in progress(list(product(range(runs), GROUPS.index)), "fits"):
        train, test = split(groups, group, rng)
        words = learn_words([pages[i].labelled for i in train], Words())
        tested += [(run, group, pages[i].person, len(pages[i].rows)) for i in test]
        for number, name in enumerate(X):
            start = prior_model(name, histograms[name], words)
            training, testing = ([seen[name][i] for i in part] for part in (train, test))
            kinds = {"none": text_methods(start, training)} if number == 0 else {}
            kinds[name] = visual_methods(start, training)
            if name in SHIPPED:
                kinds[name][AS_SHIPPED] = partial(jointly, load_model(SHIPPED[name]))
            for kind, methods in kinds.items():
                for label, method in methods.items():
                    right[kind, label] += [(method(p.faces) == p.labels).sum() for p in testing]
    sizes = pd.Series([len(page.rows) for page in pages]).groupby(groups).mean()
    faces = (GROUPS["biographies"] * sizes).dropna()
    table = pd.DataFrame(tested, columns=["run", "group", "person", "faces"])
    return Trials(table, pd.DataFrame(right), faces / faces.sum())


def composition(pages: Sequence[SimulatedPage]) -> pd.DataFrame:
    """What the generator made, beside the paper's subject shares."""
    frame = pd.DataFrame(
        [(group_of(len(p.rows)), 1, len(p.rows), p.labelled.labels.sum()) for p in pages],
        columns=["faces per page", "pages", "faces", "subject share"],
    )
    table = frame.groupby("faces per page").sum()
    table["subject share"] /= table["faces"]
    return table.assign(**{"subject share, paper": GROUPS["subject share"]})


def draw(table: pd.DataFrame, errors: pd.DataFrame) -> Figure:
    """A panel for each kind of features, with the paper's joint model beside its counterpart."""
    groups, kinds = list(GROUPS.index[1:]), table.index.unique("features").drop("none")
    size = (1.5 + 2.4 * len(kinds), 3.8)
    figure, panels = plt.subplots(1, len(kinds), figsize=size, sharey=True, squeeze=False)
    lines = {}
    for axes, name in zip(panels[0], kinds, strict=True):
        rows = [
            ("none", "Text only"),
            *product([name], ["Image only", "Image-text", JOINT, EXTENDED]),
        ]
        for row in filter(table.index.__contains__, rows):
            mean, error = table.loc[row, groups], errors.loc[row, groups]
            (lines[row[1]],) = axes.plot(groups, mean, "o-")
            axes.fill_between(groups, mean - error, mean + error, alpha=0.2)
        if (name, JOINT) in TABLE_2.index:
            published = TABLE_2.loc[(name, JOINT), groups]
            (lines["Joint model, in the paper"],) = axes.plot(groups, published, "--", color=GREY)
        axes.set(title=name, xlabel="faces per page")
    panels[0, 0].set(ylabel="faces right (%)")
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=3)
    return figure
