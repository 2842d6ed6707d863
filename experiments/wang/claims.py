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
    INCONCLUSIVE,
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
_HARDLY_ANY = 0.02  # Of the faces are renamed.
_EXPLAINED = (NOT_REPRODUCED, PARTLY_REPRODUCED, INCONCLUSIVE)


class Claim(NamedTuple):
    text: str
    section: str
    paper: str
    ours: str
    verdict: Verdict
    cause: str = UNKNOWN
    headline: bool = False


def report(nb: Notebook, claims: Iterable[Claim], *, data: str, see: Sequence[str]) -> None:
    """Record each claim, with its cause if we do not find what the paper did."""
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
            why=claim.cause if claim.verdict.word in _EXPLAINED else "",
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
    ours += f"; from {points(min(effects))} to {points(max(effects))}"
    each = (judge(one, None, room=room) for one, room in zip(effects, rooms, strict=True))
    return ours, every(*each)


def outvoted(rows: pd.DataFrame) -> str:
    """The cause of a small gain at the largest K, if ULR gains clearly more at the smallest."""
    few, many = rows["K"].min(), rows["K"].max()
    alone = _gain(rows, "ULR", K=few)
    if min(effect(alone).low, effect(alone - _gain(rows, "ULR", K=many)).low) <= 0:
        return UNKNOWN
    ORI, ULR = ([hits(rows, name, K=k).mean() for k in (few, many)] for name in ("ORI", "ULR"))
    return (
        f"A vote of {many} faces already outvotes many of the wrong names that ULR mends. At "
        f"K = {few} ULR gains {points(effect(alone))}; from there to K = {many}, ORI goes from "
        f"{ORI[0]:.2f} to {ORI[1]:.2f} and ULR from {ULR[0]:.2f} to {ULR[1]:.2f}."
    )


def hit_rate(rows: pd.DataFrame, cause: str = UNKNOWN) -> Iterator[Claim]:
    """Section 5.3, on results for one K. `cause` is that of a small gain."""
    gain, room = effect(_gain(rows, "ULR")), _room(rows)
    ours = f"{points(gain)} from {hits(rows, 'ORI').mean():.2f}"
    for method, name in ((OPTIMUM, "the optimum"), ("Oracle", "true labels")):
        if (rows["method"] == method).any():
            ours += f"; {name} {100 * _gain(rows, method).mean():+.1f}"
    text, paper = "ULR gains about 17 points on ORI at T = 1", f"{100 * GAIN:+.1f} from {LEVEL:.2f}"
    why = cause if cause == UNKNOWN else f"{cause} We do not know why the paper's vote did not."
    yield Claim(text, "5.3", paper, ours, judge(gain, GAIN, size=True, room=room), why, True)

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
        rise = hits(rows, "ULR", T, K=many) - hits(rows, "ULR", T, K=few)
        ours, cause = effect(rise), UNKNOWN
        if (rows["method"] == "Oracle").any():
            true = hits(rows, "Oracle", T, K=many) - hits(rows, "Oracle", T, K=few)
            if paper < 0 < effect(rise - true).low:
                cause = "ULR leaves many labels wrong, and more voters outvote them."
            cause += f" With true labels the change is {points(effect(true))}."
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
    yield Claim(
        "ULR beats ORI at every K", "5.4", "much as at K = 40", *ours_in_all, outvoted(rows)
    )


def database_size(rows: pd.DataFrame, cause: str = UNKNOWN) -> Iterator[Claim]:
    """Section 5.5, on results for one K with the columns ``share`` and ``seconds``.

    `cause` is that of a small gain.
    """
    shares = sorted(rows["share"].unique())
    if len(shares) > 1:
        rates = [hits(rows, "ULR", share=share) for share in shares]
        steps = [effect(after - before) for before, after in pairwise(rates)]
        verdict, ours = every(*(judge(step, None) for step in steps)), "; ".join(map(points, steps))
        whole, why = effect(rates[-1] - rates[0]), UNKNOWN
        if whole.low > 0 and min(steps).mean > 0:
            why = (
                f"Our draws are too few to be sure of every single step. From the smallest "
                f"database to the largest the rise is clear: {points(whole)}."
            )
        text = "More faces per name raise the hit rate"
        yield Claim(text, "5.5", "at each step", ours, verdict, why)

        seconds = rows.pivot_table("seconds", "draw", "share")
        growth = interval(np.log(seconds.iloc[:, -1] / seconds.iloc[:, 0]))
        ours, verdict = f"{np.exp(growth.mean):.1f} times the time", judge(growth, None)
        yield Claim("More faces per name cost more to refine", "5.5", "no figure", ours, verdict)
    each = [effect(_gain(rows, "ULR", share=share)) for share in shares]
    ours_in_all = _in_all(each, [_room(rows, share=share) for share in shares])
    text = "ULR beats ORI at every database size"
    yield Claim(text, "5.5", "ahead at 3 of 3", *ours_in_all, cause)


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
    about = parts[["largest name", "renamed"]].mean()
    largest, idle = about["largest name"], about["renamed"] < _HARDLY_ANY
    worst, cause = min(gains, key=gains.__getitem__), UNKNOWN
    if gains[worst].high < 0 and largest[worst] > 2 * largest.min():
        cause = (
            f"At α = {worst[0]:g} and β = {worst[1]:g} little holds a name back, and one name "
            f"spreads to {largest[worst]:.0%} of the faces, against {largest.min():.0%} at best."
        )
    elif idle.any():
        cause = (
            f"In {idle.sum()} of the cells α and β outweigh the graph, and ULR renames under "
            f"{_HARDLY_ANY:.0%} of the faces, so it can hardly gain. Elsewhere its gain is mostly "
            "too small for our draws to show; notebook 06 tests why."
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
            cause = UNKNOWN
            if verdict.word == INCONCLUSIVE:
                cause = (
                    f"Our queries are too few to rank these cells. All {len(gains)} lie within "
                    f"{100 * (max(gains.values()).mean - gains[worst].mean):.1f} points, and the "
                    f"queries allow a loss of up to {100 * max(loss.high for loss in losses):.1f} "
                    f"here, where {100 * _FAIRLY_GOOD:g} would count as good."
                )
            yield Claim(text, "5.6", "Figure 6", f"{ours}β = {best[1]:g}{at}", verdict, cause)
