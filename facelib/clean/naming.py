"""Name new faces from cleaned ones, or answer "nobody listed"."""

import numpy as np
from scipy import sparse
from scipy.special import softmax
from scipy.stats import gumbel_r

from facelib.clean.constants import NEGLIGIBLE, NEIGHBOURS, QUANTILES, STRANGERS_NAMED, TUNED
from facelib.clean.evidence import Sets, compare
from facelib.clean.hard_views import usual_share
from facelib.clean.people import group_views
from facelib.clean.scale import Scale
from facelib.refine.labels import decode_labels, encode_labels
from facelib.search.neighbors import nearest
from facelib.search.vote import vote


def name_faces(
    X: np.ndarray, labels: np.ndarray, scale: Scale, queries: np.ndarray, top: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's best names and their scores between 0 and 1, as (q, at most ``top``) arrays.

    No name, in the first column only, says that nobody listed is likelier than any name.
    """
    names, codes = encode_labels(labels)
    if not len(names) or not len(queries):
        nobody = decode_labels(names, np.full(len(queries), -1))
        return nobody[:, None], np.ones((len(queries), 1))
    top = min(top, len(names))
    Z, Q, codes = scale.embed(X[codes >= 0]), scale.embed(queries), codes[codes >= 0]
    if scale.tells_people_apart or len(names) == 1:
        found, odds = _by_evidence(Z, codes, Q, scale, max(NEIGHBOURS, top))
    else:
        found, odds = _by_nearest_mean(Z, codes, Q, max(NEIGHBOURS, top))
    # Nobody listed is one more column, which is shown only where it comes first.
    probability = softmax(np.column_stack([np.zeros(len(Q)), odds]), axis=1).clip(1e-300)
    rows = np.repeat(np.arange(len(Q)), found.shape[1])
    entries = probability[:, 1:].ravel(), (rows, found.ravel())
    named = sparse.csr_array(entries, (len(Q), len(names)))
    ranked, scores = vote(np.arange(len(Q))[:, None], named, top)
    nobody = probability[:, 0] > scores[:, 0]
    ranked[nobody] = np.column_stack([np.full(len(Q), -1), ranked[:, :-1]])[nobody]
    scores[nobody] = np.column_stack([probability[:, 0], scores[:, :-1]])[nobody]
    return decode_labels(names, ranked.ravel()).reshape(ranked.shape), scores


def _by_evidence(
    Z: np.ndarray, codes: np.ndarray, Q: np.ndarray, scale: Scale, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The names of the nearest looks, and their log odds, at even odds that a face is listed."""
    looks, name = _looks(Z, codes, scale)
    m = codes.max() + 1
    found = nearest(looks.directions[:m], min(k, m), Q, method="exact")[1]
    if len(name) > m:
        further = nearest(looks.directions[m:], min(3, len(name) - m), Q, method="exact")[1]
        found = np.hstack([found, m + further])
    rows = np.repeat(np.arange(len(Q)), found.shape[1])
    outside = np.zeros(len(rows), bool)
    _, _, usual, hard = compare(
        Sets.of(Q), rows, looks, found.ravel(), outside, scale.curves, TUNED
    )
    share = usual_share(scale.curves, TUNED)
    odds = np.logaddexp(usual, hard + np.log(share)).reshape(found.shape)
    return name[found], odds + np.log(looks.sizes / looks.sizes[name] / m)[found]


def _by_nearest_mean(
    Z: np.ndarray, codes: np.ndarray, Q: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """The same where the scale is too weak to trust: a name must beat what strangers reach.

    Each face is a stranger to the other names. The largest of its cosines with their means follows
    Gumbel's law, which is fitted to the lower half, since misfiled faces lie in the upper.
    """
    means, sample = Sets.of(Z, codes).directions, slice(None, None, 1 + len(Z) // QUANTILES)
    distances, found = nearest(means, 2, Z[sample], method="exact")
    reached = -(np.where(found[:, 0] == codes[sample], distances[:, 1], distances[:, 0]) ** 2)
    low, middle = np.quantile(reached, (0.1, 0.5))
    unit = max((middle - low) / (gumbel_r.ppf(0.5) - gumbel_r.ppf(0.1)), NEGLIGIBLE)
    limit = middle + unit * (gumbel_r.isf(STRANGERS_NAMED) - gumbel_r.ppf(0.5))
    distances, found = nearest(means, min(k, len(means)), Q, method="exact")
    return found, (-(distances**2) - limit) / unit


def _looks(Z: np.ndarray, codes: np.ndarray, scale: Scale) -> tuple[Sets, np.ndarray]:
    """Each name's faces as one set, then the groups among the faces that fit their name poorly."""
    whole, rows = Sets.of(Z, codes), np.arange(len(Z))
    likeness = compare(Sets.of(Z), rows, whole, codes, rows >= 0, scale.curves, TUNED).cosine
    odd = np.flatnonzero(np.isfinite(likeness) & (likeness < scale.same_mean - 2 * scale.same_sd))
    name = np.arange(len(whole.sizes))
    if not len(odd):
        return whole, name
    neighbours = nearest(Z[odd], NEIGHBOURS)[1]
    groups = group_views(Z[odd], neighbours, codes[odd], 0.5, scale.curves, TUNED)
    keys = np.column_stack([codes[odd], np.where(groups < 0, -1 - odd, groups)])
    kinds, look = np.unique(keys, axis=0, return_inverse=True)
    further = Sets.of(Z[odd], look.ravel())
    both = Sets(np.vstack([whole.sums, further.sums]), np.append(whole.sizes, further.sizes))
    return both, np.append(name, kinds[:, 0])
