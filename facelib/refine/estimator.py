"""Label refinement and annotation by voting, as a scikit-learn classifier."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from facelib.errors import InputError
from facelib.refine.graph import neighbor_graph, own_neighbors
from facelib.refine.labels import decode_labels, encode_labels, label_matrix
from facelib.refine.metric import Metric
from facelib.refine.relabel import likely_strangers, relabel
from facelib.refine.solve import MAX_ITER, refine_labels
from facelib.search.features import as_count, stacked
from facelib.search.neighbors import nearest
from facelib.search.vote import best_names, tally, vote

_FLOATS = [np.float64, np.float32]
_SOLVER_OPTIONS = ("alpha", "beta", "formulation", "epsilon", "solver", "tol", "max_iter")


class LabelRefiner(ClassifierMixin, BaseEstimator):
    """Refine noisy labels, learn a metric from them, and name new faces by a vote in that metric.

    A face is renamed only where the labels themselves show that the other faces are the better
    guide. "No name" is -1 among numbers and "" among strings, or a gap in y. Identical rows of X
    count as one face. `predict` rejects nobody; `Annotator` and `clean_labels` do.

    Parameters
    ----------
    plain : bool
        The paper's method alone, ``refine_labels(knn_graph(X), Y)``, which learns no metric
        and can harm small sets.
    n_neighbors, sigma
        As in `knn_graph`; unless `plain`, the default sigma is halved.
    alpha, beta, formulation, epsilon, solver, tol, max_iter
        As in `refine_labels`; `tol` is 0.01 by default, or 1e-6 if `plain`.
    n_voters : int
        How many of the nearest faces vote in `predict`.

    Attributes
    ----------
    classes_ : (m,) array
    scores_ : (n, m) CSR array
        Each face's probabilities, if it is of a listed person; if `plain`, the paper's F.
    transduction_ : (n,) array
        Each face's refined name.
    voters_ : (n,) boolean array
        False for a face that is left without a name, or is likely a stranger.
    n_iter_ : int
        The iterations of the solver.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [5.0], [5.1], [5.2]]
    >>> model = LabelRefiner(n_neighbors=2).fit(X, ["Ann", "Ann", "Bob", "Ann", "Bob", "", "Bob"])
    >>> model.transduction_.tolist()
    ['Ann', 'Ann', 'Ann', 'Ann', 'Bob', 'Bob', 'Bob']
    """

    def __init__(
        self,
        *,
        plain: bool = False,
        n_neighbors: int = 5,
        sigma: float | None = None,
        alpha: float = 0.3,
        beta: float = 0.1,
        formulation: str = "srf",
        epsilon: float = 1.0,
        solver: str = "sparse-cda",
        tol: float | None = None,
        max_iter: int = MAX_ITER,
        n_voters: int = 5,
    ) -> None:
        self.plain = plain
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.alpha = alpha
        self.beta = beta
        self.formulation = formulation
        self.epsilon = epsilon
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.n_voters = n_voters

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The first release had only the paper's method, and the second learnt no metric.
        state = {"plain": True} | state
        if "scores_" in state and "voters_" not in state:
            state |= {"voters_": np.diff(state["scores_"].indptr) > 0, "_metric": None}
        super().__setstate__(state)

    def fit(self, X: ArrayLike, y: ArrayLike) -> "LabelRefiner":
        """Refine the labels y (n,) of the faces X (n, d)."""
        as_count(self.n_voters, "n_voters")
        if not isinstance(self.plain, bool | np.bool_):
            raise InputError(f"plain must be True or False, not {self.plain!r}")
        features = validate_data(self, stacked(X, "X"), dtype=_FLOATS)
        self.classes_, codes = _encoded(y, len(features))
        if np.asarray(y).dtype.kind == "f":
            if np.isnan(np.asarray(y)).all():
                raise InputError("y contains NaN and nothing else")
            check_classification_targets(self.classes_.tolist())

        originals, copy_of = _distinct(features)
        faces = features if len(originals) == len(features) else features[originals]
        merge = label_matrix(copy_of, len(originals)).T
        Y = (merge @ label_matrix(codes, len(self.classes_))).sign()
        options = {name: getattr(self, name) for name in _SOLVER_OPTIONS}
        if self.tol is None:
            del options["tol"]
        neighbors = own_neighbors(faces, self.n_neighbors)
        self._metric: Metric | None = None
        if self.plain:
            solved = refine_labels(neighbor_graph(*neighbors, self.sigma), Y, **options)
            scores, self.n_iter_, listed = solved.scores, solved.n_iter, np.ones(len(faces))
        else:
            learnt = relabel(faces, neighbors, Y, sigma=self.sigma, **options)
            scores, self.n_iter_, listed = learnt.scores, learnt.n_iter, learnt.listed
            self._metric = learnt.metric

        names = best_names(scores)
        strangers = likely_strangers(names, listed)
        self._faces = self._embedded(faces[~strangers])
        self._ballots: sparse.csr_array = scores[~strangers]
        self.scores_ = scores[copy_of]
        self.transduction_ = decode_labels(self.classes_, names[copy_of])
        self.voters_ = ((names >= 0) & ~strangers)[copy_of]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The name with the most votes for each of the faces X (q, d)."""
        names, _ = vote(self._voters(X), self._ballots)
        return decode_labels(self.classes_, names[:, 0])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Each name's share of the votes, (q, m); equal shares where nobody votes."""
        votes = tally(self._voters(X), self._ballots).toarray()
        votes[~votes.any(axis=1)] = 1
        return votes / votes.sum(axis=1, keepdims=True)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of the faces with a name in y that `predict` names rightly."""
        predicted = self.predict(X)
        names, codes = _encoded(y, len(predicted))
        named = codes >= 0
        if not named.any():
            raise InputError("y holds no name to score against")
        weights = None if sample_weight is None else np.asarray(sample_weight)[named]
        right = predicted[named].astype(object) == names[codes[named]].astype(object)
        return float(np.average(right, weights=weights))

    def embed(self, X: ArrayLike) -> np.ndarray:
        """The faces X (q, d) in the space in which `predict` searches by Euclidean distance."""
        check_is_fitted(self)
        return self._embedded(validate_data(self, stacked(X, "X"), dtype=_FLOATS, reset=False))

    def _embedded(self, X: np.ndarray) -> np.ndarray:
        return X if self._metric is None else self._metric(X)

    def _voters(self, X: ArrayLike) -> np.ndarray:
        queries = self.embed(X)
        return nearest(self._faces, self.n_voters, queries)[1]


def _encoded(y: ArrayLike, n_faces: int) -> tuple[np.ndarray, np.ndarray]:
    if np.asarray(y, dtype=object).ndim != 1:
        y = column_or_1d(y, warn=True)
    names, codes = encode_labels(y)
    if len(codes) != n_faces:
        raise InputError(f"y has {len(codes)} labels, but X has {n_faces} faces")
    return names, codes


def _distinct(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each set of identical rows, and every row's position among those."""
    positions: dict[bytes, int] = {}
    copy_of = np.array([positions.setdefault(row.tobytes(), len(positions)) for row in X])
    return np.unique(copy_of, return_index=True)[1], copy_of
