"""The protocol's results as tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from experiments.verdicts import interval
from experiments.wang.protocol import TOP, effect, hits
from experiments.wang.published import RATES

_LEAST_ROOM = 0.01


def hit_rates(results: pd.DataFrame) -> pd.DataFrame:
    """A ``hit rate`` for each split of each draw, and each T."""
    keys = list(results.columns.drop(["query", "person", "rank"]))
    found = pd.DataFrame({T: results["rank"] <= T for T in range(1, TOP + 1)})
    rates = found.rename_axis(columns="T").groupby([results[key] for key in keys], sort=False)
    return rates.mean().stack().reset_index(name="hit rate")


def beside_paper(
    results: pd.DataFrame, rows: Sequence[str], published: Mapping[int, int]
) -> pd.DataFrame:
    """Tables 1 and 2 at T = 1, 5 and 10: our mean ± deviation, and then the paper's value.

    `rows` holds "method", and `published` maps each of our K to the paper's.
    """
    table = []
    for levels, rates in hit_rates(results).groupby(list(rows), sort=False):
        row = dict(zip(rows, levels, strict=True))
        K = published[rates["K"].iloc[0]]
        if "K" in rows:
            row["paper's K"] = K
        for T in (1, 5, TOP):
            ours, paper = rates["hit rate"][rates["T"] == T], RATES.get((row["method"], K, T))
            row[f"T\xa0=\xa0{T}"] = f"{ours.mean():.3f}\xa0±\xa0{ours.std():.3f}"
            row[f"paper,\xa0{T}"] = f"{paper:.3f}" if paper else ""
        table.append(row)
    return pd.DataFrame(table)


def gains(results: pd.DataFrame, rows: Sequence[str], T: int = 1) -> pd.DataFrame:
    """Each method's hit rate over all draws, and its gain on ORI with a 95% interval.

    The room is the Oracle's gain. A share of it is blank where it is less than a point.
    """
    table = []
    for levels, part in results.groupby(list(rows), sort=False):
        found = {name: hits(one, name, T) for name, one in part.groupby("method", sort=False)}
        gain = {method: effect(found[method] - found["ORI"]) for method in found}
        room = gain["Oracle"].mean if "Oracle" in gain else 0
        for method, ours in gain.items():
            cells = {"method": method, "hit rate": found[method].mean()}
            if method != "ORI":
                cells |= {"gain": ours.mean, "low": ours.low, "high": ours.high}
                share = round(ours.mean / room, 2) + 0.0 if room >= _LEAST_ROOM else np.nan
                cells["share of the room"] = share
            table.append(dict(zip(rows, levels, strict=True)) | cells)
    return pd.DataFrame(table)


def gains_by_length(results: pd.DataFrame, rows: Sequence[str]) -> pd.DataFrame:
    """`gains` for each ``T``."""
    return pd.concat(gains(results, rows, T).assign(T=T) for T in range(1, TOP + 1))


def ranking(results: pd.DataFrame) -> pd.DataFrame:
    """The methods from best to worst by hit rate at T = 1, in percent, with 95% intervals.

    Each ``crawl`` by each kind of ``features`` counts equally. The draws are fixed, so the
    intervals cover the choice of people alone. A method that some crawl lacks is left out.
    """
    cell = ["features", "crawl"]
    rows = results.assign(hit=100.0 * (results["rank"] == 1))
    people = rows.groupby([*cell, "person", "method"], sort=False)["hit"].agg(["sum", "size"])
    total, size = people["sum"].unstack().dropna(axis=1), people["size"].unstack()["ORI"]

    def mean(sums: pd.Series) -> str:
        tests = size[sums.index].groupby(cell).transform("sum")
        rate = sums.groupby(cell).transform("sum") / tests
        cells = sums.groupby(cell).ngroups
        # What each person adds to the mean over cells, beyond the cells' own rates.
        added = ((sums - rate * size[sums.index]) / tests / cells).groupby("person").sum()
        found = interval(rate.groupby(cell).first().mean() + len(added) * added)
        return format(found, ".1f").replace(" ", "\xa0")

    order = (total.groupby(cell).sum().T / size.groupby(cell).sum()).mean(axis=1)
    kinds = results["features"].unique()
    table = []
    for place, method in enumerate(order.sort_values(ascending=False).index, start=1):
        row = {"place": place, "method": method, "hit rate": mean(total[method])}
        gain = total[method] - total["ORI"]
        row["gain on ORI"] = "" if method == "ORI" else mean(gain)
        if len(kinds) > 1:
            row |= {f"with {kind}": mean(total[method][[kind]]) for kind in kinds}
        table.append(row)
    return pd.DataFrame(table)
