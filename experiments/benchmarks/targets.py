"""Each target, and whether the measurements meet it."""

from collections.abc import Iterator
from dataclasses import dataclass

from experiments.benchmarks.measure import Record


@dataclass(frozen=True)
class Target:
    work: str
    beside: str
    target: str
    measured: str
    verdict: str


def judge(results: dict[str, Record]) -> list[Target]:
    """The targets of every row that was measured."""
    rows = {
        "srf": _srf,
        "cvxpy": _cvxpy,
        "ccf": _ccf,
        "threads": _threads,
        "million": _million,
        "features": _features,
        "again": _again,
    }
    return [target for row in rows if row in results for target in rows[row](results[row])]


def size(run: Record) -> str:
    return f"{run['faces']:,} x {run['names']:,}"


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _faster(work: str, beside: str, times: float, ours: float, peer: Record) -> Target:
    """A stopped peer gives a lower bound, which can meet a target but cannot miss it."""
    ratio, bound = peer["seconds"] / ours, peer.get("stopped", False)
    measured = f"{'over ' * bound}{ratio:,.{2 if ratio < 10 else 0}f} times"
    verdict = "undecided" if bound and ratio < times else _verdict(ratio >= times)
    return Target(
        work, beside, f"{times:g} times as fast" if times > 1 else "faster", measured, verdict
    )


def _srf(record: Record) -> Iterator[Target]:
    ours = record["ours"]
    work = f"SRF, {size(ours)}"
    for name, peer in record["peers"].items():
        yield _faster(work, name, 30 if name == "LabelSpreading" else 1, ours["seconds"], peer)
        if name == "LabelSpreading" and not peer["stopped"]:
            measured = f"{ours['accuracy']:.1%} right, against {peer['accuracy']:.1%}"
            verdict = _verdict(ours["accuracy"] >= peer["accuracy"])
            yield Target(work, name, "labels at least as good", measured, verdict)


def _cvxpy(record: Record) -> Iterator[Target]:
    for formulation, times in (("srf", 500), ("ccf", 100)):
        ours, peers = record[formulation]["ours"], record[formulation]["peers"]
        name = min(peers, key=lambda name: peers[name]["seconds"])
        work = f"{formulation.upper()}, {size(ours)}"
        yield _faster(work, f"cvxpy's fastest ({name})", times, ours["seconds"], peers[name])


def _ccf(record: Record) -> Iterator[Target]:
    runs = record["medium"]
    ratio = runs["ccf"]["seconds"] / runs["srf"]["seconds"]
    work, measured = f"CCF, {size(runs['ccf'])}", f"{ratio:.1f} times"
    yield Target(work, "our SRF", "at most 30 times the time", measured, _verdict(ratio <= 30))


def _threads(record: Record) -> Iterator[Target]:
    run = record["srf"]
    work = f"Two threads, SRF, {size(run)}"
    yield _faster(work, "one", 1.6, run["two"], {"seconds": run["one"]})
    same = run["identical"] and record["ccf"]["identical"]
    measured = "identical to the bit" if same else "they differ"
    yield Target(work, "one, and other runs", "results that repeat", measured, _verdict(same))


def _million(record: Record) -> Iterator[Target]:
    small, large = record["easy"][0], record["easy"][-1]
    work, ratio = f"Graph and SRF, {size(large)}", large["total"] / small["total"]
    gigabytes, recall = large["gigabytes"], large["recall"]
    for beside, target, measured, met in [
        (f"our {size(small)}", "at most 20 times the time", f"{ratio:.1f} times", ratio <= 20),
        ("", "under 4 GB", f"{gigabytes:.2f} GB", gigabytes < 4),
        ("exact search", "95% of true neighbours", f"{recall:.1%}", recall >= 0.95),
    ]:
        yield Target(work, beside, target, measured, _verdict(met))


def _features(record: Record) -> Iterator[Target]:
    seconds = record["ours"]["seconds"]
    yield _faster("Photos to SFace features", "a plain OpenCV loop", 1.3, seconds, record["opencv"])


def _again(record: Record) -> Iterator[Target]:
    first = {"seconds": record["first"]}
    yield _faster("`facelib clean` again", "its first run", 20, record["again"], first)
