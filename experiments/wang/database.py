"""A weakly labelled retrieval database with its test queries (Section 5.1)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from experiments.noise import simulate_crawl
from experiments.wang.corpus import Corpus, albums
from facelib.errors import InputError
from facelib.refine.graph import knn_graph
from facelib.refine.labels import encode_labels, label_matrix
from facelib.search.features import as_features

_QUERY_SHARE, _MOST_QUERIES = 0.25, 25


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
        if queries.shape[1] != X.shape[1]:
            raise InputError(f"queries has {queries.shape[1]} columns, but X has {X.shape[1]}")
        given, answers = _names(given, "given", len(X)), _names(answers, "answers", len(queries))
        for what, labels in ("given", given), ("answers", answers):
            if (gaps := pd.isna(labels)).any():
                raise InputError(
                    f"{what} must hold a name for each face, but row {gaps.argmax()} has none; "
                    "leave out the faces without one"
                )
        names = np.unique(given)
        if len(names) < 2:
            raise InputError("given must hold at least two names")
        code = pd.Index(names).get_indexer
        if len(unlisted := answers[code(answers) < 0]):
            raise InputError(
                f"answers holds {unlisted[0]!r}, which no face is given; ask only for given "
                f"names, such as {names[0]!r}"
            )
        true = np.full(len(X), -1) if truth is None else code(_names(truth, "truth", len(X)))
        if truth is not None and (true < 0).all():
            raise InputError("truth holds none of the given names")
        if len(queries) < 2:
            raise InputError("queries needs at least two rows, to tune on one and test on another")
        return cls(
            names=names,
            X=X,
            given=code(given),
            truth=true,
            depth=_depth(given),
            photos=np.arange(len(X)),
            queries=queries,
            answers=code(answers),
            query_photos=len(X) + np.arange(len(queries)),
        )

    def numbered(self) -> Self:
        """Put last any name that no face is given, so that `given` counts from 0 without gaps."""
        filed = np.isin(np.arange(len(self.names)), self.given)
        order = np.argsort(~filed, kind="stable")
        code = np.argsort(order)
        truth = np.append(np.where(filed, code, -1), -1)[self.truth]
        given, answers = code[self.given], code[self.answers]
        return replace(self, names=self.names[order], given=given, truth=truth, answers=answers)

    def take(self, rows: np.ndarray) -> Self:
        """These faces, with the same queries."""
        columns = ("X", "given", "truth", "depth", "photos")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns}).numbered()

    def asking(self, rows: np.ndarray) -> Self:
        """The same database with only these queries."""
        columns = ("queries", "answers", "query_photos")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def labels_right(self, labels: np.ndarray) -> float:
        """The share of listed people's faces that bear their true name."""
        return float((labels == self.truth)[self.truth >= 0].mean())

    def purity(self) -> float:
        """Of the graph's edges from a listed person's face, the share that lead to that person."""
        if (self.truth < 0).all():
            return np.nan
        start, end = (self.truth[side] for side in knn_graph(self.X).nonzero())
        return float((start == end)[start >= 0].mean())

    @property
    def papers_K(self) -> int:
        """K in the paper's proportion: 40 voters where a name has 100 faces."""
        return max(round(0.4 * len(self.X) / len(self.names)), 1)

    @property
    def Y(self) -> sparse.csr_array:
        return label_matrix(self.given, self.given.max() + 1)

    def top(self, share: float) -> Self:
        """The first ``share`` of each name's faces, with the same queries (Section 5.5)."""
        kept = self.depth <= share + 1e-9
        if share > 1 or kept.sum() < 2:
            raise InputError(f"a share must be at most 1 and leave two faces, unlike {share}")
        return self.take(kept)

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
    ).numbered()


def _names(labels: ArrayLike, argument: str, faces: int) -> np.ndarray:
    """A row or column of names as objects, with None for a gap."""
    names = np.asarray(labels, object)
    if names.shape not in ((faces,), (faces, 1), (1, faces)):
        raise InputError(
            f"{argument} must hold a name for each of {faces} faces, not the shape {names.shape}"
        )
    distinct, codes = encode_labels(names.ravel())
    return np.array([*distinct.tolist(), None], object)[codes]


def _depth(given: np.ndarray) -> np.ndarray:
    folders = pd.Series(given).groupby(given)
    return ((folders.cumcount() + 1) / folders.transform("size")).to_numpy()
