"""`make sweep`: a papermill run at each point of a grid, and one table of their results."""

from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from tqdm import tqdm

from experiments.runner import results
from experiments.runner.execute import Job, execute
from experiments.runner.notebooks import with_profile
from experiments.runner.provenance import digest, is_current, named_files, prepare, provenance
from experiments.runner.sweep_file import read_sweep
from experiments.runner.sweep_plot import plot_sweep
from experiments.scraps import as_cell, rows_of
from facelib.files import folder_name, write_csv
from facelib.workers import run_all


def sweep(file: Path, profile: str, scheduler: str | None = None) -> bool:
    """Run the points that have no current results. Return whether none failed."""
    plan = read_sweep(file)
    own_data = any(map((plan.fixed | plan.grid).get, ("photos", "data")))
    setting = prepare(plan.fixed.get("profile", profile), needs_lfw=not own_data, downloads=False)
    name, origin = plan.notebook.stem, provenance(plan.notebook, setting)
    folder = Path("build/sweeps") / folder_name(file.stem)
    points = plan.points()
    processes = max(1, joblib.cpu_count() // len(points))
    jobs = []
    for point in points:
        values = plan.fixed | point | with_profile(plan.notebook, setting.profile)
        home = folder / "points" / digest([name, values])[:12]
        fingerprint = digest([origin["fingerprint"], named_files(values)])
        depends = origin | {"fingerprint": fingerprint}
        jobs.append(Job(plan.notebook, values, home, depends, processes))

    with results.locked(folder):
        todo = [
            job
            for job in jobs
            if not is_current(results.read_record(job.folder, name), job.provenance)
        ]
        print(f"{name}: {len(todo)} to run, {len(jobs) - len(todo)} up to date.", flush=True)
        failures = {}
        outcomes = run_all(execute, todo, label="points", scheduler=scheduler)
        for job, failure in zip(todo, outcomes, strict=True):
            failures[job.folder] = failure
            label = ", ".join(f"{key} {as_cell(job.parameters[key])}" for key in plan.grid)
            tqdm.write(f"  {label}: {f'FAILED, {failure}' if failure else 'done'}")

        rows = [
            row
            for job, point in zip(jobs, points, strict=True)
            for row in _rows(job, point, failures.get(job.folder, ""), setting.profile)
        ]
        table = pd.DataFrame(rows)
        about = ["status", "profile", "folder"]
        table = table[[*table.columns.drop(about), *about]]
        write_csv(table, folder / "results.csv")
        done = table[table["status"] == "done"].drop(columns=about)
        footnote = _origin(jobs, f"Notebook {name}, {setting.profile} profile.")
        (folder / "results.png").write_bytes(plot_sweep(done, list(plan.grid), footnote))

    if failed := sum(map(bool, failures.values())):
        print(f"{failed} of {len(jobs)} points failed; the next run tries them again.")
    print(f"{setting.notice} The results are in {folder / 'results.csv'} and results.png".strip())
    return not failed


def _rows(job: Job, point: dict[str, Any], failure: str, profile: str) -> list[dict[str, Any]]:
    record = results.read_record(job.folder, job.notebook.stem) or {}
    place = {key: as_cell(value) for key, value in point.items()}
    about = {"profile": profile, "folder": f"points/{job.folder.name}"}
    return [place | row | about for row in rows_of(record, failure)]


def _origin(jobs: list[Job], default: str) -> str:
    """Adds the data set and features, as a finished point's last figure or table gives them."""
    for job in jobs:
        record = results.read_record(job.folder, job.notebook.stem)
        if record and record["exhibits"]:
            return f"{default} {[*record['exhibits'].values()][-1]['origin']}"
    return default
