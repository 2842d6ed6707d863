"""Hit rates and gains as figures. Panels that stand side by side share one scale."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import SymLogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from experiments.theme import BLUE, GREEN, GREY, ORANGE, PALETTE, PURPLE, RED, SKY, YELLOW
from experiments.wang.methods import EXTENSION, OPTIMUM
from experiments.wang.published import GAIN, PAPER
from experiments.wang.readings import CONTROL

_STYLES = {
    "ORI": (GREY, "o"),
    "CL": (ORANGE, "v"),
    "MKM": (GREEN, "^"),
    "ULR": (BLUE, "o"),
    OPTIMUM: (SKY, "x"),
    "LDA": (ORANGE, "s"),
    "LabelSpreading": (BLUE, "v"),
    "cleanlab": (RED, "o"),
    "logistic regression": (SKY, "x"),
    EXTENSION: (PURPLE, "D"),
    "Oracle": ("black", "_"),
}
_SPARE = ((RED, "P"), (YELLOW, "X"), (RED, "*"), (YELLOW, "p"), (RED, "<"))
_LABELS = {
    "T": "T (names returned)",
    "K": "K (faces retrieved)",
    "share": "share of each name's faces",
    "wrong": "share of wrong labels",
    "purity": "purity of the graph",
}
_GAIN = "gain on ORI (points)"
_PAPER = "the paper's crawl"
_SOLVED = {"ULR": "ten sweeps", OPTIMUM: "the optimum"}
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center", "color": GREY}
_DOTS: dict[str, Any] = {"linestyle": "none", "markersize": 7}


def methods(gains: pd.DataFrame, x: str, panel: str = "features", paper: bool = False) -> Figure:
    """`tables.gains` over `x`: hit rates above, and below the gains on ORI with their intervals.

    `paper` adds a first panel with its Table 1, for which `x` is "T".
    """
    panels = {str(title): rows for title, rows in gains.groupby(panel, sort=False)}
    styles = styles_of(gains["method"].unique())
    if paper:
        rows = PAPER[(PAPER["K"] == 40) & PAPER["method"].isin(styles)]
        given = rows["T"].map(rows[rows["method"] == "ORI"].set_index("T")["paper"])
        rows = rows.assign(**{"hit rate": rows["paper"], "gain": rows["paper"] - given})
        panels = {_PAPER: rows.assign(low=np.nan, high=np.nan)} | panels
    size = (np.clip(2.8 * len(panels), 6.5, 11), 6)
    figure, grid = plt.subplots(
        2, len(panels), figsize=size, squeeze=False, sharex="col", sharey="row"
    )
    for (above, below), (title, rows) in zip(grid.T, panels.items(), strict=True):
        for method, curve in rows.sort_values(x).groupby("method"):
            above.plot(curve[x], curve["hit rate"], **styles[method])
            gain, low, high = 100 * curve[["gain", "low", "high"]].to_numpy().T
            if method != "ORI":
                below.plot(curve[x], gain, **styles[method])
            if method not in ("ORI", "Oracle", "CL", "MKM", OPTIMUM):  # More bands would blur.
                colour = styles[method]["color"]
                below.fill_between(curve[x], low, high, color=colour, alpha=0.12, linewidth=0)
        above.set_title(title)
        below.axhline(0, color=GREY, linewidth=1)
        below.set_xlabel(_LABELS.get(x, x))
        if x in ("K", "share") and rows[x].nunique() <= 6:
            below.set_xticks(rows[x].unique())
        elif rows[x].dtype.kind == "i":
            below.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    grid[0, 0].set_ylabel("hit rate" if x == "T" else "hit rate at T = 1")
    grid[1, 0].set_ylabel(_GAIN)
    _legend(figure, styles)
    return figure


def by_k(rates: pd.DataFrame, papers_K: int) -> Figure:
    """Figure 4 from `tables.hit_rates`: a row for each method, with the paper's ULR first."""
    shape = rates["method"].nunique(), 1 + rates["features"].nunique()
    size = (np.clip(2.8 * shape[1], 7, 11), 3.9 * shape[0])
    figure, grid = plt.subplots(*shape, figsize=size, squeeze=False, sharey=True)
    paper = PAPER.query("method == 'ULR'").rename(columns={"paper": "hit rate"})
    for row, (method, part) in zip(grid, rates.groupby("method", sort=False), strict=True):
        panels = {"ULR in the paper": paper}
        panels |= {f"{method}\n{kind}": one for kind, one in part.groupby("features", sort=False)}
        for axes, (title, rows) in zip(row, panels.items(), strict=True):
            K = rows["K"].astype(str).radd("K = ")
            options = {"palette": "viridis", "errorbar": "sd", "marker": "o", "ax": axes}
            sns.lineplot(rows, x="T", y="hit rate", hue=K, **options)
            axes.set(title=title, xlabel=_LABELS["T"])
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    figure.suptitle(f"Our K = {papers_K} stands for the paper's 40", size=10)
    return figure


