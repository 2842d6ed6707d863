"""The claims of Sections 4.2 and 5.3 to 5.6, as effects in the protocol's results.

`experiments.verdicts` judges each. Only plain GIST is the paper's own, so only its verdicts go to
the report; those with other features stand beside them in a table.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from experiments.notebook import Notebook
from experiments.verdicts import (
    REPRODUCED,
    Interval,
    Verdict,
    every,
    interval,
    judge,
    not_comparable,
)
from experiments.wang.protocol import TOP, effect, hits
from experiments.wang.published import GAIN, GAINS, difference

PAPERS_FEATURES = "gist-plain"
_OUR_BASELINES = not_comparable("the paper does not specify CL or MKM, so ours are interpretations")
_OUR_SIGMA = not_comparable("α and β scale with the graph's weights, whose σ the paper omits")


class Claim(NamedTuple):
    text: str
    section: str
    paper: str
    ours: str
    verdict: Verdict
    headline: bool = False


def report(
    nb: Notebook,
    results: pd.DataFrame,
    claims: Callable[[pd.DataFrame], Iterator[Claim]],
    *,
    data: str,
    see: Sequence[str],
    why: str = "",
) -> None:
    """Test the claims with each kind of features, and record the verdicts with the paper's.

    `why` explains the headline claim, in place of the rule's reason.
    """
    found = {name: list(claims(rows)) for name, rows in results.groupby("features", sort=False)}
    judged = PAPERS_FEATURES if PAPERS_FEATURES in found else next(iter(found))
    for claim in found[judged]:
        nb.claim(
            claim.text,
            where=f"Wang 2011, Section {claim.section}",
            paper=claim.paper,
            ours=claim.ours,
            holds=claim.verdict,
            data=data if judged == PAPERS_FEATURES else f"{data}, {judged}",
            see=see,
            headline=claim.headline,
            why=why if claim.headline else "",
        )
    if len(found) == 1:
        return
    cells = {
        name: {claim.text: f"{claim.verdict.word}: {claim.ours}" for claim in listed}
        for name, listed in found.items()
    }
    table = pd.DataFrame(cells).rename_axis("claim")
    caption = "The same claims with each kind of features; effects are in points."
    nb.table(f"{claims.__name__}_verdicts", table, caption, data=data, features=list(cells))


def points(ours: Interval) -> str:
    return f"{Interval(*(100 * value for value in ours)):+.1f}"


def _gain(rows: pd.DataFrame, method: str, T: int = 1, **levels: object) -> pd.Series:
    return hits(rows, method, T, **levels) - hits(rows, "ORI", T, **levels)


def _beats_ori(rows: pd.DataFrame, paper: float | None, T: int = 1, **levels: object) -> Verdict:
    room = _gain(rows, "Oracle", T, **levels).mean()
    return judge(effect(_gain(rows, "ULR", T, **levels)), paper, room=room)


def _in_all(verdicts: Sequence[Verdict]) -> tuple[str, Verdict]:
    wins = sum(verdict.word == REPRODUCED for verdict in verdicts)
    return f"ahead at {wins} of {len(verdicts)}", every(*verdicts)


def _rise(after: pd.Series, before: pd.Series, paper: float | None) -> Verdict:
    """No method has more room than the way up to a hit rate of 1."""
    return judge(effect(after - before), paper, room=1 - before.mean())


def hit_rate(rows: pd.DataFrame) -> Iterator[Claim]:
    """Section 5.3, on results for one K."""
    gain, room = effect(_gain(rows, "ULR")), _gain(rows, "Oracle").mean()
    paper, ours = f"{100 * GAIN:+.1f} points", f"{points(gain)}; Oracle {100 * room:+.1f}"
    yield Claim("ULR beats ORI at T = 1", "5.3", paper, ours, judge(gain, GAIN, room=room))
    verdict = judge(gain, GAIN, size=True, room=room)
    yield Claim("ULR gains about 17 points on ORI at T = 1", "5.3", paper, ours, verdict, True)

    each = [_beats_ori(rows, GAINS.get(T), T) for T in range(1, TOP + 1)]
    yield Claim("ULR beats ORI at every T", "5.3", "ahead at 10 of 10", *_in_all(each))

    fade, most = (effect(_gain(rows, name) - _gain(rows, name, TOP)) for name in ("ULR", "Oracle"))
    verdict = judge(fade, GAIN - GAINS[TOP], room=most.mean)
    paper = f"{100 * (GAIN - GAINS[TOP]):+.1f} from T = 10 to 1"
    yield Claim("ULR's gain is largest at small T", "5.3", paper, points(fade), verdict)

    first, fifth, last = (hits(rows, "ULR", T) for T in (1, 5, TOP))
    bend = effect((fifth - first) / 4 - (last - fifth) / 5)
    verdict = judge(bend, 0.201 / 4 - 0.052 / 5, room=(1 - first.mean()) / 4)
    paper = "+4.0 more per name up to 5"
    yield Claim("The hit rate rises slowly past T = 5", "5.3", paper, points(bend), verdict)

    if {"CL", "MKM"} <= set(rows["method"]):
        ulr, cl, mkm, ori = (hits(rows, name) for name in ("ULR", "CL", "MKM", "ORI"))
        for text, paper, differences in [
            ("ULR beats CL and MKM at T = 1", "+8.1; +13.7", (ulr - cl, ulr - mkm)),
            ("At T = 1, CL beats MKM beats ORI", "+5.6; +3.0", (cl - mkm, mkm - ori)),
        ]:
            ours = "; ".join(points(effect(one)) for one in differences)
            yield Claim(text, "5.3", paper, ours, _OUR_BASELINES)


def retrieved_faces(rows: pd.DataFrame) -> Iterator[Claim]:
    """Section 5.4, on results for several K."""
    K = sorted(rows["K"].unique())
    ulr = {(k, T): hits(rows, "ULR", T, K=k) for k in K for T in (1, TOP)}

    def rise(after: tuple[int, int], before: tuple[int, int]) -> Verdict:
        return _rise(ulr[after], ulr[before], difference(("ULR", *after), ("ULR", *before)))

    each = [rise((k, TOP), (k, 1)) for k in K]
    yield Claim(
        "At any K, a larger T raises the hit rate", "5.4", "ahead at 4 of 4", *_in_all(each)
    )
    if len(K) > 1:
        few, many = K[0], K[-1]
        ours, verdict = points(effect(ulr[many, 1] - ulr[few, 1])), rise((few, 1), (many, 1))
        text = "At T = 1, a larger K lowers the hit rate"
        yield Claim(text, "5.4", "-3.2 from K = 5 to 40", ours, verdict)
        ours, verdict = (
            points(effect(ulr[many, TOP] - ulr[few, TOP])),
            rise((many, TOP), (few, TOP)),
        )
        text = f"At T = {TOP}, a larger K raises the hit rate"
        yield Claim(text, "5.4", "+7.2 from K = 5 to 40", ours, verdict)
    # The paper calls the differences "mostly similar" to those of Section 5.3.
    each = [_beats_ori(rows, GAIN, K=k) for k in K]
    yield Claim("ULR beats ORI at every K", "5.4", "as at K = 40", *_in_all(each))


def database_size(rows: pd.DataFrame) -> Iterator[Claim]:
    """Section 5.5, on results for one K with a column ``share``."""
    shares = sorted(rows["share"].unique())
    if len(shares) > 1:
        rates = [hits(rows, "ULR", share=share) for share in shares]
        verdict = every(*(_rise(after, before, None) for before, after in pairwise(rates)))
        ours = "; ".join(points(effect(after - before)) for before, after in pairwise(rates))
        yield Claim(
            "More faces per name raise the hit rate", "5.5", "Figure 5", ours, verdict, True
        )
    each = [_beats_ori(rows, GAIN if share == 1 else None, share=share) for share in shares]
    yield Claim("ULR beats ORI at every database size", "5.5", "ahead at 3 of 3", *_in_all(each))


def cost(rows: pd.DataFrame) -> Iterator[Claim]:
    """Section 5.5, on the ``seconds`` of each ``draw`` and ``share``."""
    seconds = rows.pivot(index="draw", columns="share", values="seconds")
    growth = interval(np.log(seconds.iloc[:, -1] / seconds.iloc[:, 0]))
    ours = f"{Interval(*np.exp(growth)):.1f} times the time"
    yield Claim(
        "More faces per name cost more to refine", "5.5", "no figure", ours, judge(growth, None)
    )


def sensitivity(rows: pd.DataFrame) -> Iterator[Claim]:
    """Sections 5.6 and 4.2, on `gains.on_grid` for one K. No verdict rests on β = 0."""
    given, solved = hits(rows, "ORI"), rows[rows["beta"] > 0]
    if solved.empty:
        return
    room = _gain(rows, "Oracle").mean()
    cells = {
        at: effect(hits(part, "ULR") - given) for at, part in solved.groupby(["alpha", "beta"])
    }
    counted, verdict = _in_all([judge(gain, None, room=room) for gain in cells.values()])
    ours = f"{counted}, behind at {sum(gain.high < 0 for gain in cells.values())}"
    yield Claim("ULR gains on ORI for every α and β", "5.6", "ahead in every cell", ours, verdict)

    mean = pd.Series({at: 100 * gain.mean for at, gain in cells.items()})
    alpha, beta = mean.idxmax()
    ours = f"α = {alpha:g}, β = {beta:g}"
    yield Claim("The best α and β are about 0.3 and 0.1", "5.6", "Figure 6", ours, _OUR_SIGMA)
    region = [gain for (a, b), gain in mean.items() if 0.2 <= a <= 0.4 and 0.01 <= b <= 0.4]
    if region:
        ours = f"up to {mean.max() - min(region):.1f} below the best"
        text = "α in [0.2, 0.4] with β in [0.01, 0.4] is fairly good"
        yield Claim(text, "5.6", "Figure 6", ours, _OUR_SIGMA)

    names = solved.pivot_table("names per face", "draw", "beta")
    if names.shape[1] > 1:
        fewer = interval(names.iloc[:, 0] - names.iloc[:, -1])
        ours = f"{fewer:.1f} fewer names per face"
        text = "The β term makes the refined labels sparse"
        yield Claim(text, "4.2", "no figure", ours, judge(fewer, None))
