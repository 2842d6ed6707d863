"""`LabelRefiner` beside other label cleaners, each tuned on validation draws."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from experiments import datasets
from experiments.benchmarks import draws, peers
from experiments.benchmarks.draws import VALIDATION_SEED, Draw
from experiments.benchmarks.measure import Record, timed
from experiments.benchmarks.sizes import Sizes
from experiments.benchmarks.solvers import warm_up
from experiments.benchmarks.targets import Target, duration, size
from experiments.features import named_faces
from experiments.gaussian import gaussian_faces
from facelib.refine.estimator import LabelRefiner
from facelib.search.neighbors import nearest

OURS, PLAIN, SPREADING, GRAPHLEARNING, DATALAB = (
    "LabelRefiner()",
    "LabelRefiner(plain=True)",
    "LabelSpreading",
    "graphlearning",
    "cleanlab Datalab",
)


def simulated(sizes: Sizes) -> Record:
    """Time and right labels from the same neighbours, on fresh draws, and the whole job's time."""
    warm_up()
    methods = _tuned([draws.gaussians(sizes.large // 8, VALIDATION_SEED)])
    for method in methods.values():
        method(draws.gaussians(3, VALIDATION_SEED))
    tests = [draws.gaussians(sizes.large, seed) for seed in range(min(sizes.repeats, 2))]
    faces = gaussian_faces(sizes.large)
    return _compare(methods, tests, sizes.repeats) | {
        "faces": len(faces.X),
        "names": sizes.large,
        "search": timed(lambda: nearest(faces.X, 5), min(sizes.repeats, 3))[0],
        "fit": timed(lambda: LabelRefiner().fit(faces.X, faces.given), min(sizes.repeats, 3))[0],
    }


def real(sizes: Sizes) -> Record:
    """Right labels on noisy crawls of GIST faces, and the harm done to small or weak sets."""
    photos = datasets.orl() if sizes.folders else datasets.lfw()
    described = {features: named_faces(photos, features) for features in ("gist", "gist-plain")}
    crawls = partial(draws.crawls, described["gist"], "gist")
    methods = _tuned(list(crawls(VALIDATION_SEED)))
    tests = [draw for seed in range(min(sizes.repeats, 3)) for draw in crawls(seed)]
    hard = list(draws.hard_sets(described, range(min(sizes.repeats, 5))))
    harm = {}
    for name in (OURS, PLAIN):
        gains = [100 * (draw.right(methods[name](draw)) - draw.right(draw.given)) for draw in hard]
        harm[name] = {"mean": np.mean(gains), "worst": min(gains)}
    return _compare(methods, tests, 1) | {"data": photos.title, "sets": len(hard), "harm": harm}


def simulated_targets(record: Record) -> Iterator[Target]:
    """LabelSpreading's whole job is our search and its own steps."""
    methods = record["methods"]
    right, theirs = methods[OURS]["right"], record["search"] + methods[SPREADING]["seconds"]
    yield Target(f"Right labels, {size(record)}", f"{right:.1%}", "95.6%", right >= 0.956)
    yield _lead(size(record), methods)
    ratio = theirs / record["fit"]
    measured = f"{duration(record['fit'])}, {ratio:.2f}× as fast"
    yield Target("The whole `fit`, against LabelSpreading's whole job", measured, "1×", ratio > 1)


def real_targets(record: Record) -> Iterator[Target]:
    """The figures to beat on the hard sets are those of the refiner that learnt no metric."""
    yield _lead(record["data"], record["methods"])
    mean, worst = (round(record["harm"][OURS][key], 2) for key in ("mean", "worst"))
    work = f"Right labels gained, {record['sets']} hard sets"
    yield Target(f"{work}, on average", f"{mean:+.1f} points", "+3.6", mean >= 3.6)
    yield Target(f"{work}, at worst", f"{worst:+.2f} points", "-3.75", worst >= -3.75)


def _lead(work: str, methods: Record) -> Target:
    lead = methods[OURS]["right"] - max(
        methods[name]["right"] for name in (SPREADING, GRAPHLEARNING)
    )
    work = f"Right labels, {work}, against the best graph method"
    return Target(work, f"{100 * lead:+.1f} points", "0", lead >= 0)


def _tuned(validation: list[Draw]) -> dict[str, partial]:
    return {
        OURS: partial(peers.repaired),
        PLAIN: partial(peers.plain),
        SPREADING: peers.tuned(peers.SPREADING, validation),
        GRAPHLEARNING: peers.tuned(peers.GRAPHLEARNING, validation),
        DATALAB: partial(peers.datalab),
    }


def _compare(methods: dict[str, partial], tests: list[Draw], repeats: int) -> Record:
    """Each method's median time and mean share of right labels. Only short runs are repeated."""
    runs, runs_of = [], {OURS: repeats, PLAIN: repeats, SPREADING: min(repeats, 3)}
    for draw in tests:
        for name, tuned in methods.items():
            method: Callable[[Draw], np.ndarray] = tuned
            if name == SPREADING:
                method = peers.at_best_stop(tuned, draw)
            seconds, labels = timed(partial(method, draw), runs_of.get(name, 1))
            runs.append({"method": name, "seconds": seconds, "right": draw.right(labels)})
    by_method = pd.DataFrame(runs).groupby("method", sort=False)
    return {
        "methods": by_method.agg({"seconds": "median", "right": "mean"}).to_dict("index"),
        "settings": {name: method.keywords for name, method in methods.items()},
        "given": np.mean([draw.right(draw.given) for draw in tests]),
        "draws": len(tests),
        "runs": runs,
    }
