"""A weakly labelled retrieval database with its test queries (Section 5.1)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from experiments.noise import simulate_crawl
from experiments.wang.corpus import Corpus
from facelib.errors import InputError
from facelib.refine.labels import label_matrix

_QUERY_SHARE, _MOST_QUERIES = 0.25, 25


@dataclass(frozen=True, eq=False)
class Database:
    """Names are positions in ``names``."""

    names: np.ndarray
    X: np.ndarray
    given: np.ndarray
    truth: np.ndarray
    """-1 for a stranger, and in a real crawl for a face that has no label."""
    depth: np.ndarray
    """How far down its name's search results a face comes, in (0, 1]."""
    photos: np.ndarray
    """Each face's photo, as an index into the set."""
    queries: np.ndarray
    answers: np.ndarray
    query_photos: np.ndarray

    @property
    def Y(self) -> sparse.csr_array:
        return label_matrix(self.given, len(self.names))

    def top(self, share: float) -> Self:
        """The first ``share`` of each name's results, with the same queries (Section 5.5)."""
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
            "fewest a name": per_name.min(),
            "median a name": round(np.median(per_name)),
            "most a name": per_name.max(),
            "queries": len(self.queries),
        }

    def noise(self) -> dict[str, float]:
        """Shares of the faces of a simulated crawl."""
        right, strangers = np.mean(self.given == self.truth), np.mean(self.truth < 0)
        return {"right": right, "swapped": 1 - right - strangers, "strangers": strangers}


def simulate(
    corpus: Corpus,
    X: np.ndarray,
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

    Photos are drawn before faces are looked for, so every pipeline gets the same crawl. A set
    with few unlisted people gets fewer strangers than were asked for; `Database.noise` tells.
    """
    if not 0 <= strangers < 1:
        raise InputError(f"strangers must be a share below 1, not {strangers}")
    people = corpus.photos.names
    asked, filed = [], []
    for album in corpus.albums(n_names, seed):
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
        raise InputError(f"{corpus.photos.title}: queries need names with three photos or more")
    folders = pd.Series(crawl.given).groupby(crawl.given)
    code = pd.Index(names).get_indexer
    return Database(
        names=names,
        X=X[crawl.rows[found]],
        given=code(crawl.given[found]),
        truth=code(crawl.truth[found]),
        depth=((folders.cumcount() + 1) / folders.transform("size")).to_numpy()[found],
        photos=crawl.rows[found],
        queries=X[query_photos],
        answers=code(people[query_photos]),
        query_photos=query_photos,
    )