def surfaces(cells: pd.DataFrame) -> Figure:
    """Figure 6 from `grid.surface`: ten sweeps on the left, and the optimum on the right."""
    rows = cells.groupby(["features", "K"], sort=False)
    size = (11, 0.4 + 2.5 * len(rows))
    figure, grid = plt.subplots(len(rows), 2, figsize=size, squeeze=False, sharey=True)
    # Logarithmic past 3 points, so that a few collapsed cells do not wash out all the others.
    reach = max(100 * cells["gain"].abs().max(), 30)
    colours = {"cmap": "RdBu", "norm": SymLogNorm(3, vmin=-reach, vmax=reach), "cbar": False}
    for row, ((features, k), part) in zip(grid, rows, strict=True):
        both = 100 * part.pivot(index=["method", "alpha"], columns="beta", values="gain")
        for axes, (method, title) in zip(row, _SOLVED.items(), strict=True):
            if method not in both.index:
                axes.set_axis_off()
                continue
            points = both.loc[method]
            text = points.map(lambda gain: f"{gain:+z.{int(abs(gain) < 9.95)}f}")
            sns.heatmap(points, annot=text, fmt="", annot_kws={"size": 8}, ax=axes, **colours)
            axes.grid(False)
            axes.set(title=f"{features}, K = {k}: {title}", xlabel="β", ylabel="")
            if points.iloc[:, 0].isna().all():
                axes.text(0.5, len(points) / 2, "names nobody", rotation=90, **_CENTRED)
            axes.set_ylim(0, len(points))
            axes.tick_params(axis="y", rotation=0)
            if 0.3 in points.index and 0.1 in points.columns:
                corner = points.columns.get_loc(0.1), points.index.get_loc(0.3)
                axes.add_patch(plt.Rectangle(corner, 1, 1, fill=False, linewidth=1.5))
        row[0].set_ylabel("α")
    ticks = [-30, -10, -3, 0, 3, 10, 30]
    figure.colorbar(grid[0, 0].collections[0], ax=grid, label=_GAIN, ticks=ticks, format="%d")
    return figure


