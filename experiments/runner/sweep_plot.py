"""A sweep's one plot."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from experiments.theme import to_png, use_theme

_MOST_PANELS = 12
_COLUMNS = 3
_MARKERS = "osD^vPX"


def plot_sweep(table: pd.DataFrame, swept: list[str], footnote: str) -> bytes:
    """A panel for each result: the first swept parameter across, and a line for each method and
    each value of the other parameters."""
    use_theme()
    found = table.drop(columns=swept).dropna(axis="columns", how="all")
    measures = list(found.select_dtypes("number"))
    labels = list(found.columns.drop(measures))
    across, *others = [name for name in swept if table[name].nunique() > 1] or swept[:1]
    if "method" in labels:
        labels.remove("method")
        # Swept methods are already told apart by their names.
        others = ["method", *(name for name in others if name != "methods")]
    panels = [
        (title, measure, part)
        for title, part in _split(table, labels, named=False)
        for measure in measures
        if part[measure].notna().any()
    ][:_MOST_PANELS]

    columns = 2 if len(panels) == 4 else min(len(panels), _COLUMNS) or 1
    rows = math.ceil(len(panels) / columns) or 1
    figure = Figure(figsize=(1.5 + 4 * columns, 3.3 * rows))
    if not panels:
        figure.text(0.5, 0.5, "No point gave a result.", ha="center")
    legend: dict[str, Line2D] = {}
    for number, (title, measure, part) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, number)
        for label, line in _split(part, others, named=True):
            place = [*legend, label].index(label)
            style = f"C{place % 8}{_MARKERS[place % len(_MARKERS)]}-"
            if pd.api.types.is_numeric_dtype(line[across]):
                line = line.sort_values(across)
            else:
                line = line.astype({across: str})
            (legend[label],) = axes.plot(line[across], line[measure], style)
        axes.set(title=title, xlabel=across, ylabel=measure.replace("_", " "))
        _scale(axes, table[across])
    if others and legend:
        figure.legend(legend.values(), legend, loc="outside right upper")
    return to_png(figure, footnote)


def _split(table: pd.DataFrame, by: list[str], *, named: bool) -> list[tuple[str, pd.DataFrame]]:
    if not by:
        return [("", table)]
    prefixes = [f"{name} " if named and name != "method" else "" for name in by]
    return [
        (", ".join(f"{prefix}{value}" for prefix, value in zip(prefixes, key, strict=True)), part)
        for key, part in table.fillna(dict.fromkeys(by, "")).groupby(by, sort=False)
    ]


def _scale(axes: Axes, values: pd.Series) -> None:
    if pd.api.types.is_numeric_dtype(values) and 0 < 20 * values.min() <= values.max():
        axes.set_xscale("log")
