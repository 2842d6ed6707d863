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
from facelib.refine.relabel import relabel
from facelib.refine.solve import MAX_ITER, refine_labels
from facelib.search.features import as_count, stacked
from facelib.search.neighbors import nearest
from facelib.search.vote import best_names, tally, vote

_FLOATS = [np.float64, np.float32]
_SOLVER_OPTIONS = ("alpha", "beta", "formulation", "epsilon", "solver", "tol", "max_iter")


class LabelRefiner(ClassifierMixin, BaseEstimator):
    """Refine noisy labels on a neighbour graph, and name new faces by their neighbours' votes.

    A face is renamed only where the labels themselves show that its neighbours are the better
    guide. "No name" is -1 among numbers and "" among strings, or a gap in y. Identical rows of X
    count as one face. To reject strangers, use `clean_labels`.

    Parameters
    ----------
    plain : bool
        The paper's method alone, ``refine_labels(knn_graph(X), Y)``, which can harm small sets.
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
        Each face's probabilities; if `plain`, the paper's F.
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
        # A model pickled by facelib 1.0 has no `plain`, and used the paper's method.
        state = {"plain": True} | state
        if "scores_" in state:
            state.setdefault("voters_", np.diff(state["scores_"].indptr) > 0)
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
        self._faces = features[originals]
        merge = label_matrix(copy_of, len(originals)).T
        Y = (merge @ label_matrix(codes, len(self.classes_))).sign()
        options = {name: getattr(self, name) for name in _SOLVER_OPTIONS}
        if self.tol is None:
            del options["tol"]
        neighbors = own_neighbors(self._faces, self.n_neighbors)
        result = (
            refine_labels(neighbor_graph(*neighbors, self.sigma), Y, **options)
            if self.plain
            else relabel(*neighbors, Y, sigma=self.sigma, **options)
        )
        self._ballots: sparse.csr_array = result.scores
        self.scores_ = result.scores[copy_of]
        self.transduction_ = decode_labels(self.classes_, best_names(self.scores_))
        self.voters_ = np.diff(self.scores_.indptr) > 0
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
        return validate_data(self, stacked(X, "X"), dtype=_FLOATS, reset=False)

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
