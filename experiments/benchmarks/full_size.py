"""Features of full-size photos, against an earlier release: the time, and the faces still named."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.benchmarks.measure import Record
from experiments.benchmarks.sizes import Sizes
from experiments.benchmarks.targets import Target
from experiments.datasets import PhotoSet
from experiments.downloads import web16_originals
from facelib.errors import Unavailable
from facelib.faces.crawl import BOX
from facelib.faces.record import overlap
from facelib.faces.sface import SFace

RELEASE = "1585265"
_CHECKOUT = Path(__file__).resolve().parents[2]
_SURE = 0.9  # A gallery calls a lower confidence doubtful.
_SAME_BOX = 0.5


def measure(sizes: Sizes) -> Record:
    """The two releases run side by side, each on one thread and with an empty cache."""
    photos = web16_originals()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        count = _copy_some(photos, root, sizes)
        packages = [_unpack_release(root / "release"), _CHECKOUT]
        with ThreadPoolExecutor() as pool:
            runs = pool.map(_run, packages, [root / "before", root / "now"])
            (before, earlier), (now, faces) = runs
    return {"data": photos.title, "photos": count, "before": before, "now": now} | agreement(
        earlier, faces
    )


def agreement(earlier: pd.DataFrame, faces: pd.DataFrame) -> Record:
    """How many of the earlier, surely named faces are still found, and how many named alike."""
    sure = earlier[(earlier["name"] != "") & (earlier["confidence"] >= _SURE)]
    found = alike = 0
    for photo, theirs in sure.groupby("photo"):
        ours = faces[faces["photo"] == photo]
        same = overlap(theirs[BOX].to_numpy(), ours[BOX].to_numpy()) > _SAME_BOX
        named = theirs["name"].to_numpy()[:, None] == ours["name"].to_numpy()
        found += int(same.any(axis=1).sum())
        alike += int((same & named).any(axis=1).sum())
    return {"faces": [len(earlier), len(faces)], "sure": len(sure), "found": found, "alike": alike}


def targets(record: Record) -> Iterator[Target]:
    ratio = record["before"] / record["now"]
    work = f"Features of {record['photos']} full-size photos, against release {RELEASE}"
    measured = f"{1000 * record['now'] / record['photos']:.0f} ms per photo, {ratio:.2f}× as fast"
    yield Target(work, measured, "1.5×", ratio >= 1.5)
    alike, sure = record["alike"], record["sure"]
    work = "That release's surely named faces that are still found and named alike"
    yield Target(work, f"{alike} of {sure}", "99.5%", sure > 0 and alike >= 0.995 * sure)


def _copy_some(photos: PhotoSet, root: Path, sizes: Sizes) -> int:
    """Equally many photos of each name, at random, and one more to load the models with."""
    names = np.unique(photos.names)[: sizes.folders]
    rng, per_name = np.random.default_rng(0), sizes.photos * 2 // 3 // len(names)
    for name in names:
        *rows, spare = rng.permutation(np.flatnonzero(photos.names == name))[: per_name + 1]
        (root / "photos" / name).mkdir(parents=True)
        for row in rows:
            shutil.copy(photos.paths[row], root / "photos" / name)
    (root / "warm-up").mkdir()
    shutil.copy(photos.paths[spare], root / "warm-up")
    return per_name * len(names)


def _unpack_release(folder: Path) -> Path:
    archive = folder.with_suffix(".zip")
    command = ["git", "archive", f"--output={archive}", RELEASE, "facelib"]
    if subprocess.run(command, cwd=_CHECKOUT, capture_output=True, check=False).returncode:
        raise Unavailable(f"this checkout's history lacks the release {RELEASE}")
    shutil.unpack_archive(archive, folder)
    return folder


def _run(package: Path, out: Path) -> tuple[float, pd.DataFrame]:
    """The processor seconds that this package's features take, and the faces that it names."""
    out.mkdir()
    threads = (
        "LOKY_MAX_CPU_COUNT",
        "OPENCV_FOR_THREADS_NUM",
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
    )
    environment = os.environ | dict.fromkeys(threads, "1")
    environment |= {
        "PYTHONPATH": str(package),
        "FACELIB_CACHE": str(out / "cache"),
        "FACELIB_MODELS": str(SFace().detector.parent),
    }
    # With -P, the script's own folder stays out of the way of the standard library's modules.
    script = Path(__file__).with_name("full_size_run.py")
    paths = map(str, (script, out.with_name("photos"), out))
    subprocess.run([sys.executable, "-P", "-Wignore", *paths], env=environment, check=True)
    return float((out / "seconds").read_text()), pd.read_csv(out / "faces.csv", na_filter=False)
