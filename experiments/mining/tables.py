"""Mined data sets beside Hasan and Pal's counts."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments.subject.published import GROUPS
from experiments.theme import BLUE, GREY, ORANGE
from facelib.faces.photo import read_photo
from facelib.mined.dataset import MinedDataset

_TABLE_1 = {
    "Paper: version 1, labelled": [1534, 3466, 894, 2826],
    "Paper: version 2": [59_000, 68_000, 9000, 18_000],
}
_PAGES_WITH_A_FACE = 64_291
_SHOWN_PAIRS = 4


def table_1(mined: Mapping[str, MinedDataset]) -> pd.DataFrame:
    ours = {
        f"Ours: {name}": dataset.statistics[["identities", "faces"]].iloc[:2].to_numpy().ravel()
        for name, dataset in mined.items()
    }
    columns = ["identities", "faces", "identities with 2 or more", "their faces"]
    table = pd.DataFrame.from_dict(_TABLE_1 | ours, orient="index", columns=columns)
    return table.rename_axis("data set")


def draw_groups(mined: Mapping[str, MinedDataset]) -> Figure:
    """The foot of Table 2. The paper's pages with one face are those that it does not list."""
    pages = GROUPS["biographies"].fillna(_PAGES_WITH_A_FACE - GROUPS["biographies"].sum())
    series = {"the paper": (pages, GROUPS["subject share"])}
    for name, dataset in mined.items():
        groups = dataset.statistics.iloc[2:]
        series[name] = groups["pages"], groups["subject_share"]
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.6))
    width = 0.8 / len(series)
    for place, (name, (counts, shares)) in enumerate(series.items()):
        x = np.arange(len(GROUPS)) + (place + 0.5) * width - 0.4
        label, colour = f"{name}, {counts.sum():,.0f} pages", (GREY, BLUE, ORANGE)[place]
        left.bar(x, 100 * counts / max(counts.sum(), 1), width, color=colour, label=label)
        right.bar(x, 100 * shares, width, color=colour)
    for axes, what in ((left, "pages (%)"), (right, "faces that are the subject (%)")):
        axes.set(xlabel="faces on the page", ylabel=what)
        axes.set_xticks(range(len(GROUPS)), GROUPS.index)
    figure.legend(loc="outside upper center", ncols=len(series))
    return figure


def draw_pairs(pairs: pd.DataFrame) -> Figure:
    """A row of pairs of one person, and a row of two people, each from another fold."""
    figure = plt.figure(figsize=(10, 4))
    for row, same in zip(figure.subfigures(2, 1), (True, False), strict=True):  # type: ignore[arg-type]
        row.suptitle("The same person" if same else "Two people")
        shown = pairs[pairs["same"] == same].drop_duplicates("fold").head(_SHOWN_PAIRS)
        for axes, pair in zip(
            row.subplots(1, len(shown), squeeze=False)[0], shown.itertuples(), strict=True
        ):
            for left, path in ((0, pair.first), (1.02, pair.second)):
                axes.imshow(read_photo(Path(str(path))), extent=(left, left + 1, 0, 1.2))
            axes.set(xlim=(0, 2.02), title=pair.poses)
            axes.axis("off")
    return figure
