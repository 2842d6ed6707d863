"""The claims of Sections 4.2 and 5.3 to 5.6, as effects in the protocol's results.

`experiments.verdicts` judges each. A cause is only stated where the results themselves show it.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.notebook import Notebook
from experiments.verdicts import (
    NOT_REPRODUCED,
    PARTLY_REPRODUCED,
    Interval,
    Verdict,
    every,
    interval,
    judge,
    matches,
    some,
)
from experiments.wang.methods import OPTIMUM
from experiments.wang.protocol import TOP, effect, hits
from experiments.wang.published import GAIN, GAINS, LEVEL, RATES

UNKNOWN = "We do not know."
_OUR_BASELINES = f"{UNKNOWN} The paper does not specify CL or MKM, so ours may differ from its own."
_FAIRLY_GOOD = 0.02


class Claim(NamedTuple):
    text: str
    section: str
    paper: str
    ours: str
    verdict: Verdict
    cause: str = UNKNOWN
    headline: bool = False


def report(nb: Notebook, claims: Iterable[Claim], *, data: str, see: Sequence[str]) -> None:
    """Record each claim, with its cause if we differ from the paper."""
    for claim in claims:
        nb.claim(
            claim.text,
            where=f"Wang 2011, Section {claim.section}",
            paper=claim.paper,
            ours=claim.ours,
            holds=claim.verdict,
            data=data,
            see=see,
            headline=claim.headline,
            why=claim.cause if claim.verdict.word in (NOT_REPRODUCED, PARTLY_REPRODUCED) else "",
        )


def points(ours: Interval) -> str:
    return f"{Interval(*(100 * value for value in ours)):+.1f}"


def _gain(rows: pd.DataFrame, method: str, T: int = 1, **levels: object) -> pd.Series:
    return hits(rows, method, T, **levels) - hits(rows, "ORI", T, **levels)


def _room(rows: pd.DataFrame, T: int = 1, **levels: object) -> float | None:
    known = (rows["method"] == "Oracle").any()
    return _gain(rows, "Oracle", T, **levels).mean() if known else None


def _in_all(effects: Sequence[Interval], rooms: Iterable[float | None]) -> tuple[str, Verdict]:
    """Our words and the verdict for a claim that ULR is ahead in each of several tests."""
    ahead, clearly = sum(e.mean > 0 for e in effects), sum(e.low > 0 for e in effects)
    ours = f"ahead at {ahead} of {len(effects)}, clearly at {clearly}"
    if behind := sum(e.high < 0 for e in effects):
        ours += f"; clearly behind at {behind}"
    each = (judge(one, None, room=room) for one, room in zip(effects, rooms, strict=True))
    return ours, every(*each)


def impure_graph(results: pd.DataFrame, purity: pd.Series, judged: str) -> str:
    """The cause of a small gain, if ULR gains clearly more on the purest of the graphs."""
    if purity.isna().any():
        return UNKNOWN
    purest = purity.idxmax()
    rows, best = (results[results["features"] == name] for name in (judged, purest))
    gain, small = effect(_gain(best, "ULR")), effect(_gain(rows, "ULR"))
    if gain.mean - small.mean <= np.hypot(gain.high - gain.mean, small.high - small.mean):
        return UNKNOWN
    return (
        f"ULR passes names between neighbours, and only {purity[judged]:.0%} of a face's "
        f"neighbours by {judged} are the same person. By {purest} it is {purity[purest]:.0%}, and "
        f"ULR gains {100 * gain.mean:+.1f} from an ORI of {hits(best, 'ORI').mean():.2f}. We do "
        "not know what the share was in the paper's crawl."
    )


def hit_rate(rows: pd.DataFrame, cause: str = UNKNOWN) -> Iterator[Claim]:
    """Section 5.3, on results for one K. `cause` is that of a small gain."""
    gain, room = effect(_gain(rows, "ULR")), _room(rows)
    ours = f"{points(gain)} from {hits(rows, 'ORI').mean():.2f}"
    for method, name in ((OPTIMUM, "the optimum"), ("Oracle", "true labels")):
        if (rows["method"] == method).any():
            ours += f"; {name} {100 * _gain(rows, method).mean():+.1f}"
    text, paper = "ULR gains about 17 points on ORI at T = 1", f"{100 * GAIN:+.1f} from {LEVEL:.2f}"
    yield Claim(text, "5.3", paper, ours, judge(gain, GAIN, size=True, room=room), cause, True)

    lengths = range(1, TOP + 1)
    each = [effect(_gain(rows, "ULR", T)) for T in lengths]
    ours, verdict = _in_all(each, [_room(rows, T) for T in lengths])
    yield Claim("ULR beats ORI at every T", "5.3", "ahead at 10 of 10", ours, verdict, cause, True)

    for text, pairs in {
        "ULR beats CL and MKM at T = 1": [("ULR", "CL"), ("ULR", "MKM")],
        "CL and MKM beat ORI at T = 1": [("CL", "ORI"), ("MKM", "ORI")],
    }.items():
        published = [RATES[a, 40, 1] - RATES[b, 40, 1] for a, b in pairs]
        found = [effect(hits(rows, a) - hits(rows, b)) for a, b in pairs]
        verdict = every(*(judge(*pair, room=room) for pair in zip(found, published, strict=True)))
        paper = "; ".join(f"{100 * one:+.1f}" for one in published)
        ours = "; ".join(map(points, found))
        yield Claim(text, "5.3", paper, ours, verdict, _OUR_BASELINES, pairs[0][0] == "ULR")

    fade, published = effect(_gain(rows, "ULR") - _gain(rows, "ULR", TOP)), GAIN - GAINS[TOP]
    text, paper = "ULR gains more at T = 1 than at T = 10", f"{100 * published:+.1f}"
    if gain.high < published:
        cause = f"Its whole gain at T = 1, {100 * gain.mean:+.1f}, is less than that difference."
    else:
        cause = UNKNOWN
    yield Claim(text, "5.3", paper, points(fade), judge(fade, published, room=room), cause)


def retrieved_faces(rows: pd.DataFrame, published: dict[int, int]) -> Iterator[Claim]:
    """Section 5.4, on results for several K. `published` maps each to the paper's."""
    K = sorted(published)
    few, many = K[0], K[-1]
    for T, change in {1: "lowers", TOP: "raises"}.items():
        paper = RATES["ULR", published[many], T] - RATES["ULR", published[few], T]
        if not paper:
            continue
        ours = effect(hits(rows, "ULR", T, K=many) - hits(rows, "ULR", T, K=few))
        cause = UNKNOWN
        if (rows["method"] == "Oracle").any():
            true = effect(hits(rows, "Oracle", T, K=many) - hits(rows, "Oracle", T, K=few))
            if true.high < ours.low:
                cause = (
                    "ULR leaves many labels wrong, and more voters outvote them. With true labels "
                    f"the change is {100 * true.mean:+.1f}."
                )
        yield Claim(
            f"At T = {T}, a larger K {change} the hit rate",
            "5.4",
            f"{100 * paper:+.1f} from K = {published[few]} to {published[many]}",
            f"{points(ours)} from K = {few} to {many}",
            judge(ours, paper),
            cause,
        )
    each = [effect(_gain(rows, "ULR", K=k)) for k in K]
    ours_in_all = _in_all(each, [_room(rows, K=k) for k in K])
    yield Claim("ULR beats ORI at every K", "5.4", "much as at K = 40", *ours_in_all)


