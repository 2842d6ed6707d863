"""The one rule that judges the claims of both papers.

It is a revision: it was written, and then changed, after earlier results had been seen.

An effect is a difference, such as ULR's hit rate less ORI's. `judge` compares a 95% interval of our
effect with the paper's effect and with none:

| Our interval | "A beats B" | "A beats B by this much" |
|---|---|---|
| is above zero, and reaches the paper's effect | reproduced | reproduced |
| is above zero, and short of the paper's effect | partly reproduced | not reproduced |
| holds both zero and the paper's effect | inconclusive | inconclusive |
| is not above zero, and short of the paper's effect | not reproduced | not reproduced |

The room is the effect of a perfect method, the Oracle. Where it is less than the paper's effect,
falling short says nothing about the paper. Then only a gain or a harm in a claim that A beats B
gets a verdict, and the rest is not comparable.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

REPRODUCED = "reproduced"
PARTLY_REPRODUCED = "partly reproduced"
NOT_REPRODUCED = "not reproduced"
INCONCLUSIVE = "inconclusive"
NOT_COMPARABLE = "not comparable"
NOT_TESTABLE = "not testable"
_WORST_FIRST = (
    NOT_REPRODUCED,
    NOT_TESTABLE,
    NOT_COMPARABLE,
    INCONCLUSIVE,
    PARTLY_REPRODUCED,
    REPRODUCED,
)


class Verdict(NamedTuple):
    """One of the six words above, and why."""

    word: str
    reason: str


class Interval(NamedTuple):
    """An estimate with its 95% interval. A format such as ``+.1%`` applies to all three."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        mean, low, high = (format(value, spec or "+.3f") for value in self)
        return f"{mean} [{low}, {high}]"

    def __neg__(self) -> "Interval":
        return Interval(-self.mean, -self.high, -self.low)


def interval(values: ArrayLike, *units: ArrayLike) -> Interval:
    """The mean of `values`, which for an effect are paired differences, with Student's interval.

    Each of `units` labels the values by something that was drawn at random, such as the person
    or the crawl. Their cluster-robust variances are added, which errs on the wide side, with
    Satterthwaite's degrees of freedom. Without `units`, the values are taken as independent.
    """
    x = np.asarray(values)
    if x.ndim != 1 or not x.size or not np.isfinite(x).all():
        raise ValueError("an interval needs a list of finite values")
    mean = float(x.mean())
    variances, freedoms = [], []
    for unit in units or [np.arange(len(x))]:
        sums = np.bincount(np.unique(np.asarray(unit), return_inverse=True)[1], x - mean)
        if len(sums) < 2:
            return Interval(mean, -np.inf, np.inf)
        variances.append(sums @ sums / len(x) ** 2 * len(sums) / (len(sums) - 1))
        freedoms.append(len(sums) - 1)
    # Right-or-wrong outcomes that all agree still leave a rate of 3 / n open: the rule of three.
    half = 3 / len(x) if x.dtype.kind in "biu" else 0.0
    if variance := sum(variances):
        freedom = 1 / np.sum((np.array(variances) / variance) ** 2 / freedoms)
        half = max(half, float(stats.t.ppf(0.975, freedom) * np.sqrt(variance)))
    return Interval(mean, mean - half, mean + half)


def judge(
    ours: Interval, paper: float | None, *, size: bool = False, room: float | None = None
) -> Verdict:
    """Judge a claim of an effect, by the table above.

    `paper` is the paper's effect, of either sign, or None if it only says that the effect is
    positive. `size` makes the amount part of the claim. `room` is the Oracle's effect.
    """
    if paper == 0 or (size and paper is None):
        raise ValueError("a claim of size needs the paper's effect, and one of no effect `matches`")
    if paper is not None and paper < 0:
        return judge(-ours, -paper, size=size, room=None if room is None else -room)
    if ours.low > 0 and not size:
        if ours.high < (paper or 0):
            return Verdict(PARTLY_REPRODUCED, "the effect is there, but smaller than the paper's")
        return Verdict(REPRODUCED, "the interval lies on the paper's side of zero")
    if room is not None and (room <= 0 or room < (paper or 0)):
        if not size and ours.high < min(room, 0):
            return Verdict(NOT_REPRODUCED, "the interval lies on the other side of zero")
        return not_comparable("these data leave too little room for the paper's effect")
    if ours.high < 0:
        return Verdict(NOT_REPRODUCED, "the interval lies on the other side of zero")
    if ours.high < (paper or 0):
        return Verdict(NOT_REPRODUCED, "the interval falls short of the paper's effect")
    if ours.low > 0:
        return Verdict(REPRODUCED, "the interval reaches the paper's effect and excludes none")
    return Verdict(INCONCLUSIVE, "the interval holds both the paper's effect and none")


def matches(ours: Interval, paper: float, margin: float) -> Verdict:
    """Judge a claim of a level, or of no effect. Choose `margin` before seeing the result."""
    if paper - margin <= ours.low and ours.high <= paper + margin:
        return Verdict(REPRODUCED, f"the interval lies within {margin:g} of the paper's value")
    if ours.high < paper - margin or ours.low > paper + margin:
        return Verdict(NOT_REPRODUCED, f"the interval lies over {margin:g} from the paper's value")
    return Verdict(INCONCLUSIVE, f"the interval is only partly within {margin:g} of the paper's")


def every(*parts: Verdict) -> Verdict:
    """A claim of several parts is as good as its worst part."""
    return min(parts, key=lambda part: _WORST_FIRST.index(part.word))


def some(*readings: Verdict) -> Verdict:
    """Where the paper leaves a choice open, a claim is as good as its best reading."""
    return max(readings, key=lambda reading: _WORST_FIRST.index(reading.word))


def not_comparable(reason: str) -> Verdict:
    """We measured something, but our data, hardware or implementation cannot test the claim."""
    return Verdict(NOT_COMPARABLE, reason)


def not_testable(reason: str) -> Verdict:
    """There is nothing that we can measure."""
    return Verdict(NOT_TESTABLE, reason)
