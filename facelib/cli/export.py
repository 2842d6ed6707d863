"""``facelib export``: a gallery's named faces as a folder for each name."""

import argparse
import sys
from pathlib import Path

from facelib.gallery.export import MANIFEST
from facelib.gallery.gallery import open_gallery


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gallery", type=Path, metavar="GALLERY", help="a folder written by facelib clean")
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder, or an earlier export")
    add(
        "--as",
        dest="kind",
        choices=["crops", "aligned", "photos"],
        default="crops",
        help="crops with a margin (the default), aligned crops, or copies of the whole photos",
    )
    add("--margin", type=float, help="share of the box added on each side of a crop (default 0.25)")
    add(
        "--size", type=int, metavar="PIXELS", help="longer side of a crop (aligned: 112 by default)"
    )
    add("--min-confidence", type=float, default=0, metavar="C", help="leave out faces below C")
    add("--min-size", type=int, default=0, metavar="PIXELS", help="leave out smaller faces")
    add("--no-duplicates", action="store_true", help="keep only the largest of near-copies")
    add("--photos", type=Path, metavar="FOLDER", help="where the photos are now, if they moved")


def run(args: argparse.Namespace) -> None:
    flags = ("kind", "margin", "size", "min_confidence", "min_size", "no_duplicates", "photos")
    manifest = open_gallery(args.gallery).export(args.out, **{f: getattr(args, f) for f in flags})
    count = manifest["file"].nunique()
    print(f"Files written: {count:,}, listed in {args.out / MANIFEST}", file=sys.stderr)
