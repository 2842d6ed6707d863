"""A picture of each step of annotation, for a case small enough to see whole."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from scipy import sparse

from experiments.datasets import PhotoSet
from experiments.theme import GREY, PALETTE
from experiments.wang.database import Database
from experiments.wang.sheets import picture
from facelib.annotation.answer import Answer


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
    figure, row = plt.subplots(1, len(labels), figsize=(4.8 * len(labels), 5.2), squeeze=False)
    for axes, (title, y) in zip(row[0], labels.items(), strict=True):
        ink = np.where(same, GREY, "red")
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
    key = {
        "joins one person's faces": plt.Line2D([], [], color=GREY, linewidth=1),
        "joins different people": plt.Line2D([], [], color="red", linewidth=1),
        "a colour for each name": plt.Line2D([], [], color=PALETTE[0], marker="o", linestyle=""),
    }
    figure.legend(key.values(), key, loc="outside upper center", ncols=3)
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


def as_tables(photos: PhotoSet, database: Database) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The photos of the database with their given names, and the queries' with their right ones."""
    paths, names = np.array(photos.paths), database.names
    return (
        pd.DataFrame({"photo": paths[database.photos], "name": names[database.given]}),
        pd.DataFrame({"photo": paths[database.query_photos], "name": names[database.answers]}),
    )


def most_helped(answer: Answer, test: pd.DataFrame) -> str:
    """The query that gains most right votes by refinement: an illustration, not a typical case."""
    votes = answer.retrieved
    right = votes["photo"].map(dict(zip(map(str, test["photo"]), test["name"], strict=True)))
    gain = (votes["name"] == right).astype(int) - (votes["given_name"] == right)
    return str(gain.groupby(votes["photo"]).sum().idxmax())


def _by_person(database: Database) -> np.ndarray:
    return np.argsort(database.truth, kind="stable")
