"""Figures on the speed of search and of the solvers."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from experiments.theme import BLUE, GREEN, GREY, ORANGE
from experiments.wang.running_time import ALGORITHMS, PAPER_TABLE_3

_COLOURS = {"sparse-cda": BLUE, "cda": ORANGE, "mga": GREEN}


def recall_against_cost(results: pd.DataFrame) -> Figure:
    """Recall by the share of faces compared and by time, with a row for each kind of features."""
    kinds = results["features"].unique()
    figure, grid = plt.subplots(
        len(kinds), 2, figsize=(9.5, 3.2 * len(kinds)), sharey=True, squeeze=False
    )
    costs = {"compared": "share of the database compared", "ms a query": "time a query (ms)"}
    for kind, row in zip(kinds, grid, strict=True):
        for (cost, label), axes in zip(costs.items(), row, strict=True):
            for bits, runs in results[results["features"] == kind].groupby("bits"):
                if bits:
                    axes.plot(runs[cost], runs["recall"], "o-", label=f"LSH, {bits} bits")
                else:
                    axes.plot(runs[cost], runs["recall"], "k*", markersize=11, label="exact")
            axes.set(xlabel=label, xlim=(0, None), ylim=(0, 1.05), title=kind)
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
    row[0].legend(loc="lower left")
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


def objective_by_iteration(
    curves: pd.DataFrame, optimum: str, milliseconds: Mapping[str, float]
) -> Figure:
    """Figure 8 above, and the same curves as distances from the optimum below."""
    figure, grid = plt.subplots(2, 2, figsize=(9.5, 6.2), sharex=True)
    parts = curves.groupby("formulation", sort=False)
    for (upper, lower), (formulation, part) in zip(grid.T, parts, strict=True):
        for (algorithm, solver), curve in part.groupby(["algorithm", "solver"], sort=False):
            pace = milliseconds.get(algorithm)
            label = f"{algorithm}, {pace:.0f} ms an iteration" if pace else algorithm
            upper.plot(curve["iteration"], curve["objective"], color=_COLOURS[solver], label=label)
            excess = curve["excess"].clip(lower=1e-9)
            lower.semilogy(curve["iteration"], excess, color=_COLOURS[solver])
        upper.axhline(part["optimum"].iloc[0], color="black", linewidth=1, label=optimum)
        upper.set(title=formulation.upper(), ylabel="objective")
        upper.legend()
        lower.set(xlabel="iteration", ylabel="objective / optimum - 1")
    return figure
