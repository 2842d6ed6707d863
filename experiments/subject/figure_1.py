"""Figure 1: a page made of ORL faces, drawn with its network."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image
from scipy.special import expit

from experiments.datasets import orl
from experiments.theme import BLUE, GREY, ORANGE
from facelib.biography.model import Answer
from facelib.biography.network import Histograms
from facelib.biography.page_faces import PageFaces
from facelib.biography.pages.page import Page, PageImage
from facelib.faces.photo import read_photo

_GAP = 60
_ROW = {"X": 175, "Y": 235, "S": 300, "D": 365}


def example_page(folder: Path, group_caption: str) -> Page:
    """Like the paper's: an infobox portrait, and a photo of three."""
    photos = orl()
    folder.mkdir(exist_ok=True)
    contents = [
        ("Anna_Alder.png", "Alder in 1993", [("s10", 0)]),
        ("Team_1994.png", group_caption, [("s05", 0), ("s21", 0), ("s10", 3)]),
    ]
    images: list[PageImage] = []
    for name, caption, people in contents:
        paths = [photos.take(photos.names == person).paths[number] for person, number in people]
        border = ((12, 12), (12, 12), (0, 0))
        photo = np.hstack([np.pad(read_photo(path), border, constant_values=45) for path in paths])
        Image.fromarray(photo).save(folder / name)
        images.append(PageImage(folder / name, name, caption, infobox=not images, name=name))
    return Page("Anna Alder", tuple(images))


def _draw_page(axes: Axes, faces: PageFaces, colours: Sequence[str]) -> np.ndarray:
    """The photos side by side, with numbered boxes. Returns the middle of each box, across."""
    lefts = np.cumsum([0] + [photo.size[0] + _GAP for photo in faces.photos])
    for image, photo, left in zip(faces.page.images, faces.photos, lefts, strict=False):
        axes.imshow(image.pixels(), extent=(left, left + photo.size[0], photo.size[1], 0))
        place = "Infobox" if image.infobox else "Body"
        text = f"{place}: {image.wiki_filename}\n“{image.caption}”"
        axes.text(left, -6, text, fontsize=9, parse_math=False)
    for i, (x, y, w, h) in enumerate(faces.boxes):
        left, colour = lefts[faces.image[i]] + x, colours[i]
        axes.add_patch(Rectangle((left, y), w, h, fill=False, ec=colour, lw=2))
        axes.text(left, y, f"{i + 1}", va="top", bbox={"fc": "white", "ec": colour, "pad": 2})
    axes.set(xlim=(-10, lefts[-1] - _GAP + 20), ylim=(faces.photos[0].size[1], -35))
    axes.axis("off")
    return lefts[faces.image] + faces.boxes[:, 0] + faces.boxes[:, 2] / 2


def draw_network(answer: Answer) -> Figure:
    """Observed variables are grey. Each Y is coloured by the answer."""
    faces, colours = answer.faces, [BLUE if chosen else ORANGE for chosen in answer.is_subject]
    figure, axes = plt.subplots(figsize=(7.5, 6))
    x = _draw_page(axes, faces, colours)
    for m in np.unique(faces.image):
        constraint = (x[faces.image == m].mean() + (40 if m else -40), _ROW["S"])
        _node(axes, constraint, f"$S_{m + 1}$")
        for i in np.flatnonzero(faces.image == m):
            _node(axes, (x[i], _ROW["X"]), "$X$", f"alone:\n{expit(answer.network.local[i]):.2f}")
            note = f"{'subject' if answer.is_subject[i] else 'other'}, {answer.scores[i]:.2f}\n"
            _node(axes, (x[i], _ROW["Y"]), "$Y$", note, colours[i])
            _arrow(axes, (x[i], _ROW["X"]), (x[i], _ROW["Y"]))
            _arrow(axes, (x[i], _ROW["Y"]), constraint)
    for i, j in zip(*np.nonzero(faces.image[:, None] < faces.image), strict=True):
        pair = (x[j] - _GAP, _ROW["D"])
        _node(axes, pair, "$D$", f"cosine\n{faces.cosines[i, j]:.2f}")
        for end in (i, j):
            _arrow(axes, (x[end], _ROW["Y"]), pair)
    axes.set_ylim(_ROW["D"] + 25, -35)
    return figure


def draw_histograms(axes: Axes, counted: Histograms) -> Axes:
    edges = np.linspace(counted.low, counted.high, len(counted.same) + 1)
    axes.stairs(counted.different, edges, color=ORANGE, lw=2, label="never same")
    axes.stairs(counted.same, edges, color=BLUE, lw=2, label="same")
    axes.set(xlabel="cosine", ylabel="share of pairs")
    return axes


def _node(axes: Axes, at: tuple[float, float], name: str, note: str = "", colour: str = "") -> None:
    axes.scatter(*at, s=650, color=colour or "#DDDDDD", edgecolor=GREY, zorder=3)
    axes.text(*at, name, ha="center", va="center", color="white" if colour == BLUE else "black")
    axes.text(at[0] + 19, at[1], note, va="center", fontsize=8)


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 13, "shrinkB": 13}
    axes.annotate("", end, start, arrowprops=style, zorder=2)
