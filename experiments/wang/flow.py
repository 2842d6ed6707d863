"""Figure 1's flow of the six steps, with the choices of two annotators at each."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from experiments.theme import BLUE, GREY, ORANGE

_STEPS = {
    "1. Collect": ("photos by name", "photos by name", "photos"),
    "2. Detect\nand describe": ("Viola-Jones,\nDLK, GIST", "YuNet, SFace", "features="),
    "3. Index": ("LSH", "exact search", "index="),
    "4. Refine": ("ULR", "a learnt metric\nand the graph", "refine="),
    "5. Retrieve": ("40 faces", "5 faces", "K="),
    "6. Vote": ("the majority", "the majority,\nor nobody", "vote=, reject="),
}
_ROWS = ("Annotator.paper()", "Annotator()", "to change it")


def flow() -> Figure:
    figure, axes = plt.subplots(figsize=(10, 2.9))
    centred: dict[str, Any] = {"ha": "center", "va": "center"}
    for place, (step, choices) in enumerate(_STEPS.items()):
        colour = BLUE if place < 4 else ORANGE
        axes.add_patch(plt.Rectangle((place - 0.42, -0.45), 0.84, 0.9, color=colour, alpha=0.25))
        axes.text(place, 0, step, weight="bold", **centred)
        if place:
            arrow = {"arrowstyle": "->", "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", (place - 0.42, 0), (place - 0.58, 0), arrowprops=arrow)
        for row, choice in enumerate(choices, 1):
            family = "monospace" if row == len(_ROWS) else None
            axes.text(place, -0.15 - 0.8 * row, choice, size=9, family=family, **centred)
    for row, label in enumerate(_ROWS, 1):
        axes.text(-0.55, -0.15 - 0.8 * row, label, color=GREY, size=9, ha="right", va="center")
    axes.text(1.5, 0.75, "fit: once, on the weakly labelled photos (a, b)", color=BLUE, **centred)
    axes.text(4.5, 0.75, "annotate: for each query (c)", color="#8a5f00", **centred)
    axes.set(xlim=(-1.5, 5.5), ylim=(-2.9, 1))
    axes.set_axis_off()
    return figure
