"""Row by row arithmetic on CSR arrays that hold no negative entry."""

import numpy as np
from scipy import sparse


def rows_of(M: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(M.shape[0], dtype=M.indices.dtype), np.diff(M.indptr))


def row_maxima(M: sparse.csr_array) -> np.ndarray:
    """The largest entry of each row; 0 for an empty one."""
    maxima, filled = np.zeros(M.shape[0]), np.diff(M.indptr) > 0
    maxima[filled] = np.maximum.reduceat(M.data, M.indptr[:-1][filled])
    return maxima


def row_shares(M: sparse.csr_array) -> sparse.csr_array:
    """Each row divided by its sum. An empty row stays so."""
    shares = M.data * inverse(M.sum(axis=1))[rows_of(M)]
    return sparse.csr_array((shares, M.indices.copy(), M.indptr.copy()), shape=M.shape)


def drop_below(M: sparse.csr_array, least: float | np.ndarray) -> None:
    """Remove the entries under a limit, in place."""
    M.data *= M.data >= least
    M.eliminate_zeros()


def inverse(sums: np.ndarray) -> np.ndarray:
    """1 over each sum, and finite where the sum is 0."""
    return 1 / np.maximum(sums, 1e-300)
