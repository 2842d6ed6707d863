"""`make reproduce`: run the notebooks whose results are out of date, and write the report."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import joblib

from experiments.runner import results
from experiments.runner.execute import Job, execute
from experiments.runner.notebooks import every_notebook, find_notebook, tagged, with_profile
from experiments.runner.provenance import is_current, prepare, provenance
from experiments.runner.report import write_headlines, write_report
from facelib.workers import run_all

REPORTS = Path("reports")


def reproduce(profile: str, only: Sequence[str] = ()) -> bool:
    """Run all notebooks, or `only` these. Return whether none failed."""
    notebooks = sorted({find_notebook(word) for word in only}) or every_notebook()
    setting = prepare(profile)
    build = Path("build") / setting.profile
    with results.locked(build):
        jobs = [
            Job(path, with_profile(path, setting.profile), build, provenance(path, setting))
            for path in notebooks
        ]
        jobs = [
            job
            for job in jobs
            if not is_current(results.read_record(build, job.notebook.stem), job.provenance)
        ]
        print(
            f"Profile {setting.profile}: {len(jobs)} to run, "
            f"{len(notebooks) - len(jobs)} up to date.",
            flush=True,
        )
        # Timed ones go first: with all cores, they fill the feature cache for the others.
        timed = [job for job in jobs if setting.profile == "full" and tagged(job.notebook, "timed")]
        failed = _run_each(timed, alone=True)
        others = [job for job in jobs if job not in timed]
        others = [
            replace(job, processes=_share(setting.profile, len(others)))
            for job in sorted(others, key=_expected_seconds, reverse=True)
        ]
        failed += _run_each(others, alone=False)

        write_report(build, setting.profile, setting.lacking)
        if setting.profile == "full":
            for path in notebooks:
                results.publish(build, REPORTS, path.stem)
            write_report(REPORTS, setting.profile, {})
            write_headlines(REPORTS, Path("README.md"))

    if failed:
        print(f"Failed: {', '.join(failed)}. Each one's traceback is in {build / 'failed'}.")
    report = build
    if setting.profile == "full":
        records = {path.stem: results.read_record(build, path.stem) for path in notebooks}
        if kept := [name for name, record in records.items() if not record or record["not_run"]]:
            print(f"{REPORTS / 'README.md'} keeps its earlier results for {', '.join(kept)}.")
        else:
            report = REPORTS
    print(f"{setting.notice} The report is in {report / 'README.md'}".strip())
    return not failed


def _run_each(jobs: list[Job], *, alone: bool) -> list[str]:
    """Run the jobs, and return the names of those that failed."""
    failures = run_all(_announced, jobs, label="notebooks", serial=alone)
    failed = {job.notebook.stem: why for job, why in zip(jobs, failures, strict=True) if why}
    for name, why in failed.items():
        print(f"  {name}: FAILED, {why}", flush=True)
    return list(failed)


def _announced(job: Job) -> str:
    """Whichever process runs a notebook says so at once, also into a log."""
    name = job.notebook.stem
    print(f"  {name}: started", flush=True)
    failure = execute(job)
    record = results.read_record(job.root / job.folder, name)
    lacking = f", not run: {', '.join(record['not_run'])}" if record and record["not_run"] else ""
    outcome = f"{record['seconds']:.0f} s{lacking}" if record else "failed"
    print(f"  {name}: {outcome}", flush=True)
    return failure


def _expected_seconds(job: Job) -> float:
    """As long as the last run or the published one took. A new notebook may be the longest."""
    name = job.notebook.stem
    record = results.read_record(job.folder, name) or results.read_record(REPORTS, name)
    return record["seconds"] if record else math.inf


def _share(profile: str, jobs: int) -> int:
    """A job's processes. A second one keeps cores busy while the last long notebook ends."""
    cores = joblib.cpu_count()
    return min(cores, max(2 if profile == "full" else 1, cores // jobs))
