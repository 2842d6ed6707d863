"""A sweep's one plot."""

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from experiments.theme import to_png, use_theme


def plot_sweep(table: pd.DataFrame, swept: list[str], fixed: list[str], footnote: str) -> bytes:
    """A panel for each result: the first swept parameter across, and a line for each method and
    each value of the other parameters."""
    import seaborn as sns  # It takes seconds to load, which `make reproduce` need not wait for.

    use_theme()
    done = table[table["status"] == "done"].drop(columns=["status", "notebook", "folder"])
    measures = list(done.select_dtypes("number").columns.difference([*swept, *fixed], sort=False))
    across, *others = [name for name in swept if table[name].nunique() > 1] or swept[:1]
    labels = [name for name in done.columns.drop([*measures, *swept]) if done[name].nunique() > 1]
    long = done.melt([across, *others, *labels], measures, "result").dropna(subset="value")
    if long.empty:
        return to_png(Figure(), f"No point gave a result. {footnote}")
    lines = [*others, *(name for name in labels if name == "method")]
    panels = [*(name for name in labels if name != "method"), "result"]
    for column, names in {"line": lines, "panel": panels}.items():
        long[column] = [", ".join(map(str, row)) for row in long[names].fillna("").to_numpy()]
    style = {"hue": "line", "style": "line", "markers": True, "dashes": False, "errorbar": None}
    layout = {"col": "panel", "col_wrap": min(3, long["panel"].nunique()), "height": 3.3}
    with mpl.rc_context({"figure.constrained_layout.use": False}):  # seaborn has its own layout.
        grid = sns.relplot(
            long, x=across, y="value", kind="line", facet_kws={"sharey": False}, **style, **layout
        )
    grid.set_titles("{col_name}").legend.set_title(", ".join(lines))
    for title, axes in grid.axes_dict.items():
        axes.set_ylabel(title.split(", ")[-1].replace("_", " "), visible=True)
    grid.figure.subplots_adjust(wspace=0.35)
    values = long[across]
    if pd.api.types.is_numeric_dtype(values) and 0 < 20 * values.min() <= values.max():
        grid.set(xscale="log")
    return to_png(grid.figure, footnote)
