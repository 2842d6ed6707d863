"""What the paper's LSH index finds, and how quickly, beside exact search."""

from collections.abc import Callable, Sequence
from itertools import product
from time import perf_counter

import numpy as np
import pandas as pd

from facelib.search.kernels.exact import exact_candidates
from facelib.search.lsh import LSHIndex


def hold_out(names: np.ndarray, most: int, seed: int) -> np.ndarray:
    """A mask of queries: one face each of up to `most` people who have another face."""
    shuffled = np.random.default_rng(seed).permutation(len(names))
    _, first, counts = np.unique(names[shuffled], return_index=True, return_counts=True)
    return np.isin(np.arange(len(names)), shuffled[np.sort(first[counts > 1])[:most]])


def recall(found: np.ndarray, true: np.ndarray) -> float:
    """The share of the (q, k) true neighbours that were found."""
    return float((found[:, :, None] == true[:, None]).any(axis=1).mean())


def compare_indexes(
    X: np.ndarray,
    names: np.ndarray,
    is_query: np.ndarray,
    k: int,
    tables: Sequence[int],
    bits: Sequence[int],
    seed: int,
) -> pd.DataFrame:
    """A row for exact search, then one for each LSH index. Queries are timed one at a time."""
    centred = (X - X[~is_query].mean(axis=0)).astype(np.float32)
    faces, queries = centred[~is_query], centred[is_query]
    k = min(k, len(faces))
    true = exact_candidates(faces, queries, k)

    def measure(search: Callable[[np.ndarray], np.ndarray]) -> dict[str, object]:
        started = perf_counter()
        found = np.vstack([search(query[None]) for query in queries])
        seconds = perf_counter() - started
        hits = (names[~is_query][found[:, 0]] == names[is_query]).astype(int)
        return {
            "ms a query": 1000 * seconds / len(queries),
            "recall": recall(found, true),
            "nearest is right": hits.mean(),
            "hits": hits,
        }

    def hashed(n_tables: int, n_bits: int) -> dict[str, object]:
        started = perf_counter()
        index = LSHIndex(faces, tables=n_tables, bits=n_bits, seed=seed)
        building = perf_counter() - started
        mates = np.array([len(index.bucket_mates(query)) for query in queries])
        return {
            "index": "LSH",
            "bits": n_bits,
            "tables": n_tables,
            "compared": np.where(mates < k, len(faces), mates).mean() / len(faces),
            "widened": (mates < k).mean(),
            "seconds to build": building,
            **measure(lambda query: index.search(query, k)),
        }

    exact = {"index": "exact", "bits": 0, "tables": 0, "compared": 1.0, "widened": 0.0}
    timed = {"seconds to build": 0.0, **measure(lambda query: exact_candidates(faces, query, k))}
    return pd.DataFrame([exact | timed, *(hashed(t, b) for b, t in product(bits, tables))])
