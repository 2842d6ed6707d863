"""``facelib name``: name the faces in new photos from a gallery."""

import argparse
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from facelib.clean.naming import name_faces
from facelib.errors import InputError
from facelib.faces.extract import extract
from facelib.faces.gist import Gist
from facelib.faces.record import Pipeline
from facelib.faces.sface import SFace
from facelib.files import write_csv
from facelib.gallery.corrections import BOX
from facelib.gallery.crawl import locate, printable, walk
from facelib.gallery.store import load_gallery

_COLUMNS = ["photo", *BOX, "rank", "name", "score"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gallery", type=Path, metavar="GALLERY", help="a folder written by facelib clean")
    add("photos", type=Path, nargs="+", metavar="PHOTO", help="a photo, or a folder of photos")
    add("--top", type=int, default=1, metavar="T", help="up to T answers a face (default 1)")


def run(args: argparse.Namespace) -> None:
    if args.top < 1:
        raise InputError(f"--top must be 1 or more, not {args.top}")
    paths = [path for source in args.photos for path in _photos_in(source)]
    gallery = load_gallery(args.gallery)
    pipeline: Pipeline = Gist(**gallery.gist) if gallery.gist else SFace()
    if pipeline.key != gallery.pipeline:
        raise InputError(
            f"{args.gallery} holds features of another version of facelib or other models; "
            "run `facelib clean` into it again, which keeps its corrections"
        )
    found = extract(paths, pipeline)
    photos = [printable(path) for path in paths]
    problems = [f"{p}: {f.problem}" for p, f in zip(photos, found, strict=True) if f.problem]
    if all(faces.size == (0, 0) for faces in found):
        raise InputError("; ".join(problems[:5]))
    for problem in problems:
        warnings.warn(problem, stacklevel=1)

    table = pd.DataFrame(columns=_COLUMNS)
    if usable := [faces for faces in found if faces]:
        queries = np.concatenate([faces.features for faces in usable])
        labels = gallery.faces["name"].to_numpy()
        names, scores = name_faces(gallery.features, labels, gallery.scale, queries, args.top)
        table = _answers(names, scores)
        table["photo"] = np.repeat(photos, [len(faces) for faces in found])[table["face"]]
        table[BOX] = np.concatenate([faces.boxes for faces in usable])[table["face"]]
    write_csv(table[_COLUMNS], sys.stdout)


def _photos_in(source: Path) -> list[Path]:
    if not source.exists():
        raise InputError(f"{source}: no such photo or folder")
    if not source.is_dir():
        return [source]
    if paths := [locate(source, photo) for photo, _ in walk(source)]:
        return paths
    raise InputError(f"{source}: the folder holds no photo")


def _answers(names: np.ndarray, scores: np.ndarray) -> pd.DataFrame:
    """A row for each face and rank. After rank 1, an empty name only pads a short list."""
    face, rank = np.indices(names.shape).reshape(2, -1)
    score = scores.ravel().astype(float).round(4)
    table = pd.DataFrame({"face": face, "rank": rank + 1, "name": names.ravel(), "score": score})
    return table[(table["name"] != "") | (table["rank"] == 1)]
