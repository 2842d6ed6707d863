"""Figures on search, on the solvers and on refinement."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from scipy import sparse

from experiments.theme import BLUE, GREEN, GREY, ORANGE, PURPLE
from experiments.wang.running_time import ALGORITHMS, PAPER_TABLE_3

_COLOURS = {"sparse-cda": BLUE, "cda": ORANGE, "mga": GREEN}


def matrices(pictures: Mapping[str, Any]) -> Figure:
    """Matrices with a row for each face, side by side, on one scale of colour."""
    dense = {title: sparse.csr_array(M).toarray() for title, M in pictures.items()}
    widths = [2 if M.shape[0] == M.shape[1] else 1 for M in dense.values()]
    figure, row = plt.subplots(1, len(dense), figsize=(10, 3.6), sharey=True, width_ratios=widths)
    for axes, width, (title, M) in zip(row, widths, dense.items(), strict=True):
        image = axes.imshow(M, aspect="auto", cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
        axes.set(title=title, xlabel="face" if width == 2 else "name")
        axes.locator_params(axis="x", integer=True)
        axes.grid(False)
    row[0].set_ylabel("face, in order of true name")
    figure.colorbar(image, ax=row, label="value")
    return figure


def gains_by_set(gains: pd.DataFrame) -> Figure:
    """A point for each draw of each kind of `set`, and a colour for each other column."""
    figure, axes = plt.subplots(figsize=(9.5, 3.8))
    place, kinds = pd.factorize(gains["set"])
    jitter = np.random.default_rng(0).uniform(-0.1, 0.1, len(gains))
    for method, shift, colour in zip(gains.columns[1:], (-0.17, 0.17), (BLUE, PURPLE), strict=True):
        axes.plot(place + shift + jitter, gains[method], ".", color=colour, label=method)
    axes.axhline(-5, color=GREY, linestyle="--", linewidth=1, label="5 points worse")
    axes.set_xticks(range(len(kinds)), kinds)
    axes.set_ylabel("right labels gained (points)")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return figure


def recall_against_cost(results: pd.DataFrame) -> Figure:
    """Recall by the share of faces compared and by time, with a row for each kind of features."""
    kinds = results["features"].unique()
    figure, grid = plt.subplots(
        len(kinds), 2, figsize=(9.5, 3.2 * len(kinds)), sharex="col", sharey=True, squeeze=False
    )
    costs = {"compared": "share of the database compared", "ms a query": "time per query (ms)"}
    for kind, row in zip(kinds, grid, strict=True):
        for (cost, label), axes in zip(costs.items(), row, strict=True):
            for bits, runs in results[results["features"] == kind].groupby("bits"):
                if bits:
                    axes.plot(runs[cost], runs["recall"], "o-", label=f"LSH, {bits} bits")
                else:
                    axes.plot(runs[cost], runs["recall"], "k*", markersize=11, label="exact")
            axes.set(xlabel=label, xlim=(0, 1.05 * results[cost].max()), ylim=(0, 1.05), title=kind)
        row[0].set_ylabel("recall of the K nearest faces")
    grid[0, 0].legend(loc="lower right")
    return figure


def gap_and_excess(runs: pd.DataFrame) -> Figure:
    """The certified gap above the true excess, by iteration."""
    figure, row = plt.subplots(1, 2, figsize=(9.5, 3.8), sharey=True)
    for axes, (formulation, part) in zip(row, runs.groupby("formulation", sort=False), strict=True):
        for solver, run in part.groupby("solver", sort=False):
            style = {"color": _COLOURS[solver]}
            axes.loglog(run["iterations"], run["gap"], ":", label=f"{solver}, certified", **style)
            excess = run["excess"].clip(lower=1e-13)
            axes.loglog(run["iterations"], excess, "o-", label=f"{solver}, true", **style)
        axes.set(title=formulation.upper(), xlabel="iterations")
    row[0].set_ylabel("relative distance from the optimum")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside right upper")
    return figure


def time_against_size(times: pd.DataFrame, fits: pd.DataFrame) -> Figure:
    """Figure 7, with the paper's times above ours."""
    figure, row = plt.subplots(1, 3, figsize=(11, 4.2), sharex=True, sharey=True)
    panels = dict(zip(("mga", "cda", "sparse-cda"), row, strict=True))
    for algorithm, (formulation, solver) in ALGORITHMS.items():
        axes, (a, b) = panels[solver], fits.loc[algorithm, ["a", "b"]]
        marker, colour = ("o", BLUE) if formulation == "srf" else ("s", ORANGE)
        runs = times[times["algorithm"] == algorithm].groupby("V")["seconds"].agg(["mean", "std"])
        label = f"{formulation.upper()}, b = {b:.2f}"
        axes.errorbar(runs.index, runs["mean"], runs["std"], fmt=marker, color=colour, label=label)
        axes.loglog(runs.index, a * np.power(runs.index, b), color=colour)
        if algorithm in PAPER_TABLE_3:
            label = f"the paper's {formulation.upper()}"
            axes.loglog(PAPER_TABLE_3[algorithm], f"{marker}--", color=GREY, label=label)
    titles = ["(a) MGA, 50 iterations", "(b) CDA, 30 x 30 iterations", "sparse-cda, to 1e-6"]
    for axes, title in zip(row, titles, strict=True):
        axes.set(title=title, xlabel="unknowns V")
        axes.xaxis.set(major_locator=LogLocator(), minor_formatter=NullFormatter())
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2)
    row[0].set_ylabel("time (s)")
    return figure


def objective_by_iteration(curves: pd.DataFrame, optimum: str) -> Figure:
    """Figure 8 above, and the same curves as distances from the optimum below."""
    figure, grid = plt.subplots(2, 2, figsize=(9.5, 6.2), sharex=True, sharey="row")
    parts = curves.groupby("formulation", sort=False)
    for (upper, lower), (formulation, part) in zip(grid.T, parts, strict=True):
        for (algorithm, solver), curve in part.groupby(["algorithm", "solver"], sort=False):
            upper.plot(
                curve["iteration"], curve["objective"], color=_COLOURS[solver], label=algorithm
            )
            excess = curve["excess"].clip(lower=1e-9)
            lower.semilogy(curve["iteration"], excess, color=_COLOURS[solver])
        upper.axhline(part["optimum"].iloc[0], color="black", linewidth=1, label=optimum)
        upper.set(title=formulation.upper(), ylabel="objective")
        upper.legend()
        lower.set(xlabel="iteration", ylabel="objective / optimum - 1")
    return figure
