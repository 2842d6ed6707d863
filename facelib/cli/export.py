"""``facelib export``: a gallery's named faces as a folder for each name."""

import argparse
import re
import sys
from pathlib import Path

from facelib.gallery.export import export, left_out_lines
from facelib.gallery.export.layout import MANIFEST
from facelib.gallery.export.options import export_options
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
        help="crops with a margin (the default), aligned crops, or the whole photos without tags",
    )
    add("--margin", type=float, help="share of the box added on each side of a crop (default 0.25)")
    add(
        "--size", type=int, metavar="PIXELS", help="longer side of a crop (aligned: 112 by default)"
    )
    add("--min-confidence", type=float, default=0, metavar="C", help="leave out faces below C")
    add("--min-size", type=int, default=0, metavar="PIXELS", help="leave out smaller faces")
    add("--min-sharpness", type=float, metavar="S", help="leave out more blurred faces (0 to 1)")
    add("--max-yaw", type=float, metavar="DEGREES", help="leave out heads turned further")
    add("--min-detector-score", type=float, metavar="S", help="leave out less certain detections")
    add("--no-duplicates", action="store_true", help="keep only the largest of each set of copies")
    add("--min-per-name", type=int, metavar="N", help="leave out names with fewer faces")
    add("--max-per-name", type=int, metavar="N", help="keep at most N faces of each name")
    add(
        "--exclude",
        type=Path,
        action="append",
        metavar="OTHER",
        help="leave out the people and photos of another gallery; may be repeated",
    )
    add("--split", type=float, metavar="SHARE", help="put this share in test/, the rest in train/")
    add(
        "--split-by",
        choices=["name", "people"],
        default="name",
        help="split each name's faces (the default), or keep each person on one side",
    )
    add("--pairs", type=int, metavar="N", help="write N verification pairs in LFW's format")
    add("--seed", type=int, default=0, help="decides the split, the cap and the pairs (default 0)")
    add("--photos", type=Path, metavar="FOLDER", help="where the photos are now, if they moved")


def run(args: argparse.Namespace) -> None:
    options = export_options(vars(args))
    stored, *others = (open_gallery(path).stored for path in (args.gallery, *(args.exclude or [])))
    manifest = export(stored, args.out, options, others, args.photos)
    for line in left_out_lines(manifest):
        line = re.sub(r"`(\w+)=(.*)`", lambda m: f"--{m[1].replace('_', '-')} {m[2]}", line)
        print(line, file=sys.stderr)
    if args.split:
        sides = manifest["split"].value_counts()
        print(*(f"Faces in {side}/: {n:,}." for side, n in sides.items()), file=sys.stderr)
    count = manifest["file"].nunique()
    print(f"Files written: {count:,}, listed in {args.out / MANIFEST}", file=sys.stderr)
