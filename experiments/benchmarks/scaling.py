"""From 100,000 faces to a million. Each size has a process of its own, for its peak memory."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from experiments.benchmarks.measure import Record, isolated, peak_gigabytes, timed
from experiments.benchmarks.sizes import Sizes
from experiments.benchmarks.solvers import solved, warm_up
from experiments.benchmarks.targets import Target, duration, size
from experiments.gaussian import gaussian_faces
from experiments.wang.search_quality import recall
from facelib.clean.labels import clean_labels
from facelib.clean.naming import name_faces
from facelib.refine.graph import neighbor_graph
from facelib.refine.labels import label_matrix
from facelib.refine.relabel import relabel
from facelib.search.neighbors import nearest
from facelib.search.vote import best_names

_SAMPLED = 1000


def million(sizes: Sizes) -> Record:
    """The graph, then SRF and `LabelRefiner()`'s model, with one index setting at every size."""
    return {"easy": [isolated(_graph_and_srf, m) for m in sizes.scaling]}


def million_targets(record: Record) -> Iterator[Target]:
    small, large = record["easy"][0], record["easy"][-1]
    jobs = {"Graph and SRF": ("total", "gigabytes"), "Graph and learnt metric": ("fit", "peak")}
    for work, (time, memory) in jobs.items():
        ratio = large[time] / small[time]
        measured = f"{duration(large[time])}, {ratio:.1f}× a tenth's time"
        yield Target(f"{work}, {size(large)}", measured, "20×", ratio <= 20)
        yield Target(f"{work}, memory", f"{large[memory]:.2f} GB", "4 GB", large[memory] < 4)
    found = large["recall"]
    yield Target("True neighbours that the graph finds", f"{found:.1%}", "95%", found >= 0.95)


def cleaning(sizes: Sizes) -> Record:
    """`clean_labels`, and naming new faces, on a crawl with strangers."""
    return {"runs": [isolated(_clean, m) for m in (sizes.scaling[0], sizes.scaling[-1])]}


def _warm_up() -> None:
    warm_up()
    few = gaussian_faces(20)
    _learn(few.X, nearest(few.X, 5, method="approximate"), label_matrix(few.given, 20))


def _learn(X: np.ndarray, neighbors: tuple, Y: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """What `LabelRefiner().fit` does once it has the neighbours: the names and the space."""
    result = relabel(X, neighbors, Y)
    return best_names(result.scores), (result.metric or np.asarray)(X)


def _graph_and_srf(m: int) -> Record:
    _warm_up()
    faces = gaussian_faces(m, dimensions=128, scale=2, informative=32)
    search, (distances, found) = timed(lambda: nearest(faces.X, 5, method="approximate"))
    weights, W = timed(lambda: neighbor_graph(distances, found))
    solve, result = solved((W, label_matrix(faces.given, m)), 1)
    gigabytes = peak_gigabytes()
    accuracy = (best_names(result.scores) == faces.truth).mean()
    del W, result
    Y = label_matrix(faces.given, m)
    learning, names = timed(lambda: _learn(faces.X, (distances, found), Y)[0])
    peak = peak_gigabytes()
    # The rows are shuffled, so the first ones are a random sample.
    true = nearest(faces.X, 6, faces.X[:_SAMPLED], method="exact")[1][:, 1:]
    return solve | {
        "graph": search + weights,
        "total": search + weights + solve["seconds"],
        "gigabytes": gigabytes,
        "recall": recall(found[:_SAMPLED], true),
        "accuracy": accuracy,
        "fit": search + learning,
        "peak": peak,
        "fit_accuracy": (names == faces.truth).mean(),
    }


def _crawl(m: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, given names and true ones: 15% of names redrawn, and 40% one-off strangers."""
    faces = gaussian_faces(m, dimensions=128, scale=1.35, noise=0.15)
    strangers = np.arange(len(faces.X)) < 0.4 * len(faces.X)
    own = np.random.default_rng(1).standard_normal((strangers.sum(), 128), dtype=np.float32)
    faces.X[strangers] = own * np.float32(np.hypot(1, 1.35))
    return faces.X, faces.given, np.where(strangers, -1, faces.truth)


def _clean(m: int) -> Record:
    _warm_up()
    clean_labels(*_crawl(10)[:2])
    X, given, truth = _crawl(m)
    seconds, cleaned = timed(lambda: clean_labels(X, given))
    gigabytes = peak_gigabytes()
    right = ((cleaned.labels == truth) & (truth >= 0)).sum()
    names = np.where(cleaned.labels < 0, "", cleaned.labels.astype(str))
    naming, _ = timed(lambda: name_faces(X, names, cleaned.scale, X[-100:], 1))
    f1 = 2 * right / ((cleaned.labels >= 0).sum() + (truth >= 0).sum())
    shape = {"faces": len(X), "names": m}
    return shape | {"seconds": seconds, "gigabytes": gigabytes, "f1": f1, "naming": naming}
