"""Locality-sensitive hashing, the paper's index, on NearPy."""

import numpy as np

from facelib.search.kernels.exact import exact_candidates


class LSHIndex:
    """Faces in buckets, by the side of `bits` random planes they lie on, in each of `tables`.

    NearPy hashes and stores. It would also rank, but only after scaling vectors to unit length,
    so its candidates are ranked here by their true distance. By default a bucket holds about
    2 √n faces. X should be centred, since the planes pass through the origin.
    """

    def __init__(
        self, X: np.ndarray, *, tables: int = 16, bits: int | None = None, seed: int = 0
    ) -> None:
        import nearpy  # Slow to load, and only this index needs it.

        bits = bits or max(1, round(np.log2(len(X)) / 2 - 1))
        hashes = [
            nearpy.hashes.RandomBinaryProjections(str(table), bits, rand_seed=seed * tables + table)
            for table in range(tables)
        ]
        self.X = X
        self._engine = nearpy.Engine(
            X.shape[1], hashes, distance=False, fetch_vector_filters=[], vector_filters=[]
        )
        for row, x in enumerate(X):
            self._engine.store_vector(x, row)

    def bucket_mates(self, query: np.ndarray) -> np.ndarray:
        """The faces that share a bucket with the query in any table."""
        return np.unique([row for _, row in self._engine.neighbours(query)]).astype(np.int32)

    def search(self, queries: np.ndarray, k: int) -> np.ndarray:
        """The (q, k) nearest bucket mates. A query with fewer than k is compared with all faces."""
        found = np.full((len(queries), k), -1, np.int32)
        for i, query in enumerate(queries):
            mates = self.bucket_mates(query)
            if len(mates) >= k:
                offsets = self.X[mates] - query
                squares = np.einsum("ij,ij->i", offsets, offsets)
                found[i] = mates[np.argsort(squares, kind="stable")[:k]]
        if (short := found[:, -1] < 0).any():
            found[short] = exact_candidates(self.X, queries[short], k)
        return found
