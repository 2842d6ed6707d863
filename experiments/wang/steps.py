"""A picture of each step of annotation, for a case small enough to see whole."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from scipy import sparse

from experiments.theme import GREY, PALETTE, RED
from experiments.wang.database import Database
from experiments.wang.sheets import picture


def graph(
    database: Database, W: Any, labels: Mapping[str, np.ndarray], faces: Mapping[int, bytes] | None
) -> Figure:
    """The faces on a ring, each person's together, coloured by their name under each labelling.

    Edges between different people are red. Without `faces`, a face is a dot.
    """
    angle = 2 * np.pi * np.argsort(_by_person(database)) / len(database.X)
    place = np.column_stack([np.sin(angle), np.cos(angle)])
    start, end = sparse.triu(W).nonzero()
    same = (database.truth[start] == database.truth[end]) & (database.truth[start] >= 0)
    # Edges bow towards the centre, or those between neighbours on the ring would hide behind it.
    t = np.linspace(0, 1, 12)[:, None, None]
    arcs = ((1 - t) * place[start] + t * place[end]) * (0.9 - 1.1 * t * (1 - t))
    figure, row = plt.subplots(1, len(labels), figsize=(4.8 * len(labels), 4.9), squeeze=False)
    for axes, (title, y) in zip(row[0], labels.items(), strict=True):
        ink = np.where(same, GREY, RED)
        axes.add_collection(LineCollection(list(arcs.swapaxes(0, 1)), colors=ink, linewidths=0.5))
        colours = [PALETTE[name % len(PALETTE)] if name >= 0 else "white" for name in y]
        axes.scatter(*(0.93 * place.T), c=colours, s=45, edgecolors=GREY, linewidths=0.5, zorder=3)
        for photo, xy, colour in zip(database.photos, place, colours, strict=True):
            if faces is not None:
                image = picture(faces[photo])
                face = OffsetImage(image, zoom=min(30, 740 / len(y)) / len(image), cmap="gray")
                frame = {"edgecolor": colour, "linewidth": 2.5}
                axes.add_artist(AnnotationBbox(face, 1.07 * xy, pad=0.1, bboxprops=frame))
        axes.set(xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), aspect=1)
        axes.set_title(f"{title}: {database.labels_right(y):.0%} right")
        axes.set_axis_off()
    return figure


def matrices(database: Database, scores: Mapping[str, Any]) -> Figure:
    """Label matrices with a column for each face, in the order of the ring, on one scale."""
    size = (9, 0.5 + 1.25 * len(scores))
    figure, column = plt.subplots(len(scores), figsize=size, squeeze=False, sharex=True)
    for axes, (title, F) in zip(column[:, 0], scores.items(), strict=True):
        image = axes.imshow(F.toarray()[_by_person(database)].T, vmin=0, vmax=1, aspect="auto")
        axes.set(title=title, ylabel="name", yticks=[])
        axes.grid(False)
    axes.set_xlabel("faces, each person's together")
    figure.colorbar(image, ax=column, label="score")
    return figure


def ballots(
    database: Database, query: int, votes: Mapping[str, tuple[np.ndarray, np.ndarray]]
) -> Figure:
    """One query's names and votes, in the order that `vote` returns; its true name is blue."""
    size = (0.6 + 3.1 * len(votes), 2.4)
    figure, row = plt.subplots(1, len(votes), figsize=size, squeeze=False, sharex=True)
    for axes, (title, (names, counts)) in zip(row[0], votes.items(), strict=True):
        voted = names[query] >= 0
        elected = names[query, voted]
        colours = np.where(elected == database.answers[query], PALETTE[0], GREY)
        axes.barh(database.names[elected].astype(str), counts[query, voted], color=colours)
        axes.set(title=title, xlabel="votes", ylim=(max(len(elected), 4) - 0.4, -0.6))
    return figure


def telling_query(database: Database, retrieved: np.ndarray, refined: np.ndarray) -> int:
    """The query whose vote refinement helps most: an illustration, not a typical case."""

    def lead(labels: np.ndarray) -> np.ndarray:
        votes = labels[:, None] == np.arange(len(database.names))
        total = votes[retrieved].sum(axis=1)
        right = np.arange(total.shape[1]) == database.answers[:, None]
        return total[right] - np.where(right, 0, total).max(axis=1)

    before, after = lead(database.given), lead(refined)
    return int(np.lexsort((after - before, (before < 0) & (after > 0)))[-1])


def _by_person(database: Database) -> np.ndarray:
    return np.argsort(database.truth, kind="stable")
