"""``facelib export``: a gallery's named faces as a folder for each name."""

import argparse
import sys
from pathlib import Path

from facelib.errors import InputError
from facelib.gallery.crawl import locate
from facelib.gallery.export import MANIFEST, Style, choose_faces, export
from facelib.gallery.store import Gallery, load_gallery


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
    _check(args)
    gallery = load_gallery(args.gallery)
    faces = choose_faces(
        gallery.faces,
        min_confidence=args.min_confidence,
        min_size=args.min_size,
        duplicates=not args.no_duplicates,
    )
    if faces.empty:
        raise InputError(f"{args.gallery}: no named face passes --min-confidence and --min-size")
    root = args.photos or _photo_root(gallery, args.gallery)
    style = Style(args.kind, Style.margin if args.margin is None else args.margin, args.size)
    count = export(gallery, faces, root.resolve(), args.out, style)
    print(f"Files written: {count:,}, listed in {args.out / MANIFEST}", file=sys.stderr)


def _check(args: argparse.Namespace) -> None:
    for flag, value, low, high in (
        ("--margin", args.margin, 0, 10),
        ("--size", args.size, 16, 2048),
        ("--min-confidence", args.min_confidence, 0, 1),
    ):
        if value is not None and not low <= value <= high:
            raise InputError(f"{flag} must be from {low} to {high}, not {value}")
    if args.margin is not None and args.kind != "crops":
        raise InputError(f"--margin does not apply to --as {args.kind}")
    if args.size is not None and args.kind == "photos":
        raise InputError("--size does not apply to --as photos, which copies files unchanged")


def _photo_root(gallery: Gallery, source: Path) -> Path:
    """The photos may have stayed where they were, or have moved along with the gallery."""
    home = source if source.is_dir() else source.parent
    roots = [home / root for root in gallery.roots]
    sample = gallery.faces["photo"].iloc[:: 1 + len(gallery.faces) // 20]
    return max(roots, key=lambda root: sum(locate(root, photo).exists() for photo in sample))
