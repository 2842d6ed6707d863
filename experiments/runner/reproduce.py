"""`make reproduce`: run the notebooks whose results are out of date, and write the report."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib

from experiments.runner import results
from experiments.runner.execute import Job, execute
from experiments.runner.notebooks import every_notebook, find_notebook, tagged, with_profile
from experiments.runner.provenance import inputs, provenance
from experiments.runner.report import write_headlines, write_report

REPORTS = Path("reports")


def reproduce(profile: str, only: Sequence[str] = ()) -> bool:
    """Run all notebooks, or `only` these. Return whether none failed."""
    notebooks = sorted({find_notebook(word) for word in only}) or every_notebook()
    data, lacking = inputs(profile)
    notice = ""
    if "lfw" in lacking:
        profile, notice = "sample", "LFW cannot be had, so this is the sample profile, on ORL. "
        del data["lfw"]
    build = Path("build") / profile
    with results.locked(build):
        jobs = [Job(p, with_profile(p, profile), build, provenance(p, data)) for p in notebooks]
        todo = sorted((job for job in jobs if not job.is_done()), key=_seconds, reverse=True)
        counts = f"{len(todo)} to run, {len(jobs) - len(todo)} up to date"
        print(f"{notice}Profile {profile}: {counts}.", flush=True)
        # Timed ones go first: with all cores, they fill the feature cache for the others.
        timed = [job for job in todo if profile == "full" and tagged(job.notebook, "timed")]
        others, cores = [job for job in todo if job not in timed], joblib.cpu_count()
        for job in others:  # A second process keeps cores busy while the last long notebook ends.
            job.processes = min(cores, max(2 if profile == "full" else 1, cores // len(others)))
        records = [_announced(job) for job in timed]
        in_turn = joblib.Parallel(cores, "threading", batch_size=1)  # The kernels do the work.
        records += in_turn(map(joblib.delayed(_announced), others))

        write_report(build, profile, lacking)
        if profile == "full":
            for path in notebooks:
                results.publish(build, REPORTS, path.stem)
            write_report(REPORTS, profile, {})
            write_headlines(REPORTS, Path("README.md"))

    if failed := sum(bool(record["failure"]) for record in records):
        print(f"{failed} failed. The tracebacks are in {build / 'failed'}.")
    print(f"{notice}The report is in {build / 'README.md'}.")
    if profile == "full":
        print(f"Each notebook that ran in full is also published in {REPORTS / 'README.md'}.")
    return not failed


def _announced(job: Job) -> dict[str, Any]:
    print(f"  {job.notebook.stem}: started", flush=True)
    record = execute(job)
    outcome = f"FAILED, {record['failure']}" if record["failure"] else f"{record['seconds']:.0f} s"
    lacking = f", not run: {', '.join(record['not_run'])}" if record["not_run"] else ""
    print(f"  {job.notebook.stem}: {outcome}{lacking}", flush=True)
    return record


def _seconds(job: Job) -> float:
    """As long as the last run or the published one took. A new notebook may be the longest."""
    name = job.notebook.stem
    record = results.read_record(job.folder, name) or results.read_record(REPORTS, name)
    return record["seconds"] if record else math.inf
