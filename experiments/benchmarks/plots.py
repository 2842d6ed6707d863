"""The two figures of the page."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter

from experiments.benchmarks.measure import Record
from experiments.benchmarks.targets import size
from experiments.theme import GREY


def time_to_accuracy(srf: Record, cvxpy: Record) -> Figure:
    """Right labels against time on the large problem, and the objective on the small one."""
    figure, (labels, *objectives) = plt.subplots(1, 3, figsize=(11, 4.4))
    for name, run in srf["methods"].items():
        labels.semilogx(run["seconds"], run["right"], "o", markersize=8, label=name)
    labels.axhline(srf["given"], color=GREY, linestyle="--", label="labels as given")
    labels.set(title=f"From the same neighbours, {size(srf)}", ylabel="right labels")
    labels.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))

    for axes, formulation in zip(objectives, ("srf", "ccf"), strict=True):
        record = cvxpy[formulation]
        for solver, curve in record["curves"].items():
            axes.loglog(*np.maximum(curve, 1e-10).T, "o-", label=solver)
        for solver, run in record["peers"].items():
            excess = max(run.get("excess", 1e-6), 1e-10)
            marker, note = (">", " (stopped)") if run["stopped"] else ("s", "")
            axes.loglog(run["seconds"], excess, marker, label=solver + note)
        axes.axhline(1e-6, color=GREY, linestyle="--")
        title = f"{formulation.upper()}, {size(record['ours'])}"
        axes.set(title=title, ylabel="objective / optimum - 1")
    for axes in figure.axes:
        axes.set_xlabel("time (s)")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2, fontsize=7)
    return figure


def scaling(million: Record, cleaning: Record | None) -> Figure:
    """Time and peak memory against the number of faces."""
    figure, (time, memory) = plt.subplots(1, 2, figsize=(9.5, 3.8), sharex=True)
    curves = [("graph and SRF", million["easy"], "total")]
    curves += [("clean_labels", cleaning["runs"], "seconds")] if cleaning else []
    for name, runs, key in curves:
        faces = [run["faces"] for run in runs]
        time.loglog(faces, [run[key] for run in runs], "o-", label=name)
        memory.semilogx(faces, [run["gigabytes"] for run in runs], "o-")
    faces = [run["faces"] for run in million["easy"]]
    time.loglog(faces, [run["seconds"] for run in million["easy"]], "o-", label="SRF alone")
    linear = np.array(faces) * million["easy"][0]["total"] / faces[0]
    time.loglog(faces, linear, "--", color=GREY, label="linear growth")
    time.set(xlabel="faces", ylabel="time (s)")
    time.legend()
    memory.set(xlabel="faces", ylabel="peak memory (GB)", ylim=(0, None))
    memory.set_xticks(faces, [f"{count:,}" for count in faces])
    memory.xaxis.set_minor_formatter(NullFormatter())
    return figure
