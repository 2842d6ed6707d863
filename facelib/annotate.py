"""Search-based face annotation: the system of Wang, Hoi and He 2011, Section 3 and Figure 1."""

import os
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from facelib.annotation.answer import Answer, Ballot
from facelib.annotation.inputs import Described, need_two_names, read_database, read_queries
from facelib.annotation.known import known_answers
from facelib.annotation.refiners import refiner
from facelib.annotation.strangers import StrangerLimit
from facelib.errors import InputError
from facelib.files import PathLike
from facelib.refine.labels import decode_labels, encode_labels, label_matrix
from facelib.search.features import as_count
from facelib.search.neighbors import Index
from facelib.search.vote import best_names, vote
from facelib.workers import busy

_CHOICES = {"index": ("auto", "exact", "lsh"), "vote": ("names", "scores"), "reject": (True, False)}


class Annotator(ClassifierMixin, BaseEstimator):
    """Name new faces by a vote of their nearest faces in a weakly labelled database.

    The defaults are our best, and `Annotator.paper` has the paper's choices. Wherever photos go,
    an (n, d) array of embeddings may go instead. "No name" is "", or -1 among numbered names.

    Parameters
    ----------
    features : "sface", "gist", "gist-plain" or the path of an ONNX file
        How faces are found, aligned and described. What it learns comes from the database alone.
    refine : "ours", "ulr", None, a LabelRefiner or a function
        "ours" is `LabelRefiner()`, and searches in the metric that it learns. "ulr" is ten sweeps
        of the paper's Algorithm 2. None keeps the given names. A function of ``(X, y)`` gets names
        numbered from 0, and returns new ones, where -1 drops a face; or it returns (n, m) scores,
        of which the positive ones count.
    index : "auto", "exact" or "lsh"
        "auto" is exact unless both the faces and the queries of one call exceed 50,000.
    K : int
        How many of the nearest faces vote; all of them, if the database has fewer.
    vote : "names" or "scores"
        Each face votes for its one refined name, or with its whole row of scores.
    reject : bool
        Let only a name whose faces are near enough win, so that a face of nobody listed gets no
        name. `K`, `vote` and `reject` may change after `fit`.

    Attributes
    ----------
    faces_ : data frame
        A row per face: ``photo``, its box ``x, y, w, h``, ``given_name`` and the refined ``name``.
    skipped_ : data frame
        The ``photo`` and a ``note`` for each file that gave no face.
    classes_ : (m,) array

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> annotator = Annotator(refine=None, K=3).fit(X, ["Ann", "Ann", "Bob", "Bob", "Bob", "Bob"])
    >>> annotator.predict([[0.15], [5.05], [40.0]]).tolist()
    ['Ann', 'Bob', '']
    """

    def __init__(
        self,
        features: PathLike = "sface",
        *,
        refine: Any = "ours",
        index: str = "auto",
        K: int = 5,
        vote: str = "names",
        reject: bool = True,
    ) -> None:
        self.features = features
        self.refine = refine
        self.index = index
        self.K = K
        self.vote = vote
        self.reject = reject

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Viola-Jones, DLK, plain GIST, LSH, ULR, K = 40 and no rejection; keywords override."""
        paper = cls("gist-plain", refine="ulr", index="lsh", K=40, reject=False)
        return paper.set_params(**changes)

    def fit(self, photos: Any, names: ArrayLike | None = None) -> Self:
        """Build the database from a folder per name, a table of ``photo`` and ``name``, or both
        embeddings and their names. Every face of a photo takes its name as a weak label.
        """
        self._check_choices()
        refine = refiner(self.refine)

        # Steps 1 and 2: collect the photos, then detect, align and describe their faces.
        database, pipeline = read_database(photos, names, os.fspath(self.features))
        classes, given = encode_labels(database.names[database.item])
        need_two_names(classes)

        # Step 4: refine the weak labels. It comes first, since it says which faces vote.
        with busy("Refining the names"):
            refined = refine(database.X, given)
        labels = best_names(refined.scores)
        voters = np.flatnonzero(labels >= 0)
        if not len(voters):
            raise InputError("`refine` left no face with a name or a positive score")

        # Step 3: index the faces.
        with busy("Indexing the faces"):
            X = database.X[voters]
            self._index = Index(refined.embed(X), self.index)
            self._strangers = StrangerLimit(X, labels[voters])

        self._pipeline, self._thumbnails = pipeline, database.thumbnails
        self._embed, self._voters = refined.embed, voters
        self._ballots = {"names": label_matrix(labels, len(classes)), "scores": refined.scores}
        self.classes_, self.n_features_in_ = classes, X.shape[1]
        self.faces_ = database.faces.assign(
            given_name=decode_labels(classes, given), name=decode_labels(classes, labels)
        )
        self.skipped_ = database.faceless.reset_index(drop=True)
        return self

    def _elect(self, X: np.ndarray, top: int, reject: bool) -> Ballot:
        # Step 5: retrieve the K most similar faces.
        K = min(self.K, len(self._voters))
        distances, found = self._index.search(K, self._embed(X) if len(X) else self._index.X[:0])
        matches = self._voters[found]

        # Step 6: let them vote.
        ballots = self._ballots[self.vote]
        most_names = min(K * int(np.diff(ballots.indptr).max()), len(self.classes_))
        names, votes = vote(matches, ballots, most_names if reject else min(top, most_names))
        ballot = Ballot(matches, distances, names, votes, listed=np.full(len(X), True))
        return ballot.won_by(self._strangers.first_near(X, names), top) if reject else ballot

    def annotate(self, photos: Any, top: int = 3) -> Answer:
        """The `top` names for every face of a photo, a list of photos or a folder.

        ``answer.names`` is the result, and ``answer.retrieved`` lists the faces that voted.
        A notebook draws both.
        """
        queries = self._read(photos)
        ballot = self._elect(queries.X, as_count(top, "`top`"), self.reject)
        return Answer(queries, ballot, self.classes_, self.faces_, self._thumbnails)

    def predict(self, photos: Any) -> np.ndarray:
        """One name for each photo, that of its largest face."""
        return decode_labels(self.classes_, self._first_names(self._read(photos)))

    def ranks(self, photos: Any, names: ArrayLike | None = None) -> np.ndarray:
        """For each named photo, the place of its name in its largest face's vote, from 1.

        The place is infinite if the name has no vote, or the photo no face. Nobody is rejected.
        A file that cannot be read as a photo is left out, with a warning.
        """
        queries = self._read(photos, names)
        named, answers = known_answers(queries, self.classes_)
        items = queries.item[queries.largest]
        elected = self._elect(queries.X[queries.largest], len(self.classes_), reject=False).names
        face, place = np.nonzero(elected == answers[items, None])
        ranks = np.full(len(answers), np.inf)
        ranks[items[face]] = place + 1
        return ranks[named]

    def hit_rate(self, photos: Any, names: ArrayLike | None = None, *, top: int = 10) -> pd.Series:
        """For correctly named photos, the share whose name is among the first T, up to `top`."""
        T = pd.RangeIndex(1, as_count(top, "`top`") + 1, name="T")
        ranks = self.ranks(photos, names)
        return pd.Series([np.mean(ranks <= t) for t in T], T, name="hit rate")

    def score(self, photos: Any, names: ArrayLike | None = None) -> float:
        """The share of the named photos for which `predict` is right."""
        queries = self._read(photos, names)
        named, answers = known_answers(queries, self.classes_)
        return float(np.mean((self._first_names(queries) == answers)[named]))

    def _first_names(self, queries: Described) -> np.ndarray:
        ballot = self._elect(queries.X[queries.largest], 1, self.reject)
        first = np.full(len(queries.names), -1)
        first[queries.item[queries.largest]] = np.where(ballot.listed, ballot.names[:, 0], -1)
        return first

    def _read(self, photos: Any, names: ArrayLike | None = None) -> Described:
        check_is_fitted(self)
        self._check_choices()
        return read_queries(photos, names, self._pipeline, self.n_features_in_)

    def _check_choices(self) -> None:
        as_count(self.K, "`K`")
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                allowed = " or ".join(map(repr, choices))
                raise InputError(f"`{name}` must be {allowed}, not {value!r}")
