"""`protocol.compare`'s rows as tables of "mean ± deviation", with the paper's row last."""

import pandas as pd

from experiments.wang.published import PAPER

_PAPER = "the paper's GIST"


def by_length(results: pd.DataFrame, row: str) -> pd.DataFrame:
    """The layout of Tables 1 and 2: a row for each method or K, and a column for each T."""
    paper = PAPER.query("K == 40" if row == "method" else "method == 'ULR'")
    return _table(results, paper, ["features", row], "T").add_prefix("T = ")


def by_method(results: pd.DataFrame, rows: list[str]) -> pd.DataFrame:
    """Hit rates at T = 1, with a column for each method."""
    paper = PAPER.query("K == 40 and T == 1")
    setting = {"names": 400, "faces": 40_000, "share": 1.0, "swapped": "unknown"}
    return _table(results.query("T == 1"), paper.assign(**setting), rows, "method")


def _table(ours: pd.DataFrame, paper: pd.DataFrame, rows: list[str], column: str) -> pd.DataFrame:
    keys = [*rows, column]
    rates = ours.groupby(keys, sort=False)["hit rate"]
    cells = rates.agg(lambda rate: f"{rate.mean():.3f} ± {rate.std():.3f}").reset_index(name="cell")
    published = paper.assign(features=_PAPER, cell=paper["paper"].map("{:.3f}".format))
    both = pd.concat([cells, published[[*keys, "cell"]]])
    return both.pivot_table("cell", rows, column, aggfunc="first", sort=False)
