"""`make sweep`: a papermill run at each point of a grid, and `gather`'s table of their results."""

import itertools
import re
from pathlib import Path
from typing import Any

import joblib
from tqdm import tqdm

from experiments.runner import results
from experiments.runner.execute import Job, execute
from experiments.runner.notebooks import with_profile
from experiments.runner.provenance import digest, files_in, inputs, provenance
from experiments.runner.sweep_file import read_sweep
from experiments.runner.sweep_plot import plot_sweep
from experiments.scraps import gather
from facelib.files import folder_name, write_csv
from facelib.workers import run_all


def sweep(file: Path, profile: str, scheduler: str | None = None) -> bool:
    """Run the points that have no current results. Return whether none failed."""
    notebook, grid, fixed = read_sweep(file)
    profile = fixed.pop("profile", profile)
    data, lacking = inputs(profile, downloads=False)
    if "lfw" in lacking and not any(map((fixed | grid).get, ("photos", "data"))):
        profile = "sample"
        print("LFW cannot be had, so this is the sample profile, on ORL.")
    fixed |= with_profile(notebook, profile)
    folder, origin = Path("build/sweeps") / folder_name(file.stem), provenance(notebook, data)
    points, jobs = list(itertools.product(*grid.values())), []
    for point in points:
        values = fixed | dict(zip(grid, point, strict=True))
        depends = origin | {"fingerprint": digest([origin["fingerprint"], _named_files(values)])}
        home = folder / "points" / digest([notebook.stem, values])[:12]
        jobs.append(Job(notebook, values, home, depends, max(1, joblib.cpu_count() // len(points))))

    with results.locked(folder):
        todo = [job for job in jobs if not job.is_done()]
        print(f"{notebook.stem}: {len(todo)} to run, {len(jobs) - len(todo)} up to date.")
        failed = 0
        records = run_all(execute, todo, label="points", scheduler=scheduler)
        for job, record in zip(todo, records, strict=True):
            failed += bool(record["failure"])
            tqdm.write(f"  {job.parameters}: {record['failure'] or 'done'}")
        table = gather(path for job in jobs for path in job.folder.glob("*/*.ipynb"))
        write_csv(table.assign(profile=profile), folder / "results.csv")
        kept = filter(None, (results.read_record(job.folder, notebook.stem) for job in jobs))
        origins = [about["origin"] for record in kept for about in record["exhibits"].values()]
        footnote = " ".join([f"Notebook {notebook.stem}, {profile} profile.", *origins[-1:]])
        (folder / "results.png").write_bytes(plot_sweep(table, list(grid), list(fixed), footnote))
    print(f"{failed} of {len(jobs)} points failed. The results are in {folder}.")
    return not failed


def _named_files(parameters: dict[str, Any]) -> list[Any]:
    """The state of the user's photos, data and methods (``my.py:function``) that a run names."""
    listed = [value if isinstance(value, list) else [value] for value in parameters.values()]
    texts = [text for text in itertools.chain(*listed) if isinstance(text, str) and text]
    places = [Path(re.sub(r"(?<=\.py):\w+$", "", text)).expanduser() for text in texts]
    files = [file for place in places for file in files_in(place)]
    return [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
