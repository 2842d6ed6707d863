"""Exact search: every query against every face."""

import faiss
import numpy as np


def exact_candidates(X: np.ndarray, queries: np.ndarray, k: int) -> np.ndarray:
    """The (q, k) indices of each query's nearest rows of X, all in float32."""
    return faiss.knn(queries, X, k)[1]
