"""Hit rates and gains as figures. Panels that stand side by side share one scale."""

from itertools import count, cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from experiments.theme import BLUE, GREEN, GREY, ORANGE, PALETTE, PURPLE, RED, SKY, YELLOW
from experiments.wang.methods import EXTENSION
from experiments.wang.published import GAIN, GAINS
from experiments.wang.readings import CONTROL

_METHOD_COLOURS = {
    "ORI": GREY,
    "CL": ORANGE,
    "MKM": GREEN,
    "ULR": BLUE,
    EXTENSION: PURPLE,
    "Oracle": "black",
}
_OTHER_COLOURS = (RED, SKY, YELLOW)
_LABELS = {
    "T": "T (names returned)",
    "K": "K (faces retrieved)",
    "share": "share of the faces",
    "gain": "gain in hit rate",
    "wrong": "share of wrong labels",
}
_PAPER = "the paper's crawl"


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
    oracle: pd.DataFrame | None = None,
) -> Figure:
    """Curves with a band of one standard deviation.

    ``paper`` holds published values for a dashed first panel, and ``oracle`` rows to draw dotted.
    ``zero`` marks y = 0.
    """
    panels = {str(title): rows for title, rows in results.groupby(panel, sort=False)}
    levels = list(results[hue].unique())
    if paper is not None and paper[hue].isin(levels).any():
        panels = {_PAPER: paper[paper[hue].isin(levels)].rename(columns={"paper": y})} | panels
    spare = cycle(_OTHER_COLOURS if hue == "method" else PALETTE)
    colours = {level: _METHOD_COLOURS.get(level) or next(spare) for level in levels}
    width = min(11, 2.2 + 3.3 * len(panels))
    figure, row = plt.subplots(1, len(panels), figsize=(width, 3.4), squeeze=False, sharey=True)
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
        for line, size in zip(axes.lines[::-1], count(3, 0.9)):
            line.set(markersize=size, markeredgewidth=0)
        if oracle is not None:
            for level, part in oracle[oracle[panel] == title].groupby(hue):
                axes.plot(part.groupby(x)[y].mean(), ":", color=colours[level])
        axes.set(title=title, xlabel=_LABELS.get(x, x))
        axes.set_ylabel(_LABELS.get(y, y) if axes is row[0, 0] else "")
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
    if oracle is not None:
        handles.append(plt.Line2D([], [], color="black", linestyle=":"))
    figure.legend(
        handles, [*levels, "Oracle"][: len(handles)], title=hue, loc="outside right center"
    )
    return figure


def surfaces(results: pd.DataFrame) -> Figure:
    """Figure 6: ``gain`` over alpha and beta, for each kind of features and each K."""
    panels = results.groupby(["features", "K"], sort=False)
    shape = results["features"].nunique(), results["K"].nunique()
    size = (min(11, 5.5 * shape[1]), 2.9 * shape[0])
    figure, grid = plt.subplots(*shape, figsize=size, squeeze=False)
    # A few collapsed cells must not wash out the colour of all the others.
    reach = max(100 * results["gain"].max(), 200 * results["gain"].abs().median(), 3)
    for axes, ((features, k), rows) in zip(grid.flat, panels, strict=True):
        points = 100 * rows.pivot(index="alpha", columns="beta", values="gain")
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
        axes.set_title(f"{features}, K = {k}; the Oracle gains {100 * rows['room'].mean():+.1f}")
        if 0.3 in points.index and 0.1 in points.columns:
            corner = points.columns.get_loc(0.1), points.index.get_loc(0.3)
            axes.add_patch(plt.Rectangle(corner, 1, 1, fill=False, linestyle="--", linewidth=1.5))
    return figure


def room(gains: pd.DataFrame) -> Figure:
    """`tables.gains` by ``noise``, as bars with their intervals, beside the paper's gain."""
    panels = gains[gains["method"] != "ORI"].groupby("features", sort=False)
    size = (2 + 4 * len(panels), 3.8)
    figure, row = plt.subplots(1, len(panels), figsize=size, squeeze=False, sharey=True)
    for axes, (features, rows) in zip(row[0], panels, strict=True):
        wide = rows.pivot_table(["gain", "high"], "noise", "method", sort=False)
        wide.index = wide.index.str.replace("% ", "%\n")
        error = wide["high"] - wide["gain"]
        wide["gain"].plot.bar(
            yerr=error, color=_METHOD_COLOURS, ecolor=GREY, rot=0, legend=False, ax=axes
        )
        axes.axhline(GAIN, color=BLUE, linestyle="--", label="ULR in the paper")
        axes.set(title=features, xlabel="wrong names", ylabel=_LABELS["gain"])
        axes.tick_params(axis="x", labelsize=8)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def readings(table: pd.DataFrame) -> Figure:
    """Every reading's gain over T, and at T = 1 against its gain when no label is wrong."""
    settings = table.groupby("setting", sort=False)
    size = (2.6 + 2.8 * len(settings), 6)
    figure, grid = plt.subplots(
        2, len(settings), figsize=size, squeeze=False, sharey=True, sharex="row"
    )
    ways = table["rows"] + ", ties by " + table["ties"]
    colours = dict(zip(ways.unique(), PALETTE, strict=False))
    for (above, below), (setting, rows) in zip(grid.T, settings, strict=True):
        colour = ways[rows.index].map(colours)
        for gains, one in zip(rows[[f"T = {T}" for T in GAINS]].to_numpy(), colour, strict=True):
            above.plot(list(GAINS), gains, color=one, linewidth=1, alpha=0.7)
        above.plot(list(GAINS), list(GAINS.values()), "k--o")
        above.set(title=setting, xlabel=_LABELS["T"])
        below.scatter(rows[CONTROL], rows["gain"], 12 + 70 * rows["copies"], colour, alpha=0.7)
        below.axhline(GAIN, color="black", linestyle="--")
        below.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        below.set(xlabel=CONTROL)
    grid[0, 0].set_ylabel("ULR's gain")
    grid[1, 0].set_ylabel("ULR's gain at T = 1")
    handles = [plt.Line2D([], [], color=one) for one in colours.values()]
    handles.append(plt.Line2D([], [], color="black", linestyle="--"))
    figure.legend(handles, [*colours, "the paper"], loc="outside upper center", ncols=3)
    return figure
