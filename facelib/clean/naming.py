"""Name new faces from cleaned ones, or answer "nobody listed"."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from facelib.clean.constants import NEIGHBOURS, TUNED
from facelib.clean.evidence import Sets, compare
from facelib.clean.hard_views import usual_share
from facelib.clean.people import group_views
from facelib.clean.scale import Scale
from facelib.refine.labels import decode_labels, encode_labels, label_matrix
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
    if scale.tells_people_apart:
        ranked, scores = _by_evidence(Z, codes, Q, scale, top)
    else:
        # The paper's search and vote, which always names someone.
        retrieved = nearest(Z, max(NEIGHBOURS, top), Q)[1]
        ranked, votes = vote(retrieved, label_matrix(codes, len(names)), top)
        scores = np.where(ranked >= 0, votes / (retrieved >= 0).sum(axis=1, keepdims=True), np.nan)
    return decode_labels(names, ranked.ravel()).reshape(ranked.shape), scores


def _by_evidence(
    Z: np.ndarray, codes: np.ndarray, Q: np.ndarray, scale: Scale, top: int
) -> tuple[np.ndarray, np.ndarray]:
    """Search the looks' mean faces; then Bayes' rule, with even odds that a face is listed."""
    looks, name = _looks(Z, codes, scale)
    m = codes.max() + 1
    found = nearest(looks.directions[:m], min(max(NEIGHBOURS, top), m), Q, method="exact")[1]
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
    odds += np.log(looks.sizes / looks.sizes[name] / m)[found]
    probability = softmax(np.column_stack([np.zeros(len(Q)), odds]), axis=1).clip(1e-300)
    named = sparse.csr_array((probability[:, 1:].ravel(), (rows, name[found].ravel())), (len(Q), m))
    ranked, scores = vote(np.arange(len(Q))[:, None], named, top)
    nobody = probability[:, 0] > scores[:, 0]
    ranked[nobody] = np.column_stack([np.full(len(Q), -1), ranked[:, :-1]])[nobody]
    scores[nobody] = np.column_stack([probability[:, 0], scores[:, :-1]])[nobody]
    return ranked, scores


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
