"""A weakly labelled retrieval database with its test queries (Section 5.1)."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from experiments.noise import simulate_crawl
from experiments.wang.corpus import Corpus, albums
from facelib.errors import InputError
from facelib.refine.labels import label_matrix
from facelib.search.features import as_features
from facelib.search.neighbors import nearest

_QUERY_SHARE, _MOST_QUERIES = 0.25, 25
_LISTED = 256


@dataclass(frozen=True, eq=False)
class Database:
    """Names are positions in ``names``."""

    names: np.ndarray
    X: np.ndarray
    given: np.ndarray
    truth: np.ndarray
    """-1 for a stranger, and for every face if the truth is unknown."""
    depth: np.ndarray
    """How far down its name's folder a face comes, in (0, 1]."""
    photos: np.ndarray
    """Each face's photo, as an index into the set."""
    queries: np.ndarray
    answers: np.ndarray
    query_photos: np.ndarray

    @classmethod
    def of(
        cls,
        X: ArrayLike,
        given: ArrayLike,
        queries: ArrayLike,
        answers: ArrayLike,
        truth: ArrayLike | None = None,
    ) -> Self:
        """Your own embeddings with their noisy names, and queries with their right ones.

        Names are text or numbers. `truth` adds the Oracle; there, a name not given is a stranger.
        """
        X, queries = as_features(X, "X"), as_features(queries, "queries")
        # As objects, or NumPy would turn a gap among text into the name "nan".
        given, answers = np.asarray(given, object), np.asarray(answers, object)
        for what, labels, rows in ("given", given, X), ("answers", answers, queries):
            if labels.shape != (len(rows),) or pd.isna(labels).any() or (labels == "").any():
                raise InputError(f"{what} must hold a name for each of its {len(rows)} faces")
        if truth is not None and np.shape(truth) != given.shape:
            raise InputError(f"truth must hold an entry for each of the {len(X)} faces")
        names = np.unique(given)
        code = pd.Index(names).get_indexer
        if len(unlisted := answers[code(answers) < 0]):
            raise InputError(f"answers holds {unlisted.tolist()[0]!r}, which no face is given")
        if truth is not None and (code(np.asarray(truth, object)) < 0).all():
            raise InputError("truth holds none of the given names")
        if len(queries) < 2:
            raise InputError("queries needs at least two rows, to tune on one and test on another")
        return cls(
            names=names,
            X=X,
            given=code(given),
            truth=np.full(len(X), -1) if truth is None else code(np.asarray(truth, object)),
            depth=_depth(given),
            photos=np.arange(len(X)),
            queries=queries,
            answers=code(answers),
            query_photos=len(X) + np.arange(len(queries)),
        )

    @cached_property
    def _nearest(self) -> np.ndarray:
        return nearest(self.X, min(_LISTED, len(self.X)), self.queries, method="exact")[1]

    def retrieve(self, K: int, among: np.ndarray | None = None) -> np.ndarray:
        """Each query's K nearest faces by exact search, or the K nearest under the mask `among`."""
        kept = np.ones(len(self.X), bool) if among is None else among
        if K < 1:
            raise InputError(f"K must be at least 1, not {K}")
        K = min(K, kept.sum())
        # A grid drops faces in dozens of ways, and one longer list serves nearly all of them.
        usable = kept[self._nearest]
        served = usable.sum(axis=1) >= K
        first = usable[served] & (usable[served].cumsum(axis=1) <= K)
        retrieved = np.empty((len(self.queries), K), int)
        retrieved[served] = self._nearest[served][first].reshape(served.sum(), K)
        if not served.all():
            found = nearest(self.X[kept], K, self.queries[~served], method="exact")[1]
            retrieved[~served] = np.flatnonzero(kept)[found]
        return retrieved

    def asking(self, rows: np.ndarray) -> Self:
        """The same database with only these queries."""
        columns = ("queries", "answers", "query_photos")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def labels_right(self, labels: np.ndarray) -> float:
        """The share of listed people's faces that bear their true name."""
        return float((labels == self.truth)[self.truth >= 0].mean())

    @property
    def Y(self) -> sparse.csr_array:
        return label_matrix(self.given, len(self.names))

    def top(self, share: float) -> Self:
        """The first ``share`` of each name's faces, with the same queries (Section 5.5)."""
        kept = self.depth <= share + 1e-9
        if share > 1 or kept.sum() < 2:
            raise InputError(f"a share must be at most 1 and leave two faces, unlike {share}")
        columns = ("X", "given", "truth", "depth", "photos")
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})

    def sizes(self) -> dict[str, int]:
        per_name = np.bincount(self.given, minlength=len(self.names))
        return {
            "names": len(self.names),
            "faces": len(self.X),
            "fewest per name": per_name.min(),
            "median per name": round(np.median(per_name)),
            "most per name": per_name.max(),
            "queries": len(self.queries),
        }

    def noise(self) -> dict[str, float]:
        """Shares of the faces of a simulated crawl."""
        right, strangers = np.mean(self.given == self.truth), np.mean(self.truth < 0)
        return {"right": right, "swapped": 1 - right - strangers, "strangers": strangers}


def simulate(
    corpus: Corpus | ArrayLike,
    X: ArrayLike,
    *,
    n_names: int,
    swapped: float,
    strangers: float = 0.0,
    companions: float = 0.5,
    per_name: int | None = 100,
    queries: bool = True,
    seed: int = 0,
) -> Database:
    """Hold out queries, and file up to ``per_name`` other photos a person under noisy names.

    `corpus` may be just the true name of each row of X. A row of NaN is a photo whose face was not
    found, so every pipeline gets the same crawl. A set with few unlisted people gets fewer
    strangers than were asked for; `Database.noise` tells.
    """
    if not 0 <= strangers < 1:
        raise InputError(f"strangers must be a share below 1, not {strangers}")
    people = corpus.photos.names if isinstance(corpus, Corpus) else np.asarray(corpus).astype(str)
    X = np.asarray(X)
    if X.ndim != 2 or people.shape != (len(X),):
        raise InputError(f"X must have a row for each of {people.size} names, not shape {X.shape}")
    asked, filed = [], []
    for album in albums(people, n_names, seed):
        count = min(round(_QUERY_SHARE * len(album)), _MOST_QUERIES) if queries else 0
        asked += album[:count].tolist()
        filed += album[count:][:per_name].tolist()
    names = np.unique(people[filed])
    unlisted = len(np.unique(people)) - len(names)
    crawl = simulate_crawl(
        people,
        np.array(filed),
        swapped=swapped,
        strangers=min(strangers, unlisted / (unlisted + len(filed))),
        companions=companions,
        seed=seed,
    )
    has_face = ~np.isnan(X[:, 0])
    found, query_photos = has_face[crawl.rows], np.array(asked, int)[has_face[asked]]
    if queries and len(query_photos) < 2:
        raise InputError("queries need names with three photos or more")
    code = pd.Index(names).get_indexer
    return Database(
        names=names,
        X=X[crawl.rows[found]],
        given=code(crawl.given[found]),
        truth=code(crawl.truth[found]),
        depth=_depth(crawl.given)[found],
        photos=crawl.rows[found],
        queries=X[query_photos],
        answers=code(people[query_photos]),
        query_photos=query_photos,
    )


def _depth(given: np.ndarray) -> np.ndarray:
    folders = pd.Series(given).groupby(given)
    return ((folders.cumcount() + 1) / folders.transform("size")).to_numpy()
