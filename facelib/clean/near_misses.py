"""Faces that were seen once, and yet resemble their folder's owner more than its strangers do.

The scale's curve for two people is that of the whole crawl. Those seen once are often less like
the owners than the owners are like each other, so that curve hides an owner's hard views among
them. Here they are measured against each other, as in a local false discovery rate.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit
from scipy.stats import norm

from facelib.clean.constants import LEVEL, Constants
from facelib.clean.evidence import Curves, Sets, compare, likeliest_share

_IMAGINED = 20  # Strangers that follow the crawl's curve, for a crawl that has few of its own.
_MOST = 0.49  # Of a one-off's probability: this step raises a doubt, and changes no answer.


def doubt_near_misses(
    membership: sparse.csr_array,
    Z: np.ndarray,
    sets: Sets,
    filed: pd.DataFrame,
    claims: pd.DataFrame,
    curves: Curves,
    c: Constants,
) -> sparse.csr_array:
    """``membership``, with some of those faces' probability moved to the owner."""
    owners = claims.loc[(claims["owner"] > LEVEL) & (claims["person"] < len(sets.sizes))]
    rows = filed.merge(owners[["name", "person"]].rename(columns={"person": "main"}))
    beside_owner = rows["photo"].isin(rows.loc[rows["person"] == rows["main"], "photo"])
    rows = rows[(rows["person"] >= len(sets.sizes)) & ~beside_owner].drop_duplicates("view")
    if rows.empty:
        return membership
    view, alone, main = (rows[key].to_numpy(int, copy=True) for key in ("view", "person", "main"))
    other_mean, other_sd, same_mean, same_sd = curves
    cosine = compare(Sets.of(Z), view, sets, main, view < 0, curves, c)[0]

    # Hard views lie in the upper tail, so the lower half gives the strangers' curve.
    usual_sd = other_sd * np.sqrt(max(same_mean - other_mean, 1e-6))  # Against a mean face.
    imagined = norm.ppf((np.arange(_IMAGINED) + 0.5) / _IMAGINED, other_mean, usual_sd)
    low, middle = np.quantile(np.append(cosine, imagined), [norm.cdf(-1), 0.5])
    stranger = norm.logpdf(cosine.clip(middle), middle, max(middle - low, usual_sd))
    peak = max(same_mean - c.miss_depth * same_sd, middle + same_sd)
    hard = norm.logpdf(cosine.clip(max=peak), peak, c.miss_sd * same_sd)
    doubt = expit(hard - stranger + logit(likeliest_share(hard, stranger, c.miss_share)))

    owner, nobody = membership[view, main], membership[view, alone]
    moved = (np.minimum(doubt, _MOST) * (owner + nobody) - owner).clip(0)
    entries = np.append(moved, -moved), (np.tile(view, 2), np.append(main, alone))
    return sparse.csr_array(membership + sparse.csr_array(entries, membership.shape))
