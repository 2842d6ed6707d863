"""Measure the named rows, or all of them, and write the page from every stored result.

A row that fails is named on the page, with the cause, and the others go on.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path

from experiments.benchmarks.measure import call, isolated, timed
from experiments.benchmarks.page import write_page
from experiments.benchmarks.rows import ROWS
from experiments.benchmarks.sizes import FULL, QUICK, Sizes

ROOT = Path(__file__).resolve().parents[2]
# These report no wall-clock time, so they run side by side, on a thread each. Longest first.
_UNTIMED = ("reviewer", "look", "faces")
_THREAD_SETTINGS = (
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "RAYON_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--quick", action="store_true", help="small sizes, into build/bench-quick/")
    parser.add_argument("--page-only", action="store_true", help="measure nothing")
    parser.add_argument("--threads", type=int, default=2, help="for every tool (default 2)")
    args = parser.parse_args()
    if unknown := set(args.rows) - set(ROWS):
        parser.error(f"no row named {', '.join(sorted(unknown))}; choose from {', '.join(ROWS)}")

    folder = ROOT / "build" / ("bench-quick" if args.quick else "bench")
    folder.mkdir(parents=True, exist_ok=True)
    rows = [] if args.page_only else args.rows or list(ROWS)
    measure = partial(_measure, QUICK if args.quick else FULL, args.threads, folder)
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, str(args.threads)))
    for name in rows:
        if name not in _UNTIMED:
            measure(name)
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
    with ThreadPoolExecutor(args.threads) as pool:
        list(pool.map(measure, [name for name in _UNTIMED if name in rows]))
    del os.environ["LOKY_MAX_CPU_COUNT"]  # The page counts the cores.

    stored = [path for name in ROWS if (path := folder / f"{name}.json").exists()]
    results = {path.stem: json.loads(path.read_text()) for path in stored}
    if not results:
        parser.error("nothing has been measured yet")
    page = (folder if args.quick else ROOT / "docs") / "performance.md"
    write_page(results, page)
    print(page)


def _measure(sizes: Sizes, threads: int, folder: Path, name: str) -> None:
    try:
        row = f"experiments.benchmarks.{ROWS[name][0]}"
        seconds, record = timed(partial(isolated, call, row, sizes))
        print(f"{name}: measured in {seconds:.0f} s", file=sys.stderr)
    except RuntimeError as error:
        record = {"error": str(error)}
        print(f"{name}: not measured: {error}", file=sys.stderr)
    record |= {"threads": threads, "date": str(date.today())}
    (folder / f"{name}.json").write_text(json.dumps(record, indent=1, default=float))


if __name__ == "__main__":
    main()
