"""How the time and the memory of `overlap` grow with the faces."""

import tempfile
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.benchmarks.measure import Record, timed
from experiments.benchmarks.sizes import Sizes
from experiments.benchmarks.targets import Target, duration
from facelib import Gallery, clean_photos

_TIMES, _MOST_GROWTH = 10, 15
_DIMENSIONS, _FACES_PER_NAME = 512, 20


def measure(sizes: Sizes) -> Record:
    """Two simulated galleries of aligned crops without photos, at one size and at ten times it.

    They share a tenth of their people, and a copy of one face of each of those.
    """
    record: Record = {}
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for key, names in (("few", sizes.medium), ("many", _TIMES * sizes.medium)):
            ours, theirs = _galleries(Path(folder, key), names)
            work = partial(ours.overlap, theirs)
            tracemalloc.start()
            found = work()  # This run also compiles, so that the timed ones need not.
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            record[key] = {
                "faces": len(ours.embeddings),
                "seconds": timed(work, min(sizes.repeats, 3))[0],
                "megabytes": peak / 1e6,
                "shared": names // _TIMES,
                "people": len(found.people),
                "photos": len(found.photos),
            }
    return record


def targets(record: Record) -> Iterator[Target]:
    few, many = record["few"], record["many"]
    work = f"`overlap`, from {few['faces']:,} to {many['faces']:,} faces in each gallery"
    for key, what, cost in (
        ("seconds", "time", duration(many["seconds"])),
        ("megabytes", "memory", f"{many['megabytes']:,.0f} MB"),
    ):
        growth = many[key] / few[key]
        measured = f"{growth:.1f}×, to {cost}"
        yield Target(f"{work}: {what}", measured, f"{_MOST_GROWTH}×", growth <= _MOST_GROWTH)
    found = f"{many['people']:,} people and {many['photos']:,} photos"
    yield Target(f"`overlap` where {many['shared']:,} of each are shared", found)


def _galleries(folder: Path, names: int) -> list[Gallery]:
    rng, shared = np.random.default_rng(0), names // _TIMES
    centres = rng.standard_normal((2, names, 1, _DIMENSIONS), np.float32)
    centres[1, :shared] = centres[0, :shared]
    X = centres + 0.8 * rng.standard_normal((2, names, _FACES_PER_NAME, _DIMENSIONS), np.float32)
    X[1, :shared, 0] = X[0, :shared, 0]
    rows = np.arange(names * _FACES_PER_NAME)
    table = pd.DataFrame({"name": [f"Person {row // _FACES_PER_NAME}" for row in rows]})
    table = table.assign(photo=[f"{row}.jpg" for row in rows], x=0, y=0, w=112, h=112)
    return [
        clean_photos(table, folder / str(side), embeddings=X[side].reshape(len(rows), -1))
        for side in (0, 1)
    ]
