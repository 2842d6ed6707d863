"""What the page says of each row: its targets, and whether the measurements meet them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from experiments.benchmarks.measure import Record

_RIVALS = ("LabelSpreading", "graphlearning")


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


def _lead(work: str, methods: Record) -> Target:
    lead = methods["LabelRefiner()"]["right"] - max(methods[name]["right"] for name in _RIVALS)
    return Target(
        f"Right labels, {work}, against the best peer", f"{100 * lead:+.1f} points", "0", lead >= 0
    )


def _srf(record: Record) -> Iterator[Target]:
    methods = record["methods"]
    yield _lead(size(record), methods)
    for name in _RIVALS:
        ours, theirs = methods["LabelRefiner()"]["seconds"], methods[name]["seconds"]
        yield _faster(f"Refining against {name}", 5, ours, theirs)


def _faces(record: Record) -> Iterator[Target]:
    yield _lead(record["data"], record["methods"])
    harm = record["harm"]["LabelRefiner()"]
    measured = f"mean {harm['mean']:+.1f} points, worst {harm['worst']:+.1f}"
    met = harm["mean"] > 0 and harm["worst"] >= -5
    yield Target(f"Right labels gained, {record['sets']} hard sets", measured, "0 and -5", met)


def _cvxpy(record: Record) -> Iterator[Target]:
    for formulation, times in (("srf", 500), ("ccf", 100)):
        ours, peers = record[formulation]["ours"], record[formulation]["peers"]
        name = min(peers, key=lambda name: peers[name]["seconds"])
        work, peer = f"{formulation.upper()}, {size(ours)}, against {name}", peers[name]
        yield _faster(work, times, ours["seconds"], peer["seconds"], peer["stopped"])


def _ccf(record: Record) -> Iterator[Target]:
    run = record["ccf"]
    ratio = run["seconds"] / record["srf"]["seconds"]
    measured = f"{duration(run['seconds'])}, {ratio:.0f}× SRF's time"
    yield Target(f"CCF, {size(run)}", measured, "30×", ratio <= 30)


def _threads(record: Record) -> Iterator[Target]:
    run = record["srf"]
    yield _faster(f"SRF, {size(run)}, two threads against one", 1.6, run["two"], run["one"])
    same = run["identical"] and record["ccf"]["identical"]
    yield Target("Their results", "identical" if same else "different", "identical", same)


def _machine(record: Record) -> Iterator[Target]:
    measured = f"{duration(record['compile'])}, later {duration(record['cached'])}"
    yield Target("A first refinement, which compiles", measured)


def _million(record: Record) -> Iterator[Target]:
    small, large = record["easy"][0], record["easy"][-1]
    ratio, gigabytes, recall = large["total"] / small["total"], large["gigabytes"], large["recall"]
    measured = f"{duration(large['total'])}, {ratio:.1f}× a tenth's time"
    yield Target(f"Graph and SRF, {size(large)}", measured, "20×", ratio <= 20)
    yield Target("Its memory", f"{gigabytes:.2f} GB", "4 GB", gigabytes < 4)
    yield Target("True neighbours that it finds", f"{recall:.1%}", "95%", recall >= 0.95)


def _cleaning(record: Record) -> Iterator[Target]:
    run = record["runs"][-1]
    measured = f"{duration(run['seconds'])}, {run['gigabytes']:.2f} GB, F1 {run['f1']:.4f}"
    yield Target(f"`clean_labels`, {size(run)}", measured)


def _features(record: Record) -> Iterator[Target]:
    work = f"SFace features of {record['photos']} photos, against an OpenCV loop"
    yield _faster(work, 1.3, record["ours"]["seconds"], record["opencv"]["seconds"])


def _again(record: Record) -> Iterator[Target]:
    work = f"Cleaning {record['data']} again, against the first run"
    yield _faster(work, 20, record["again"], record["first"])


def _look(record: Record) -> Iterator[Target]:
    slowdown, changed = record["slowdown"], record["changed"]
    measured = f"{slowdown:.0%} more time, {changed} photos changed"
    yield Target("A further look for faces", measured, "10%, none", slowdown <= 0.1 and not changed)
    found = (
        "{further} of {faces} {kind}".format(kind=kind, **record[kind])
        for kind in ("turned", "small")
    )
    yield Target("Faces then found", ", ".join(found))


def _copies(record: Record) -> Iterator[Target]:
    added, time, memory = record["added"], record["time_ratio"], record["memory_ratio"]
    yield Target(
        "Copies and quality in a first clean", f"{added:.0%} more time", "15%", added <= 0.15
    )
    work, measured = (
        "Their growth to ten times the faces",
        f"time {time:.1f}×, memory {memory:.1f}×",
    )
    yield Target(work, measured, "12×", max(time, memory) <= 12)


def _review(record: Record) -> Iterator[Target]:
    limits = {name: limit for name, limit in (("web16", 1), ("simulated", 5)) if name in record}
    shown = max(record[name][key] for name in limits for key in ("shown", "next_shown"))
    yield Target("A review decision is shown", duration(shown), "100 ms", shown <= 0.1)
    for name, limit in limits.items():
        work, seconds = (
            f"Its effects, {record[name]['faces']:,} {name} faces",
            record[name]["followed"],
        )
        yield Target(work, duration(seconds), f"{limit} s", seconds <= limit)


def _reviewer(record: Record) -> Iterator[Target]:
    removed = [run["removed"] for run in record["sets"].values()]
    measured = f"{min(removed):.0%} to {max(removed):.0%} over {len(removed)} sets"
    yield Target("Errors that a simulated reviewer removes", measured, "75%", min(removed) >= 0.75)


JUDGES: dict[str, Callable[[Record], Iterator[Target]]] = {
    "srf": _srf,
    "faces": _faces,
    "cvxpy": _cvxpy,
    "ccf": _ccf,
    "threads": _threads,
    "machine": _machine,
    "million": _million,
    "cleaning": _cleaning,
    "features": _features,
    "again": _again,
    "look": _look,
    "copies": _copies,
    "review": _review,
    "reviewer": _reviewer,
}
