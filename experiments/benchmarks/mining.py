"""`mine` on simulated dumps of LFW photos, beside `find_faces` and the reading of bytes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from experiments import datasets
from experiments.benchmarks.measure import Record
from experiments.benchmarks.sizes import Sizes
from experiments.benchmarks.targets import Target, duration
from experiments.mining.simulate import ARTICLE_BYTES, Simulated, simulated_dump
from facelib.biography.pages.dump import Dump
from facelib.errors import require
from facelib.faces.sface import SFace

# The English dump, by second-hand counts. The paper found 0.41 images per biography in 2011.
_ARTICLES, _OTHER_ENTRIES, _BIOGRAPHIES, _PHOTOS = 7e6, 20e6, 2e6, 2e6
_MINE = "import sys; from facelib.mining import mine; mine(*sys.argv[1:])"
_FIND_FACES = "import sys, facelib; facelib.find_faces(sys.argv[1:])"


def measure(sizes: Sizes) -> Record:
    """Whole processes with cold caches, start of Python included, and then the steps alone."""
    lfw, biographies = datasets.lfw(), max(1, sizes.photos // 20)
    others = min(10, biographies)  # Compressing them would take most of a quick run.
    with tempfile.TemporaryDirectory() as work:
        folder = Path(work)
        os.environ.update(FACELIB_MODELS=str(SFace().detector.parent), FACELIB_CACHE=work)
        small = simulated_dump(folder / "small.zim", lfw, biographies, others=others)
        large = simulated_dump(folder / "large.zim", lfw, 10 * biographies, others=others)
        return {
            "small": _run(_MINE, small.path, folder / "small") | _size(small),
            "large": _run(_MINE, large.path, folder / "large") | _size(large),
            "find_faces": _run(_FIND_FACES, *(path for path, _ in large.photos.values())),
            "steps": _steps(large),
        }


def targets(record: Record) -> Iterator[Target]:
    small, large, steps = record["small"], record["large"], record["steps"]
    size = f"{large['articles']:,} simulated articles with {large['photos']:,} photos"
    ratio = large["seconds"] / record["find_faces"]["seconds"]
    measured = f"{duration(large['seconds'])}, {ratio:.2f}× as long"
    yield Target(f"Mining {size}, against `find_faces`", measured, "2×", ratio <= 2)
    ratio = steps["other"] / steps["bytes"]
    measured = f"{duration(steps['other'])}, {ratio:.2f}× as long"
    yield Target("An article that is no biography, against reading it", measured, "3×", ratio <= 3)
    ratio = large["seconds"] / small["seconds"]
    yield Target("Time to mine ten times the articles", f"{ratio:.1f}×", "12×", ratio <= 12)
    peak, ratio = large["gigabytes"], large["gigabytes"] / small["gigabytes"]
    measured, met = f"{peak:.2f} GB, {ratio:.2f}×", ratio <= 1.5 and peak < 2
    yield Target("Memory of all its processes", measured, "2 GB and 1.5×", met)
    yield Target(
        f"Projection to the English dump on two cores, **not run**: {_ARTICLES:,.0f} articles of "
        f"{ARTICLE_BYTES // 1000} kB, of which {_BIOGRAPHIES:,.0f} are biographies with "
        f"{_PHOTOS:,.0f} photos like LFW's",
        f"{projected_hours(record):.0f} hours",
    )


def projected_hours(record: Record) -> float:
    """A photo costs all the CPU time of the large run that reading does not explain, with the
    start of its processes. The disk is taken to keep up."""
    large, steps = record["large"], record["steps"]

    def reading(articles: float, biographies: float, others: float) -> float:
        topics = (articles - biographies) * steps["other"]
        return topics + biographies * steps["biography"] + others * steps["entry"]

    explained = reading(large["articles"], steps["biographies"], large["articles"])
    photo = (large["cpu_seconds"] - explained) / large["photos"]
    return (reading(_ARTICLES, _BIOGRAPHIES, _OTHER_ENTRIES) + _PHOTOS * photo) / 2 / 3600


def _size(dump: Simulated) -> Record:
    return {"articles": dump.articles, "photos": len(dump.photos)}


def _run(program: str, *arguments: Path) -> Record:
    """Wall and CPU seconds, and the most memory that a process and its workers held together."""
    started, peak = time.perf_counter(), 0
    cpu: dict[int, float] = {}
    with psutil.Popen([sys.executable, "-W", "ignore", "-c", program, *arguments]) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                family = [run, *run.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
                cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
            time.sleep(0.1)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, program)
    seconds = time.perf_counter() - started
    return {"seconds": seconds, "cpu_seconds": sum(cpu.values()), "gigabytes": peak / 1e9}


def _steps(simulated: Simulated) -> Record:
    """CPU seconds of one entry of each kind, in the order in which a run meets them."""
    dump = Dump.open(simulated.path)
    archive = require("libzim.reader", "dumps").Archive(simulated.path)
    entries = [archive._get_entry_by_id(number) for number in range(dump.entries)]
    # Other articles' titles sort after every person's.
    topics = [n for n, e in enumerate(entries) if e.path.startswith("topic") and not e.is_redirect]
    topics, first = topics[:1000], topics[0]
    people = [e for e in entries[:first] if not e.is_redirect and e.path[0].isupper()]
    redirects = [number for number, entry in enumerate(entries) if entry.is_redirect]
    return {
        "biographies": len(people),
        "bytes": _each(lambda: [len(bytes(entries[n].get_item().content)) for n in topics], topics),
        "other": _each(lambda: list(dump.biographies(first, topics[-1] + 1 - first)), topics),
        "biography": _each(lambda: sum(1 for _ in dump.biographies(0, first)), people),
        "entry": _each(
            lambda: [archive._get_entry_by_id(n).is_redirect for n in redirects], redirects
        ),
    }


def _each(work: Callable[[], object], items: list[Any]) -> float:
    started = time.process_time()
    work()
    return (time.process_time() - started) / len(items)
