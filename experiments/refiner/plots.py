"""The figures and tables of notebook 25."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.ticker import PercentFormatter

from experiments.verdicts import interval
from experiments.wang.database import Database
from experiments.wang.plots import styles_of
from experiments.wang.sheets import picture
from facelib.search.neighbors import nearest


def with_intervals(results: pd.DataFrame, by: list[str], values: list[str]) -> pd.DataFrame:
    """Means over the draws in per cent, each with half the width of its 95% interval."""

    def cell(draws: pd.Series) -> str:
        mean, low, _ = interval(100 * draws)
        return f"{mean:.1f} ± {mean - low:.1f}"

    return results.groupby(by, sort=False)[values].agg(cell)


def hit_rates(results: pd.DataFrame) -> Figure:
    """A panel per data set, and a line per method, with the deviation over the draws."""
    sets = results.groupby("data", sort=False)
    styles = styles_of(results["method"].unique())
    figure, panels = plt.subplots(1, len(sets), figsize=(3 + 4 * len(sets), 4), squeeze=False)
    for axes, (title, rows) in zip(panels[0], sets, strict=True):
        for method, draws in rows.groupby("method", sort=False):
            rates = draws.groupby("swapped")["hit rate"].agg(["mean", "std"])
            bars = {"label": method, "elinewidth": 0.7} | styles[method]
            axes.errorbar(rates.index, rates["mean"], rates["std"], **bars)
        axes.set_xticks(rows["swapped"].unique())
        axes.set(title=title, xlabel="names swapped", ylabel="hit rate at T = 1")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper")
    return figure


def faces_in_spaces(
    faces: Mapping[int, bytes],
    database: Database,
    spaces: Mapping[str, tuple[np.ndarray, np.ndarray]],
) -> Figure:
    """For each title, points and their names, on the points' two leading principal components."""
    figure, panels = plt.subplots(1, len(spaces), figsize=(5.5 * len(spaces), 5.5))
    for axes, (title, (points, names)) in zip(panels, spaces.items(), strict=True):
        plane = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0][:, :2]
        plane = (plane - plane.min(axis=0)) / np.ptp(plane, axis=0)
        for xy, photo, name in zip(plane, database.photos, names, strict=True):
            image, frame = picture(faces[photo]), {"edgecolor": f"C{name}", "linewidth": 2.5}
            face = OffsetImage(image, zoom=26 / len(image))
            axes.add_artist(AnnotationBbox(face, xy, pad=0.1, bboxprops=frame))
        same = np.mean(database.truth[nearest(points, 5)[1]] == database.truth[:, None])
        about = f"{database.labels_right(names):.0%} of names and {same:.0%} of neighbours right"
        axes.set(title=f"{title}\n{about}", xlim=(-0.06, 1.06), ylim=(-0.06, 1.06))
        axes.set(xticks=[], yticks=[], xlabel="first component", ylabel="second component")
    return figure


def lead(results: pd.DataFrame, method: str, rivals: Sequence[str]) -> tuple[str, pd.Series]:
    """The rival with the best mean hit rate, and by how much the method leads it in each draw."""
    rates = results.pivot_table(index="draw", columns="method", values="hit rate")
    best = rates[list(rivals)].mean().idxmax()
    return best, rates[method] - rates[best]
