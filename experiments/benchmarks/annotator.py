"""The first paper's system on embeddings: its fit beside the refiner's, and one query."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from experiments.benchmarks.measure import Record, isolated, peak_gigabytes, timed
from experiments.benchmarks.sizes import Sizes
from experiments.benchmarks.targets import Target, duration, size
from experiments.gaussian import gaussian_faces
from facelib import Annotator, LabelRefiner

_QUERIES = 200
_SYSTEMS = {
    "Annotator()": Annotator(),
    'Annotator(index="exact")': Annotator(index="exact"),
    'Annotator(index="lsh")': Annotator(index="lsh"),
    "Annotator.paper()": Annotator.paper(),
}


def measure(sizes: Sizes) -> Record:
    runs = {name: isolated(_run, name, sizes) for name in _SYSTEMS}
    return {"faces": runs["Annotator()"]["faces"], "names": sizes.large, "runs": runs}


def _run(name: str, sizes: Sizes) -> Record:
    annotator, small = _SYSTEMS[name], gaussian_faces(5)
    annotator.fit(small.X, small.given).annotate(small.X[:1])
    faces = gaussian_faces(sizes.large, 101)
    asked = np.unique(faces.truth, return_index=True)[1]
    X, given = np.delete(faces.X, asked, axis=0), np.delete(faces.given, asked)
    repeats = min(sizes.repeats, 3) if name == "Annotator()" else 1
    fit = timed(partial(annotator.fit, X, given), repeats)[0]
    queries = iter(faces.X[np.resize(asked, _QUERIES)][:, None])
    record = {
        "faces": len(X),
        "fit": fit,
        "query": timed(lambda: annotator.annotate(next(queries)).names, _QUERIES)[0],
        "gigabytes": peak_gigabytes(),
        "hit_rate": annotator.hit_rate(faces.X[asked], faces.truth[asked])[1],
    }
    if name == "Annotator()":
        record["refiner"] = timed(partial(LabelRefiner().fit, X, given), repeats)[0]
    return record


def targets(record: Record) -> Iterator[Target]:
    ours, paper = record["runs"]["Annotator()"], record["runs"]["Annotator.paper()"]
    ratio = ours["fit"] / ours["refiner"]
    measured = f"{duration(ours['fit'])}, {ratio:.2f}× the refiner's fit"
    yield Target(f"`Annotator().fit`, {size(record)}", measured, "1.5×", ratio <= 1.5)
    yield Target("Its memory", f"{ours['gigabytes']:.2f} GB", "1.5 GB", ours["gigabytes"] < 1.5)
    for name, run in record["runs"].items():
        share = run["query"] / ours["fit"]
        measured = f"{duration(run['query'])}, {share:.2%} of that fit"
        yield Target(f"One query of `{name}`", measured, "1%", share <= 0.01)
    measured = f"{duration(paper['fit'])}, {paper['gigabytes']:.2f} GB"
    yield Target(f"`Annotator.paper().fit`, {size(record)}", measured)
    measured = f"{paper['hit_rate']:.1%} and {ours['hit_rate']:.1%}"
    yield Target("Hit rates at T = 1 of the paper's system and ours", measured)
