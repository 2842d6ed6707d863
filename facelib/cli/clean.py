"""``facelib clean``: put the right names on a crawl, and store them as a gallery."""

import argparse
import sys
from pathlib import Path

from facelib.gallery.run import run_clean


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "photos",
        type=Path,
        metavar="PHOTOS",
        help="a folder with a folder for each name, or a CSV file with the columns photo and name",
    )
    add("--out", type=Path, required=True, metavar="GALLERY", help="a new folder, or a gallery")
    add(
        "--features",
        metavar="sface|gist|gist-plain|FILE.onnx",
        help="sface is the default of a new gallery; gist needs no model, and is far weaker",
    )
    add(
        "--embeddings",
        type=Path,
        metavar="FILE.npy",
        help="your own, for a table with a row for each face and the columns x, y, w and h",
    )
    add("--corrections", type=Path, metavar="FILE", help="a CSV file saved from review.html")
    add("--scheduler", metavar="ADDRESS", help="process the photos on this Dask cluster")


def run(args: argparse.Namespace) -> None:
    stored, lines = run_clean(
        args.photos, args.out, args.features, args.embeddings, args.corrections, args.scheduler
    )
    if stored:
        lines.append(
            f"Faces that changed name: {len(stored.changes):,}; `facelib changes` lists them."
        )
    else:
        lines.insert(0, "Nothing has changed since the last run.")
    print(*lines, f"Open {args.out / 'review.html'} to check the names.", sep="\n", file=sys.stderr)
