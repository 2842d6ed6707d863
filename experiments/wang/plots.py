"""Curves with a band of one standard deviation, in a panel for each kind of features."""

from itertools import count

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from experiments.theme import BLUE, GREEN, GREY, ORANGE, PALETTE

_METHOD_COLOURS = {"ORI": GREY, "CL": ORANGE, "MKM": GREEN, "ULR": BLUE}
_LABELS = {
    "T": "T (names returned)",
    "K": "K (faces retrieved)",
    "share": "share of the faces",
    "gain": "gain in hit rate",
}
_PAPER = "the paper (its crawl, GIST)"


def curves(
    results: pd.DataFrame,
    *,
    x: str,
    hue: str,
    y: str = "hit rate",
    panel: str = "features",
    paper: pd.DataFrame | None = None,
    log_x: bool = False,
    zero: bool = False,
) -> Figure:
    """``paper`` holds published values for a dashed first panel; ``zero`` marks y = 0."""
    panels = {str(title): rows for title, rows in results.groupby(panel, sort=False)}
    levels = list(results[hue].unique())
    if paper is not None and paper[hue].isin(levels).any():
        panels = {_PAPER: paper[paper[hue].isin(levels)].rename(columns={"paper": y})} | panels
    colours = {
        level: _METHOD_COLOURS.get(level, PALETTE[i % len(PALETTE)])
        for i, level in enumerate(levels)
    }
    width = min(11, 1.5 + 3.3 * len(panels))
    figure, row = plt.subplots(1, len(panels), figsize=(width, 3.4), squeeze=False)
    for axes, (title, rows) in zip(row[0], panels.items(), strict=True):
        sns.lineplot(
            rows,
            x=x,
            y=y,
            hue=hue,
            palette=colours,
            errorbar="sd",
            err_kws={"alpha": 0.15, "linewidth": 0},
            marker="o",
            linestyle="--" if title == _PAPER else "-",
            legend=False,
            ax=axes,
        )
        # Earlier curves get larger markers, so that they show where curves coincide.
        for line, size in zip(axes.lines[::-1], count(4, 1.7)):
            line.set(markersize=size, markeredgewidth=0)
        axes.set(title=title, xlabel=_LABELS.get(x, x))
        axes.set_ylabel(_LABELS.get(y, y) if axes is row[0, 0] else "")
        if y == "hit rate":
            axes.set_ylim(top=min(axes.get_ylim()[1], 1 + 0.03 * (1 - axes.get_ylim()[0])))
        if log_x:
            ticks = np.unique(rows[x])
            axes.set_xscale("log")
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.minorticks_off()
        elif rows[x].dtype.kind == "i":
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        if zero:
            axes.axhline(0, color="black", linewidth=0.8)
    handles = [plt.Line2D([], [], color=colours[level], marker="o") for level in levels]
    figure.legend(handles, levels, title=hue, loc="outside right center")
    return figure


def surfaces(results: pd.DataFrame) -> Figure:
    """Figure 6: ``gain`` over alpha and beta, for each kind of features and each K."""
    panels = results.groupby(["features", "K"], sort=False)
    shape = results["features"].nunique(), results["K"].nunique()
    size = (min(11, 5.5 * shape[1]), 2.9 * shape[0])
    figure, grid = plt.subplots(*shape, figsize=size, squeeze=False)
    for axes, ((features, k), rows) in zip(grid.flat, panels, strict=True):
        points = 100 * rows.pivot(index="alpha", columns="beta", values="gain")
        # A few collapsed cells must not wash out the colour of all the others.
        reach = max(points.max(axis=None), 2 * points.abs().median(axis=None), 3)
        sns.heatmap(
            points,
            annot=True,
            fmt="+.1f",
            annot_kws={"size": 7},
            cmap="RdBu",
            vmin=-reach,
            vmax=reach,
            cbar_kws={"label": "ULR − ORI, points", "extend": "min"},
            ax=axes,
        )
        axes.grid(False)
        axes.invert_yaxis()
        axes.set_title(f"{features}, K = {k}")
        if 0.3 in points.index and 0.1 in points.columns:
            corner = points.columns.get_loc(0.1), points.index.get_loc(0.3)
            axes.add_patch(plt.Rectangle(corner, 1, 1, fill=False, linestyle="--", linewidth=1.5))
    return figure
