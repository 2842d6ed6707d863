"""Figures of the cleaning notebooks."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy.stats import binomtest

from experiments.theme import BLUE, GREY

_BINS = [0, 0.6, 0.7, 0.8, 0.9, 0.97, 0.995, 1]


def errors_by_case(results: pd.DataFrame) -> Figure:
    figure, axes = plt.subplots(figsize=(9, 1.2 + 0.62 * results["case"].nunique()))
    sns.barplot(results, x="errors", y="case", hue="method", errorbar=("pi", 100), ax=axes,
                err_kws={"linewidth": 0.8})  # fmt: skip
    axes.set_xscale("symlog", linthresh=1)
    axes.set(xlabel="wrong faces in a crawl (mean, and range over seeds)", ylabel=None)
    sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1), title=None)
    return figure


def reliability(faces: pd.DataFrame) -> Figure:
    """How often an answer is right at each confidence, and how soon a review meets the errors."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 3.8))
    left.plot([0.4, 1], [0.4, 1], "--", color=GREY, label="perfectly reliable")
    bins = pd.cut(faces["confidence"], _BINS, include_lowest=True)
    for _, part in faces.groupby(bins, observed=True):
        test = binomtest(part["right"].sum(), len(part))
        spread = np.abs(np.array(test.proportion_ci())[:, None] - test.statistic)
        left.errorbar(part["confidence"].mean(), test.statistic, spread, fmt="o", color=BLUE)
    left.set(xlabel="confidence", ylabel="share of answers right (95% interval)")
    left.legend()

    wrong = ~faces.sort_values("confidence", kind="stable")["right"].to_numpy()
    seen = np.arange(1, len(wrong) + 1) / len(wrong)
    right.plot(
        seen, wrong.cumsum() / max(wrong.sum(), 1), color=BLUE, label="least confident first"
    )
    right.plot(seen, seen, "--", color=GREY, label="in random order")
    right.set(xscale="log", xlabel="share of faces reviewed", ylabel="share of errors met")
    right.legend()
    return figure
