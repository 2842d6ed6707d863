"""What the page says of each row: its targets, and whether the measurements meet them."""

from collections.abc import Iterator
from dataclasses import dataclass

from experiments.benchmarks.measure import Record


@dataclass(frozen=True)
class Target:
    """A line of the table. One that only reports a figure has no target, and `met` is None."""

    work: str
    measured: str
    target: str = ""
    met: bool | None = None


def size(run: Record) -> str:
    return f"{run['faces']:,} x {run['names']:,}"


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.{int(seconds < 100)}f} s"


def _faster(work: str, times: float, ours: float, theirs: float, stopped: bool = False) -> Target:
    """A stopped peer gives a lower bound, which can meet a target but cannot miss it."""
    ratio = theirs / ours
    measured = f"{duration(ours)}, {'over ' * stopped}{ratio:,.{2 if ratio < 10 else 0}f}× as fast"
    if stopped and ratio < times:
        return Target(work, measured, f"{times:g}×, undecided")
    return Target(work, measured, f"{times:g}×", ratio >= times)


def cvxpy(record: Record) -> Iterator[Target]:
    for formulation, times in (("srf", 500), ("ccf", 100)):
        ours, peers = record[formulation]["ours"], record[formulation]["peers"]
        name = min(peers, key=lambda name: peers[name]["seconds"])
        work, peer = f"{formulation.upper()}, {size(ours)}, against {name}", peers[name]
        yield _faster(work, times, ours["seconds"], peer["seconds"], peer["stopped"])


def ccf(record: Record) -> Iterator[Target]:
    run = record["ccf"]
    ratio = run["seconds"] / record["srf"]["seconds"]
    measured = f"{duration(run['seconds'])}, {ratio:.0f}× SRF's time"
    yield Target(f"CCF, {size(run)}", measured, "30×", ratio <= 30)


def threads(record: Record) -> Iterator[Target]:
    run = record["srf"]
    yield _faster(f"SRF, {size(run)}, two threads against one", 1.6, run["two"], run["one"])
    same = run["identical"] and record["ccf"]["identical"]
    yield Target("Their results", "identical" if same else "different", "identical", same)


def machine(record: Record) -> Iterator[Target]:
    measured = f"{duration(record['compile'])}, later {duration(record['cached'])}"
    yield Target("A first refinement, which compiles", measured)


def cleaning(record: Record) -> Iterator[Target]:
    run = record["runs"][-1]
    measured = f"{duration(run['seconds'])}, {run['gigabytes']:.2f} GB, F1 {run['f1']:.4f}"
    yield Target(f"`clean_labels`, {size(run)}", measured)


def features(record: Record) -> Iterator[Target]:
    work = f"SFace features of {record['photos']} photos, against an OpenCV loop"
    yield _faster(work, 1.3, record["ours"]["seconds"], record["opencv"]["seconds"])


def again(record: Record) -> Iterator[Target]:
    work = f"Cleaning {record['data']} again, against the first run"
    yield _faster(work, 20, record["again"], record["first"])


def look(record: Record) -> Iterator[Target]:
    slowdown, changed = record["slowdown"], record["changed"]
    measured = f"{slowdown:.0%} more time, {changed} photos changed"
    yield Target("A further look for faces", measured, "10%, none", slowdown <= 0.1 and not changed)
    found = (
        "{further} of {faces} {kind}".format(kind=kind, **record[kind])
        for kind in ("turned", "small")
    )
    yield Target("Faces then found", ", ".join(found))


def copies(record: Record) -> Iterator[Target]:
    added, time, memory = record["added"], record["time_ratio"], record["memory_ratio"]
    yield Target(
        "Copies and quality in a first clean", f"{added:.0%} more time", "15%", added <= 0.15
    )
    work, measured = (
        "Their growth to ten times the faces",
        f"time {time:.1f}×, memory {memory:.1f}×",
    )
    yield Target(work, measured, "12×", max(time, memory) <= 12)


def review(record: Record) -> Iterator[Target]:
    limits = {name: limit for name, limit in (("web16", 1), ("simulated", 5)) if name in record}
    shown = max(record[name][key] for name in limits for key in ("shown", "next_shown"))
    yield Target("A review decision is shown", duration(shown), "100 ms", shown <= 0.1)
    for name, limit in limits.items():
        work, seconds = (
            f"Its effects, {record[name]['faces']:,} {name} faces",
            record[name]["followed"],
        )
        yield Target(work, duration(seconds), f"{limit} s", seconds <= limit)


def reviewer(record: Record) -> Iterator[Target]:
    removed = [run["removed"] for run in record["sets"].values()]
    measured = f"{min(removed):.0%} to {max(removed):.0%} over {len(removed)} sets"
    yield Target("Errors that a simulated reviewer removes", measured, "75%", min(removed) >= 0.75)
