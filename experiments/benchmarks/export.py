"""What copies and quality add to a cold `clean`, and how their time and memory grow."""

import os
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from experiments import datasets
from experiments.benchmarks.measure import Record, timed
from experiments.benchmarks.sizes import Sizes
from experiments.export.crawls import FaceTable, face_table, joined
from experiments.features import all_faces
from facelib import clean_photos
from facelib.faces.pixels import decode
from facelib.faces.sface import SFace
from facelib.gallery.copies import find_copies
from facelib.gallery.quality import measure_quality
from facelib.search.neighbors import nearest

_TIMES = 10
_COLD_FOLDERS = 4


def copies_and_quality(sizes: Sizes) -> Record:
    """Their time on a pool of ten times web16's faces and on a tenth of it, and in a cold run."""
    web, models = datasets.web16(), SFace().detector.parent
    sets = [
        _first_folders(photos, sizes.folders)
        for photos in (web, datasets.actors60(), datasets.lfw())
    ]
    tables = [_all(photos) for photos in sets]
    count = len(tables[0].X)
    many = _pool(tables, _TIMES * count)
    few = _pool([table.take(np.arange(len(table.X) // _TIMES + 1)) for table in tables], count)
    for method in ("exact", "approximate"):  # Or the first run would include compiling.
        nearest(few.X, 6, method=method)

    record: Record = {"data": "web16, actors60 and LFW"}
    for key, table in (("few", few), ("many", many)):
        verdicts: dict[int, bool] = {}
        seconds = timed(partial(_measure, table, verdicts))[0]
        record[key] = {"faces": len(table.X), "seconds": seconds}
        record[key]["megabytes"] = _peak_megabytes(table, verdicts)

    some, verdicts = _first_folders(web, sizes.folders or _COLD_FOLDERS), {}
    run = partial(_measure, _all(some), verdicts)
    first, again = timed(run)[0], timed(run)[0]
    with tempfile.TemporaryDirectory() as folder:
        listing = pd.DataFrame({"photo": some.paths, "name": some.names})
        clean_photos(listing, Path(folder, "warm"))  # Or compiling would flatter the share.
        os.environ.update(FACELIB_CACHE=str(Path(folder, "cache")), FACELIB_MODELS=str(models))
        cold = timed(partial(clean_photos, listing, Path(folder, "gallery")))[0]
    return record | {
        "cold": {"photos": len(some), "seconds": cold, "measures": first, "again": again},
        "added": first / (cold - first),
        "time_ratio": record["many"]["seconds"] / record["few"]["seconds"],
        "memory_ratio": record["many"]["megabytes"] / record["few"]["megabytes"],
    }


def _first_folders(photos: datasets.PhotoSet, count: int | None) -> datasets.PhotoSet:
    return photos.take(np.isin(photos.names, np.unique(photos.names)[:count]))


def _all(photos: datasets.PhotoSet) -> FaceTable:
    return face_table(photos, all_faces(photos, "sface"))


def _pool(tables: list[FaceTable], count: int) -> FaceTable:
    """These faces, made up to ``count`` by copies of some with their thumbnails recompressed."""
    real = joined(*tables)
    made = real.take(
        np.random.default_rng(0).integers(len(real.X), size=max(count - len(real.X), 0))
    )
    quality = [cv2.IMWRITE_JPEG_QUALITY, 40]
    thumbnails = [
        cv2.imencode(".jpg", decode(t).astype("u1"), quality)[1].tobytes() for t in made.thumbnails
    ]
    return joined(real, FaceTable(made.faces.assign(sha256=""), made.X, made.points, thumbnails))


def _measure(table: FaceTable, verdicts: dict[int, bool]) -> None:
    find_copies(table.faces, table.X, table.points, table.thumbnails, verdicts=verdicts)
    measure_quality(table.faces, table.points, table.thumbnails)


def _peak_megabytes(table: FaceTable, verdicts: dict[int, bool]) -> float:
    """What Python and NumPy allocate for copies. Comparing pixels and quality keep nothing."""
    tracemalloc.start()
    find_copies(table.faces, table.X, table.points, table.thumbnails, verdicts=verdicts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
