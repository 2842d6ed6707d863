"""The claims of Sections 5.3 to 5.5 as tests on `protocol.compare`'s rows, for any data set."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from experiments.notebook import Notebook
from experiments.wang.protocol import TOP
from experiments.wang.published import GAIN

Finding = tuple[str, bool]
_RIVALS = ("ORI", "CL", "MKM")


def record(
    nb: Notebook,
    results: pd.DataFrame,
    text: str,
    test: Callable[[pd.DataFrame], Finding],
    *,
    where: str,
    paper: str,
    data: str,
    see: Sequence[str],
) -> None:
    """Test a claim with each kind of features. The verdict is that of `gist`, the paper's own."""
    found = {str(name): test(rows) for name, rows in results.groupby("features", sort=False)}
    judge = "gist" if "gist" in found else next(iter(found))
    ours, holds = found.pop(judge)
    others = [f"{name} ({'yes' if ok else 'no'}): {what}" for name, (what, ok) in found.items()]
    ours = ". ".join([f"{data}, {judge}: {ours}", *others])
    nb.claim(text, where=f"Wang 2011, {where}", paper=paper, ours=ours, holds=holds, see=see)


def ahead(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether paired measurements differ by more than two deviations of their difference."""
    difference = np.asarray(first) - np.asarray(second)
    return bool(difference.mean() > 2 * difference.std(ddof=1))


def _rates(rows: pd.DataFrame, method: str, T: int = 1, **levels: float) -> np.ndarray:
    """One hit rate for each repeat."""
    chosen = (rows["method"] == method) & (rows["T"] == T)
    for column, level in levels.items():
        chosen &= rows[column] == level
    return rows.loc[chosen, "hit rate"].to_numpy()


def _leads(rows: pd.DataFrame, T: int = 1, **levels: float) -> bool:
    ulr = _rates(rows, "ULR", T, **levels)
    return all(ahead(ulr, _rates(rows, rival, T, **levels)) for rival in _RIVALS)


def _gain(rows: pd.DataFrame, T: int = 1) -> np.ndarray:
    return _rates(rows, "ULR", T) - _rates(rows, "ORI", T)


def _beats_given_labels(rows: pd.DataFrame) -> Finding:
    ulr, ori = _rates(rows, "ULR"), _rates(rows, "ORI")
    return f"{ulr.mean():.3f} against {ori.mean():.3f}", ahead(ulr, ori)


def _gains_as_much(rows: pd.DataFrame) -> Finding:
    gain = _gain(rows)
    spread = gain.std(ddof=1)
    return f"{gain.mean():+.3f} ± {spread:.3f}", gain.mean() + 2 * spread >= GAIN


def _best_at_every_length(rows: pd.DataFrame) -> Finding:
    wins = sum(_leads(rows, T) for T in range(1, TOP + 1))
    return f"ahead at {wins} of {TOP} values of T", wins == TOP


def _baselines_in_order(rows: pd.DataFrame) -> Finding:
    cl, mkm, ori = (_rates(rows, method) for method in ("CL", "MKM", "ORI"))
    ours = f"{cl.mean():.3f}, {mkm.mean():.3f}, {ori.mean():.3f}"
    return ours, ahead(cl, mkm) and ahead(mkm, ori)


def _gain_fades(rows: pd.DataFrame) -> Finding:
    first, last = _gain(rows), _gain(rows, TOP)
    ours = f"{first.mean():+.3f} at T = 1, {last.mean():+.3f} at T = {TOP}"
    return ours, first.mean() > 0 and ahead(first, last)


def _levels_off(rows: pd.DataFrame) -> Finding:
    first, fifth, last = (_rates(rows, "ULR", T) for T in (1, 5, TOP))
    ours = f"{(fifth - first).mean():+.3f} up to T = 5, then {(last - fifth).mean():+.3f}"
    return ours, ahead((fifth - first) / 4, (last - fifth) / (TOP - 5))


def claim_hit_rates(nb: Notebook, results: pd.DataFrame, data: str, see: Sequence[str]) -> None:
    """Section 5.3, on results for one K."""
    claim = partial(record, nb, results, where="Section 5.3", data=data, see=see)
    claim("ULR beats ORI at T = 1", _beats_given_labels, paper="0.715 against 0.548")
    claim("ULR gains about 17 points on ORI at T = 1", _gains_as_much, paper=f"{GAIN:+.3f}")
    claim("ULR beats ORI, CL and MKM at every T", _best_at_every_length, paper="at 10 of 10")
    claim("At T = 1, CL beats MKM beats ORI", _baselines_in_order, paper="0.634, 0.578, 0.548")
    claim("ULR's gain is largest at small T", _gain_fades, paper="+0.167 at 1, +0.054 at 10")
    claim("The hit rate rises slowly past T = 5", _levels_off, paper="+0.201 up to 5, then +0.052")


def _longer_lists_help(rows: pd.DataFrame) -> Finding:
    pairs = [[_rates(rows, "ULR", T, K=k) for T in (TOP, 1)] for k in rows["K"].unique()]
    least = min((last - first).mean() for last, first in pairs)
    return f"at least {least:+.3f} from T = 1 to {TOP}", all(ahead(*pair) for pair in pairs)


def _effect_of_k(rows: pd.DataFrame, T: int, sign: int) -> Finding:
    few, many = rows["K"].min(), rows["K"].max()
    before, after = (_rates(rows, "ULR", T, K=k) for k in (few, many))
    ours = f"{before.mean():.3f} at K = {few}, {after.mean():.3f} at K = {many}"
    return ours, ahead(sign * after, sign * before)


def _best_at_every(column: str, rows: pd.DataFrame) -> Finding:
    wins = [_leads(rows, 1, **{column: level}) for level in rows[column].unique()]
    return f"ahead at {sum(wins)} of {len(wins)}", all(wins)


def claim_retrieved_faces(
    nb: Notebook, results: pd.DataFrame, data: str, see: Sequence[str]
) -> None:
    """Section 5.4, on results for several K."""
    claim = partial(record, nb, results, where="Section 5.4", data=data, see=see)
    claim("At any K, a larger T raises the hit rate", _longer_lists_help, paper="at least +0.149")
    claim(
        "At T = 1, a larger K lowers the hit rate",
        partial(_effect_of_k, T=1, sign=-1),
        paper="0.747 at K = 5, 0.715 at K = 40",
    )
    claim(
        f"At T = {TOP}, a larger K raises the hit rate",
        partial(_effect_of_k, T=TOP, sign=1),
        paper="0.896 at K = 5, 0.968 at K = 40",
    )
    claim("ULR keeps its lead at every K", partial(_best_at_every, "K"), paper="no figure given")


def _larger_is_better(rows: pd.DataFrame) -> Finding:
    rates = [_rates(rows, "ULR", share=share) for share in sorted(rows["share"].unique())]
    rising = all(after.mean() > before.mean() for before, after in pairwise(rates))
    return ", ".join(f"{rate.mean():.3f}" for rate in rates), rising and ahead(rates[-1], rates[0])


def claim_database_size(nb: Notebook, results: pd.DataFrame, data: str, see: Sequence[str]) -> None:
    """Section 5.5, on results for one K with a column ``share``."""
    claim = partial(record, nb, results, where="Section 5.5", data=data, see=see)
    claim("More faces a name raise the hit rate", _larger_is_better, paper="shown in Figure 5")
    claim("ULR is best at every database size", partial(_best_at_every, "share"), paper="at 3 of 3")
