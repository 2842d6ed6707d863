"""Figures of the cleaning notebooks."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from scipy.stats import binomtest
from sklearn.manifold import TSNE

from experiments.cleaning.cases import Trial
from experiments.theme import BLUE, GREY, PALETTE
from facelib.clean.labels import Cleaned

_BINS = [0, 0.6, 0.7, 0.8, 0.9, 0.97, 0.995, 1]


def errors_by_case(results: pd.DataFrame) -> Figure:
    figure, axes = plt.subplots(figsize=(9, 1.2 + 0.62 * results["case"].nunique()))
    sns.barplot(results, x="errors", y="case", hue="method", errorbar=("pi", 100), ax=axes,
                err_kws={"linewidth": 0.8})  # fmt: skip
    axes.set_xscale("symlog", linthresh=1)
    axes.set(xlabel="wrong faces in a crawl (mean, and range over seeds)", ylabel=None)
    sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1), title=None)
    return figure


def steps(trial: Trial, cleaned: Cleaned) -> Figure:
    """A crawl in two dimensions: as filed, grouped into people, and named."""
    search = TSNE(perplexity=min(20, len(trial.X) / 4), max_iter=400, random_state=0)
    x, y = search.fit_transform(trial.X).T
    names = pd.Index(np.unique(trial.given))
    panels = {
        "1. The name it was filed under": names.get_indexer(trial.given),
        "2. Its person (grey: seen once)": cleaned.person,
        "3. Its answer (grey: nobody listed)": names.get_indexer(cleaned.labels),
    }
    figure, row = plt.subplots(1, 3, figsize=(10, 3.5))
    colours = np.array(PALETTE[:-1])
    for axes, (title, codes) in zip(row, panels.items(), strict=True):
        axes.scatter(x, y, 22, np.where(codes < 0, "#BBBBBB", colours[codes % len(colours)]))
        axes.set(title=title, xticks=[], yticks=[], xlabel="t-SNE of the features")
    return figure


def errors_found(answers: dict[str, pd.DataFrame]) -> Figure:
    """For each kind of crawl, how soon a review in each ranking's order meets the errors."""
    columns = min(len(answers), 3)
    rows = -(-len(answers) // columns)
    figure = plt.figure(figsize=(1.5 + 3 * columns, 0.6 + 3 * rows))
    for place, (title, faces) in enumerate(answers.items()):
        axes = figure.add_subplot(rows, columns, place + 1, ylim=(-0.02, 1.02))
        seen = np.arange(1, len(faces) + 1) / len(faces)
        for ranking in faces.columns.drop("wrong"):
            wrong = faces.sort_values(ranking, kind="stable")["wrong"].to_numpy()
            axes.plot(seen, wrong.cumsum() / max(wrong.sum(), 1), label=ranking)
        axes.axvline(0.03, linestyle=":", color=GREY, label="3% of the faces")
        axes.set(xscale="log", xlim=(1e-4, 1), xlabel="share of faces reviewed")
        axes.set_title(f"{title}: {faces['wrong'].sum()} errors")
    figure.supylabel("share of errors found", fontsize="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def reliability(confidence: pd.Series, wrong: pd.Series) -> Figure:
    """How often an answer is right at each confidence."""
    figure, axes = plt.subplots(figsize=(5, 3.8))
    axes.plot([0.4, 1], [0.4, 1], "--", color=GREY, label="perfectly reliable")
    for _, part in confidence.groupby(pd.cut(confidence, _BINS), observed=True):
        test = binomtest(int((~wrong[part.index]).sum()), len(part))
        spread = np.abs(np.array(test.proportion_ci())[:, None] - test.statistic)
        axes.errorbar(part.mean(), test.statistic, spread, fmt="o", color=BLUE)
    axes.set(xlabel="confidence", ylabel="share of answers right (95% interval)")
    axes.legend()
    return figure