def database_size(rows: pd.DataFrame) -> Iterator[Claim]:
    """Section 5.5, on results for one K with the columns ``share`` and ``seconds``."""
    shares = sorted(rows["share"].unique())
    if len(shares) > 1:
        rates = [hits(rows, "ULR", share=share) for share in shares]
        steps = [effect(after - before) for before, after in pairwise(rates)]
        verdict, ours = every(*(judge(step, None) for step in steps)), "; ".join(map(points, steps))
        yield Claim("More faces per name raise the hit rate", "5.5", "at each step", ours, verdict)

        seconds = rows.pivot_table("seconds", "draw", "share")
        growth = interval(np.log(seconds.iloc[:, -1] / seconds.iloc[:, 0]))
        ours, verdict = f"{np.exp(growth.mean):.1f} times the time", judge(growth, None)
        yield Claim("More faces per name cost more to refine", "5.5", "no figure", ours, verdict)
    each = [effect(_gain(rows, "ULR", share=share)) for share in shares]
    ours_in_all = _in_all(each, [_room(rows, share=share) for share in shares])
    yield Claim("ULR beats ORI at every database size", "5.5", "ahead at 3 of 3", *ours_in_all)


def sensitivity(rows: pd.DataFrame) -> Iterator[Claim]:
    """Sections 5.6 and 4.2, on `grid.on_grid` for one K. Each claim gets its best σ."""
    swept = rows[rows["method"] == "ULR"]
    by_sigma = [
        list(_at_one_sigma(part, hits(rows, "ORI"), _room(rows), sigma))
        for sigma, part in swept.groupby("sigma", sort=False)
    ]
    for readings in zip(*by_sigma, strict=True):
        best = some(*(claim.verdict for claim in readings))
        yield next(claim for claim in readings if claim.verdict == best)

    names = swept[swept["sigma"] == 1].pivot_table("names per face", ["draw", "alpha"], "beta")
    if names.shape[1] > 1:
        dense, sparse = names.iloc[:, 0], names.iloc[:, -1]
        ours = f"from {dense.mean():.1f} to {sparse.mean():.1f} names per face"
        verdict = judge(interval(dense - sparse), None)
        yield Claim("The β term makes the refined labels sparse", "4.2", "no figure", ours, verdict)


