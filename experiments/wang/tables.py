"""The protocol's results as tables. Each shows the Oracle, and a share of the room it leaves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from experiments.wang.protocol import TOP, effect, hits
from experiments.wang.published import PAPER

SHARE = "ULR's share of the room"
_LEAST_ROOM = 0.01
_PUBLISHED = {"data": "the paper's crawl", "features": "the paper's GIST"}


def hit_rates(results: pd.DataFrame) -> pd.DataFrame:
    """A ``hit rate`` for each split and T. Like the paper, it takes one crawl: the first draw."""
    rows = results[results["draw"] == 0] if "draw" in results else results
    keys = list(rows.columns.drop(["query", "person", "rank"]))
    found = pd.DataFrame({T: rows["rank"] <= T for T in range(1, TOP + 1)}).rename_axis(columns="T")
    rates = found.groupby([rows[key] for key in keys], sort=False).mean()
    return rates.stack().reset_index(name="hit rate")


def share_of_room(gain: float, room: float) -> float:
    """A gain on ORI over the Oracle's; NaN, a blank cell, if the room is less than a point."""
    return round(gain / room, 2) + 0.0 if room >= _LEAST_ROOM else np.nan


def by_method(results: pd.DataFrame, rows: Sequence[str], data: str) -> pd.DataFrame:
    """Mean ± deviation over the splits at T = 1: a column for each method, and the paper last."""
    setting = {"names": 400, "faces": 40_000, "share": 1.0, "swapped": "unknown"}
    paper = PAPER.query("K == 40 and T == 1").assign(**setting)
    return _cells(hit_rates(results).query("T == 1"), paper, rows, data)


def by_length(results: pd.DataFrame, rows: Sequence[str], data: str) -> pd.DataFrame:
    """As Tables 1 and 2: a row for each method within `rows`, and a column for each T."""
    paper = PAPER.query("method == 'ULR'" if "K" in rows else "K == 40")
    cells = _cells(hit_rates(results), paper, [*rows, "T"], data).stack().dropna()
    keys = ["data", *rows, "method"]
    table = cells.reset_index(name="cell").pivot_table("cell", keys, "T", "first", sort=False)
    return table.sort_index(axis=1).add_prefix("T = ")


def _cells(ours: pd.DataFrame, paper: pd.DataFrame, rows: Sequence[str], data: str) -> pd.DataFrame:
    keys = ["data", *rows]
    rates = ours.assign(data=data).pivot_table(
        "hit rate", keys, "method", ["mean", "std"], sort=False
    )
    mean = rates["mean"]
    cells = mean.map("{:.3f}".format) + rates["std"].map(" ± {:.3f}".format)
    if {"ULR", "Oracle"} <= set(mean):
        gain, room = (mean[method] - mean["ORI"] for method in ("ULR", "Oracle"))
        cells[SHARE] = list(map(share_of_room, gain, room))
    published = paper.assign(**_PUBLISHED)
    published = published.assign(**{key: "" for key in rows if key not in published})
    printed = published.pivot_table("paper", keys, "method", sort=False)
    return pd.concat([cells, printed.map("{:.3f}".format, na_action="ignore")])


def gains(results: pd.DataFrame, rows: Sequence[str]) -> pd.DataFrame:
    """Each method's hit rate at T = 1 over all draws, and its gain on ORI with a 95% interval."""
    table = []
    for levels, part in results.groupby(list(rows), sort=False):
        found = {method: hits(part, method) for method in part["method"].unique()}
        gain = {method: effect(found[method] - found["ORI"]) for method in found}
        room = gain["Oracle"].mean if "Oracle" in gain else np.nan
        for method, ours in gain.items():
            cells = {"method": method, "hit rate": found[method].mean()}
            if method != "ORI":
                cells |= {"gain": ours.mean, "low": ours.low, "high": ours.high}
                cells["share of the room"] = share_of_room(ours.mean, room)
            table.append(dict(zip(rows, levels, strict=True)) | cells)
    return pd.DataFrame(table)


def means(results: pd.DataFrame, rows: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """`gains.gains` averaged over draws: these columns, the gain, the room and ULR's share."""
    table = results.groupby(list(rows), sort=False)[[*columns, "gain", "room"]].mean()
    return table.assign(**{SHARE: list(map(share_of_room, table["gain"], table["room"]))})
