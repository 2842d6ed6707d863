"""Label refinement and annotation by voting, as a scikit-learn classifier."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from facelib.errors import InputError
from facelib.refine.graph import knn_graph
from facelib.refine.labels import decode_labels, encode_labels, label_matrix
from facelib.refine.solve import MAX_ITER, refine_labels
from facelib.search.features import as_count
from facelib.search.neighbors import nearest
from facelib.search.vote import best_names, tally, vote

_FLOATS = [np.float64, np.float32]


class LabelRefiner(ClassifierMixin, BaseEstimator):
    """Refine noisy labels on a neighbour graph, and name new faces by their neighbours' votes.

    "No name" is -1 among numbers and "" among strings, going in and coming out. It comes out only
    for a face that no label reaches: to reject strangers, use `clean_labels`. Identical rows of X
    count as one face that holds each of their names once, so copies outvote nobody.

    Parameters
    ----------
    n_neighbors, sigma
        As in `knn_graph`.
    alpha, beta, formulation, epsilon, solver, tol, max_iter
        As in `refine_labels`.
    n_voters : int
        The paper's K: how many of the nearest faces vote in `predict`.

    Attributes
    ----------
    classes_ : (m,) array
    scores_ : (n, m) CSR array
        The refined label matrix F.
    transduction_ : (n,) array
        Each face's refined name.
    n_iter_ : int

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
        n_neighbors: int = 5,
        sigma: float | None = None,
        alpha: float = 0.3,
        beta: float = 0.1,
        formulation: str = "srf",
        epsilon: float = 1.0,
        solver: str = "sparse-cda",
        tol: float = 1e-6,
        max_iter: int = MAX_ITER,
        n_voters: int = 5,
    ) -> None:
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

    def fit(self, X: ArrayLike, y: ArrayLike) -> "LabelRefiner":
        """Refine the labels y (n,) of the faces X (n, d)."""
        as_count(self.n_voters, "n_voters")
        features = validate_data(self, X, dtype=_FLOATS)
        self.classes_, codes = encode_labels(column_or_1d(y, warn=True))
        if len(codes) != len(features):
            raise InputError(f"y has {len(codes)} labels, but X has {len(features)} faces")
        if self.classes_.dtype.kind == "f":
            check_classification_targets(self.classes_)

        originals, copy_of = _distinct(features)
        self._faces = features[originals]
        merge = label_matrix(copy_of, len(originals)).T
        result = refine_labels(
            knn_graph(self._faces, self.n_neighbors, sigma=self.sigma),
            (merge @ label_matrix(codes, len(self.classes_))).sign(),
            alpha=self.alpha,
            beta=self.beta,
            formulation=self.formulation,
            epsilon=self.epsilon,
            solver=self.solver,
            tol=self.tol,
            max_iter=self.max_iter,
        )
        self._ballots: sparse.csr_array = result.scores
        self.scores_ = result.scores[copy_of]
        self.transduction_ = decode_labels(self.classes_, best_names(self.scores_))
        self.n_iter_ = result.n_iter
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

    def _voters(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        queries = validate_data(self, X, dtype=_FLOATS, reset=False)
        return nearest(self._faces, self.n_voters, queries)[1]


def _distinct(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each set of identical rows, and every row's position among those."""
    positions: dict[bytes, int] = {}
    copy_of = np.array([positions.setdefault(row.tobytes(), len(positions)) for row in X])
    return np.unique(copy_of, return_index=True)[1], copy_of
