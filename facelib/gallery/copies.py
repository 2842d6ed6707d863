"""Faces that are copies of one picture: features propose, and the pixels confirm."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from facelib.faces.pixels import FREQUENCIES, LIMITS, Pictures, are_copies, compare, signature
from facelib.search.features import unit_rows
from facelib.search.neighbors import nearest

_REVISION = 1  # Of `pixels.compare`, so that a change to it outdates stored verdicts.
_EXACT_SEARCH = 8000
# Past that many faces, longer features are searched in a random projection, where copies stay near.
_LONG, _PROJECTED = 256, 96
# The cosine of two signatures above which the pixels are worth comparing: for a face's nearest
# neighbours by features in turn, and for any other face.
_WORTH_A_LOOK = np.array([0.4, 0.55, 0.7, 0.7, 0.7, 0.7])
_WORTH_A_LOOK_ANYWAY = 0.8
_LESS_WITHOUT_POINTS = 0.25  # A box alone aligns a face less well.
_NEIGHBOURS = len(_WORTH_A_LOOK)
_MOST_FAILURES = 2
# Without pixels, a copy is this near, against the usual distance to a face's last neighbour.
_NEAR = 0.4
_HALVINGS = 12


def find_copies(
    faces: pd.DataFrame,
    X: np.ndarray,
    points: np.ndarray,
    thumbnails: Sequence[bytes],
    *,
    verdicts: dict[int, bool] | None = None,
    boundary: int | None = None,
) -> np.ndarray:
    """(n,) a number that the copies of one picture share; -1 for a face without any.

    A face whose thumbnail is b"" is judged by its features alone, with a warning.
    ``verdicts`` holds an earlier run's comparisons, which save time and change no answer; it is
    left holding this run's. With ``boundary``, the rows before it and the rest are two galleries,
    whose own copies are known from `duplicate_group`; new ones are only sought between them.
    """
    if blind := sum(not thumbnail for thumbnail in thumbnails):
        warnings.warn(
            f"{blind:,} of {len(faces):,} faces have no photo at hand, so their copies are judged "
            "by nearly equal embeddings, which misses many small, grey or mirrored ones",
            stacklevel=2,
        )
    search = _Search(faces, X, points, thumbnails, verdicts or {})
    rows = np.arange(len(faces))
    sides = None if boundary is None else rows >= boundary
    if sides is not None:
        first: dict[tuple[bool, int], int] = {}
        for row, group in enumerate(zip(sides, faces["duplicate_group"], strict=True)):
            if group[1] >= 0:
                search.groups.merge(first.setdefault(group, row), row)
    queries = heads = search.heads(rows)
    while len(queries):
        sizes = search.sizes(rows)
        search.join(queries, heads, sides)
        # Many copies fill each other's lists of neighbours, so such a group looks again.
        heads = search.heads(rows)
        now = search.sizes(heads)
        queries = heads[(now > sizes[heads]) & (now > _NEIGHBOURS // 2)]
    if verdicts is not None:
        verdicts.clear()
        verdicts.update(search.verdicts)
    copied = search.sizes(rows) > 1
    groups = np.full(len(faces), -1)
    groups[copied] = pd.factorize(np.array([search.groups[row] for row in rows[copied]]))[0]
    return groups


class _Search:
    """The groups found so far. A face's pixels are compared with those of few others."""

    def __init__(
        self,
        faces: pd.DataFrame,
        X: np.ndarray,
        points: np.ndarray,
        thumbnails: Sequence[bytes],
        earlier: dict[int, bool],
    ) -> None:
        self.pictures = Pictures(faces, points, thumbnails)
        self.seen = np.array([bool(thumbnail) for thumbnail in thumbnails], bool)
        self.boxed = np.isnan(points).any(axis=(1, 2))
        self.side = faces[["w", "h"]].max(axis=1).to_numpy()
        self.features = unit_rows(
            np.asarray(X, np.float32) - np.median(X, axis=0).astype(np.float32)
        )
        self.groups = DisjointSet(range(len(faces)))
        self.earlier = earlier
        self.verdicts: dict[int, bool] = {}
        self.failed: set[tuple[int, int]] = set()
        self.reach: float | None = None

        signatures = np.zeros((len(faces), FREQUENCIES, FREQUENCIES), np.float32)
        first: dict[object, int] = {}
        places = faces[["sha256", "x", "y", "w", "h"]].itertuples(index=False, name=None)
        for row, (thumbnail, place) in enumerate(zip(thumbnails, places, strict=True)):
            if thumbnail:
                signatures[row] = signature(self.pictures[row])
            if place[0]:  # The same face of the same file.
                self.groups.merge(first.setdefault(place, row), row)
        self.even = signatures[:, :, ::2].reshape(len(faces), -1)
        self.odd = signatures[:, :, 1::2].reshape(len(faces), -1)
        # A second opinion that no mirror changes, for models whose features one does.
        either_way = np.hstack([self.even, abs(self.odd)])
        self.looks = unit_rows(either_way - either_way.sum(axis=0) / max(self.seen.sum(), 1))

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        return np.array([self.groups.subset_size(row) for row in rows.tolist()], int)

    def heads(self, rows: np.ndarray) -> np.ndarray:
        """Of these rows, the largest face of each group."""
        rows = rows[np.lexsort((-self.side[rows], ~self.seen[rows]))]
        roots = [self.groups[row] for row in rows.tolist()]
        return np.sort(rows[np.unique(roots, return_index=True)[1]])

    def join(self, queries: np.ndarray, among: np.ndarray, sides: np.ndarray | None) -> None:
        """Join each query to its copies ``among`` those rows; by pixels only across ``sides``."""
        near, distances = _neighbours(self.features, queries, among)
        self._join_unseen(near, distances)
        alike, _ = _neighbours(self.looks, queries[self.seen[queries]], among[self.seen[among]])
        pairs = np.vstack([near.reshape(-1, 2), alike.reshape(-1, 2)])
        rank = np.full(len(pairs), -1)
        rank[: distances.size] = np.indices(distances.shape)[1].ravel()
        needed = np.where(rank < 0, _WORTH_A_LOOK_ANYWAY, _WORTH_A_LOOK[rank])
        needed -= _LESS_WITHOUT_POINTS * self.boxed[pairs].any(axis=1)
        if sides is not None:
            needed[sides[pairs[:, 0]] == sides[pairs[:, 1]]] = np.inf

        even, odd = _dots(self.even, pairs), _dots(self.odd, pairs)
        cosine = even + abs(odd)
        order = np.argsort(-cosine, kind="stable")
        failures: Counter[int] = Counter()
        for pair in order[cosine[order] > needed[order]]:
            i, j = sorted(pairs[pair].tolist())
            spent = rank[pair] != 0 and failures[pairs[pair, 0]] >= _MOST_FAILURES
            if spent or (i, j) in self.failed or self.groups.connected(i, j):
                continue
            if self._confirm(i, j, mirrored=bool(odd[pair] < 0)):
                self.groups.merge(i, j)
            else:
                self.failed.add((i, j))
                failures.update((i, j))

    def _confirm(self, i: int, j: int, *, mirrored: bool) -> bool:
        key = self.pictures.digest([i, j], f"{_REVISION} {LIMITS} {mirrored}")
        if (verdict := self.earlier.get(key)) is None:
            other = self.pictures[j].mirrored() if mirrored else self.pictures[j]
            verdict = are_copies(compare(self.pictures[i], other))
        self.verdicts[key] = verdict
        return verdict

    def _join_unseen(self, pairs: np.ndarray, distances: np.ndarray) -> None:
        if self.seen.all() or not distances.size:
            return
        if self.reach is None:
            # In few dimensions faces lie close by chance. From the last neighbour's distance to
            # the middle one's, half of them drop out; the reach is many such halvings in.
            middle, last = np.median(distances[:, [(distances.shape[1] - 1) // 2, -1]], axis=0)
            self.reach = last * min(_NEAR, (middle / max(last, 1e-30)) ** _HALVINGS)
        close = pairs[(distances <= self.reach) & ~self.seen[pairs].all(axis=2)]
        for i, j in close.tolist():
            self.groups.merge(i, j)


def _neighbours(
    vectors: np.ndarray, queries: np.ndarray, among: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(q, k, 2) rows of each query, itself ``among`` them, and its neighbours; their distances."""
    k = min(_NEIGHBOURS, len(among) - 1)
    if k < 1 or not len(queries):
        return np.empty((0, 1, 2), int), np.empty((0, 1))
    method = "exact" if min(len(queries), len(among)) <= _EXACT_SEARCH else "approximate"
    searched = vectors
    if method == "approximate" and vectors.shape[1] > _LONG:
        shape = vectors.shape[1], _PROJECTED
        searched = unit_rows(vectors @ np.random.default_rng(0).standard_normal(shape, np.float32))
    if np.array_equal(queries, among):
        distances, found = nearest(searched[among], k, method=method)
    else:
        distances, found = nearest(searched[among], k + 1, searched[queries], method=method)
        distances, found = distances[:, 1:], found[:, 1:]
    pairs = np.stack(np.broadcast_arrays(queries[:, None], among[found]), axis=2)
    if searched is vectors:
        return pairs, distances
    distances = np.sqrt((2 - 2 * _dots(vectors, pairs.reshape(-1, 2))).clip(0)).reshape(-1, k)
    order = np.argsort(distances, axis=1)
    return np.take_along_axis(pairs, order[..., None], 1), np.take_along_axis(distances, order, 1)


def _dots(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    parts = np.array_split(pairs, 1 + len(pairs) // 4096)
    return np.concatenate([np.vecdot(vectors[part[:, 0]], vectors[part[:, 1]]) for part in parts])