def by_crawl(gains: pd.DataFrame, shown: Sequence[str]) -> Figure:
    """`tables.gains` by ``crawl``: these methods as dots with intervals, over the Oracle's bar."""
    panels, styles = gains.groupby("features", sort=False), styles_of(shown)
    crawls = pd.Index(gains["crawl"].unique())
    size = (np.clip(1.4 * len(crawls), 7, 11), 1.4 + 2.5 * len(panels))
    figure, column = plt.subplots(
        len(panels), figsize=size, squeeze=False, sharex=True, sharey=True
    )
    shifts = np.linspace(-0.4, 0.4, len(shown) + 2)[1:-1]
    for axes, (features, rows) in zip(column[:, 0], panels, strict=True):
        points = 100 * rows.set_index(["method", "crawl"])[["gain", "low", "high"]]
        if "Oracle" in points.index:
            room = points.loc["Oracle"]["gain"]
            axes.bar(crawls.get_indexer(room.index), room, 0.8, color="#DDDDDD")
        for method, shift in zip(shown, shifts, strict=True):
            one = points.loc[method]
            place, error = crawls.get_indexer(one.index) + shift, one["high"] - one["gain"]
            axes.errorbar(place, one["gain"], error, **styles[method] | _DOTS)
        axes.axhline(100 * GAIN, color=BLUE, linestyle="--", linewidth=1)
        axes.axhline(0, color="black", linewidth=0.8)
        axes.set_title(features, size=13)
        axes.grid(False, axis="x")
    axes.set_xticks(range(len(crawls)), crawls.str.replace(", ", "\n"), size=11)
    figure.supylabel("hit rate gained by refining (points)", size=11)
    axes.set_xlim(-0.6, len(crawls) - 0.4)
    styles = {method: style | _DOTS for method, style in styles.items()}
    styles["ULR in the paper"] = {"color": BLUE, "linestyle": "--", "linewidth": 1}
    if "Oracle" in set(gains["method"]):
        styles["true labels (Oracle)"] = {"color": "#DDDDDD", "linewidth": 9}
    _legend(figure, styles)
    return figure


def readings(table: pd.DataFrame) -> Figure:
    """Each reading's gain against its gain when no label is wrong, with a panel per ``crawl``."""
    panels = table.groupby("crawl", sort=False)
    size = (np.clip(3.6 * len(panels), 7.5, 11), 4.4)
    figure, row = plt.subplots(
        1, len(panels), figsize=size, squeeze=False, sharex=True, sharey=True
    )
    ways = table["rows"] + ", ties by " + table["ties"]
    colours = dict(zip(ways.unique(), PALETTE, strict=False))
    for axes, (title, rows) in zip(row[0], panels, strict=True):
        control, gain, sizes = 100 * rows[CONTROL], 100 * rows["gain"], 12 + 70 * rows["copies"]
        axes.scatter(control, gain, sizes, ways[rows.index].map(colours), alpha=0.7)
        axes.axhline(100 * GAIN, color="black", linestyle="--", linewidth=1)
        axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        axes.set(title=title, xlabel=f"{CONTROL} (points)")
    row[0, 0].set_ylabel(_GAIN)
    styles = {way: _DOTS | {"color": colour, "marker": "o"} for way, colour in colours.items()}
    paper = {"color": "black", "linestyle": "--", "linewidth": 1}
    styles["larger: more near-copies"] = _DOTS | {"color": GREY, "marker": "o", "markersize": 10}
    styles["as much with no wrong label"] = {"color": GREY, "linewidth": 0.8}
    _legend(figure, styles | {"the paper": paper})
    return figure


def styles_of(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """One look for each method. ORI is broad and pale, so that it shows under an equal curve."""
    spare, styles = cycle(_SPARE), {}
    for name in names:
        colour, marker = _STYLES.get(name) or next(spare)
        styles[name] = {"color": colour, "marker": marker, "markersize": 4}
        if name == "ORI":
            styles[name] |= {"markersize": 7, "linewidth": 5, "alpha": 0.45, "zorder": 1.9}
        elif name in ("Oracle", OPTIMUM):
            styles[name] |= {"linestyle": ":", "zorder": 3}
    return styles


def _legend(figure: Figure, styles: dict[str, dict[str, Any]]) -> None:
    """Above the figure, in as few rows as fit, and those evenly filled."""
    handles = [plt.Line2D([], [], **style) for style in styles.values()]
    inches = sum(0.65 + 0.085 * len(name) for name in styles)
    columns = ceil(len(styles) / ceil(inches / figure.get_figwidth()))
    figure.legend(handles, list(styles), loc="outside upper center", ncols=columns, fontsize=10)
