"""Name new faces from cleaned ones, or answer "nobody listed"."""

import numpy as np
from scipy.special import softmax

from facelib.clean.evidence import evidence_for
from facelib.clean.people import totals
from facelib.clean.scale import Scale
from facelib.refine.labels import decode_labels, encode_labels, label_matrix
from facelib.search.neighbors import nearest
from facelib.search.vote import vote

_RETRIEVED = 10
_LISTED_SHARE = 0.5  # Of new faces, before looking at them.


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
        retrieved = nearest(Z, max(_RETRIEVED, top), Q)[1]
        ranked, votes = vote(retrieved, label_matrix(codes, len(names)), top)
        scores = np.where(ranked >= 0, votes / (retrieved >= 0).sum(axis=1, keepdims=True), np.nan)
    return decode_labels(names, ranked.ravel()).reshape(ranked.shape), scores


def _by_evidence(
    Z: np.ndarray, codes: np.ndarray, Q: np.ndarray, scale: Scale, top: int
) -> tuple[np.ndarray, np.ndarray]:
    """Search the names' mean faces, in which all their faces have voted; then Bayes' rule."""
    sums, sizes = totals(Z, codes, codes.max() + 1)
    centres = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
    found = nearest(centres, min(max(_RETRIEVED, top), len(sizes)), Q, method="exact")[1]
    outside = np.full(len(Q), -1)
    odds = evidence_for(Q, np.arange(len(Q)), outside, found, sums, sizes, scale.curves)
    odds += np.log(_LISTED_SHARE / (1 - _LISTED_SHARE) / len(sizes))
    probability = softmax(np.column_stack([np.zeros(len(Q)), odds]), axis=1)
    rank = probability.copy()
    rank[probability.argmax(axis=1) > 0, 0] = -1
    order = np.argsort(-rank, axis=1, kind="stable")[:, :top]
    ranked = np.take_along_axis(np.column_stack([outside, found]), order, axis=1)
    return ranked, np.take_along_axis(probability, order, axis=1)
