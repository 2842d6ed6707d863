"""Well-known tools for noisy labels, as methods to be tuned (see `experiments.wang.methods`).

Each maps the features X (n, d) and the numbered names y (n,) to a dict by setting. A setting is
either each face's new name, or a fitted classifier that names the queries itself, since that is
how its users would run it.
"""

import warnings
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, Normalizer
from sklearn.semi_supervised import LabelSpreading

from facelib.errors import require
from facelib.refine.graph import default_sigma, neighbor_graph
from facelib.search.neighbors import nearest

_DIMENSIONS = 300  # Longer vectors are slow to fit, and shrinkage drowns their other components.
_LENGTH = 5


def label_spreading(X: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    """scikit-learn's LabelSpreading on a neighbour graph. It is often best when stopped early."""
    distances, indices = nearest(X, min(15, len(X) - 1))
    settings = {}
    for k, width in product((5, 15), (1.0, 0.5)):
        sigma = width * default_sigma(distances[:, :k])
        W = sparse.csr_matrix(neighbor_graph(distances[:, :k], indices[:, :k], sigma))
        for alpha, steps in ((0.6, 4), (0.9, 2), (0.9, 4), (0.9, 20)):
            model = LabelSpreading(kernel=lambda *_, W=W: W, alpha=alpha, max_iter=steps)
            with warnings.catch_warnings(action="ignore"):
                labels = model.fit(X[:, :1], y).transduction_
            settings[f"{k} neighbours, width {width}, alpha {alpha}, {steps} steps"] = labels
    return settings


def shrunk_lda(X: np.ndarray, y: np.ndarray) -> dict[str, Pipeline]:
    """Linear discriminant analysis on the given names: it classifies, or searches in its space."""
    pca, Z, y = _reduced(X, y)
    settings = {}
    for shrinkage in (0.9, 0.6, 0.3, 0.05):
        lda = _fitted(LinearDiscriminantAnalysis(solver="eigen", shrinkage=shrinkage), Z, y)
        settings[f"shrinkage {shrinkage}, classifies"] = make_pipeline(pca, lda)
        for k in (5, 20):
            voters = KNeighborsClassifier(min(k, len(y)), weights="distance")
            search = make_pipeline(FrozenEstimator(lda), Normalizer(), voters).fit(Z, y)
            settings[f"shrinkage {shrinkage}, {k} voters"] = make_pipeline(pca, search)
    return settings


def logistic_regression(X: np.ndarray, y: np.ndarray) -> dict[str, Pipeline]:
    """Logistic regression on the given names, with C in units of the features' variance."""
    pca, Z, y = _reduced(X, y)
    # The same optimum, in a fifth of the time: short rows are badly scaled against the intercept.
    scale = FunctionTransformer(partial(np.multiply, _LENGTH / np.sqrt(Z.var(axis=0).sum())))
    Z = scale.fit_transform(Z).astype(np.float32)
    return {
        f"C {C}": make_pipeline(pca, scale, _fitted(LogisticRegression(C=C / _LENGTH**2), Z, y))
        for C in (0.3, 1, 3, 10, 30)
    }


def cleanlab(X: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray | Pipeline]:
    """Confident learning (Northcutt et al., 2021), from the held-out odds of two classifiers.

    The faces that it flags are dropped or renamed; or LDA is fitted on the rest, as in cleanlab's
    own `CleanLearning`.
    """
    find_label_issues = require("cleanlab.filter", "notebooks").find_label_issues
    named = np.flatnonzero(y >= 0)
    pca, Z, given = _reduced(X, y)
    names, codes = np.unique(given, return_inverse=True)
    classifiers = {
        "neighbours": KNeighborsClassifier(min(10, len(Z) // 2), weights="distance"),
        "LDA": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.6),
    }
    settings = {}
    for source, classifier in classifiers.items():
        with warnings.catch_warnings(action="ignore"):
            folds = KFold(5, shuffle=True, random_state=0)
            odds = cross_val_predict(classifier, Z, codes, cv=folds, method="predict_proba")
            wrong = find_label_issues(codes, odds, n_jobs=1)
        dropped, renamed = y.copy(), y.copy()
        dropped[named[wrong]] = -1
        renamed[named[wrong]] = names[odds[wrong].argmax(axis=1)]
        settings[f"odds by {source}, dropped"] = dropped
        settings[f"odds by {source}, renamed"] = renamed
        for shrinkage in (0.9, 0.3):
            lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage)
            refitted = make_pipeline(pca, _fitted(lda, Z[~wrong], given[~wrong]))
            settings[f"odds by {source}, LDA on the rest, shrinkage {shrinkage}"] = refitted
    return settings


def _reduced(X: np.ndarray, y: np.ndarray) -> tuple[PCA, np.ndarray, np.ndarray]:
    """The projection on the principal components, and the named faces in it, with their names."""
    pca = PCA(min(_DIMENSIONS, *X.shape), random_state=0).fit(X)
    return pca, pca.transform(X[y >= 0]).astype(float), y[y >= 0]


def _fitted(classifier: Any, X: np.ndarray, y: np.ndarray) -> Any:
    """Fit without the warnings about names that have a single face."""
    with warnings.catch_warnings(action="ignore"):
        return classifier.fit(X, y)
