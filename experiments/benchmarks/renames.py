"""What one more correction costs in a gallery that holds many renames, and ten times as many."""

import statistics
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from experiments.benchmarks.measure import Record
from experiments.benchmarks.review import simulated_gallery
from experiments.benchmarks.sizes import Sizes
from experiments.benchmarks.targets import Target, duration
from facelib.gallery.corrections import FORMAT_2_COLUMNS

_MOST_GROWTH = 15


def measure(sizes: Sizes) -> Record:
    """Processor time and peak memory of `Gallery.correct`, with the writing of the folder."""
    renames = 6 * sizes.medium
    return {"runs": [_after(count, sizes) for count in (renames, 10 * renames)]}


def targets(record: Record) -> Iterator[Target]:
    few, many = record["runs"]
    work = f"`correct` after {many['renames']:,} renames, against {few['renames']:,}"
    figures = {"seconds": duration(many["seconds"]), "bytes": f"{many['bytes'] / 1e6:.1f} MB"}
    for key, cost in (("seconds", "time"), ("bytes", "memory")):
        growth = many[key] / few[key]
        measured = f"{figures[key]}, {growth:.1f}× the {cost}"
        yield Target(work, measured, f"{_MOST_GROWTH}×", growth <= _MOST_GROWTH)


def _after(renames: int, sizes: Sizes) -> Record:
    """Each person in turn is given a new name, so that the renames form long chains."""
    with tempfile.TemporaryDirectory() as folder:
        gallery = simulated_gallery(sizes.small, Path(folder) / "gallery")
        listed = gallery.stored.listed
        names = [*listed, *(f"name {number}" for number in range(renames))]
        rows = pd.DataFrame({"old_name": names[:renames], "name": names[len(listed) :]})
        gallery.apply(rows.assign(action="merge").reindex(columns=FORMAT_2_COLUMNS))
        if not set(gallery.faces["name"]) <= {"", *names[renames:]}:
            raise RuntimeError("the gallery does not hold every rename")
        times = []
        for face in range(sizes.repeats):
            started = time.process_time()
            gallery.correct([face], "")
            times.append(time.process_time() - started)
        tracemalloc.start()
        gallery.correct([sizes.repeats], "")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return {"renames": renames, "seconds": statistics.median(times), "bytes": peak}