def _at_one_sigma(
    rows: pd.DataFrame, given: pd.Series, room: float | None, sigma: float
) -> Iterator[Claim]:
    parts = rows.groupby(["alpha", "beta"])
    cells = {at: hits(part, "ULR") for at, part in parts}
    gains = {at: effect(found - given) for at, found in cells.items()}
    ours, verdict = _in_all(list(gains.values()), [room] * len(gains))
    largest = parts["largest name"].mean()
    worst, cause = min(gains, key=gains.__getitem__), UNKNOWN
    if largest[worst] > 2 * largest.min():
        cause = (
            f"At α = {worst[0]:g} and β = {worst[1]:g} little holds a name back, and one name "
            f"spreads to {largest[worst]:.0%} of the faces, against {largest.min():.0%} at best."
        )
    at = f" (σ × {sigma:g})"
    text = "ULR gains on ORI for every α and β"
    yield Claim(text, "5.6", "ahead in every cell", ours + at, verdict, cause, True)

    # The best cell is chosen on half of the queries, and the others are compared on the rest.
    odd = given.index.get_level_values("query") % 2 == 1
    best = max(cells, key=lambda at: cells[at][odd].mean())
    for text, (alphas, betas) in {
        "The best α and β are about 0.3 and 0.1": ((0.3, 0.3), (0.1, 0.1)),
        "α from 0.2 to 0.4 with β from 0.01 to 0.4 is fairly good": ((0.2, 0.4), (0.01, 0.4)),
    }.items():
        losses = [
            Interval(*np.maximum(effect((cells[best] - found)[~odd]), 0))
            for (a, b), found in cells.items()
            if alphas[0] <= a <= alphas[1] and betas[0] <= b <= betas[1]
        ]
        if losses:
            ours = f"up to {100 * max(losses).mean:.1f} points below α = {best[0]:g}, "
            verdict = every(*(matches(loss, 0, _FAIRLY_GOOD) for loss in losses))
            yield Claim(text, "5.6", "Figure 6", f"{ours}β = {best[1]:g}{at}", verdict)
