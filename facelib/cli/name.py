"""``facelib name``: name the faces in new photos from a gallery."""

import argparse
import sys
from pathlib import Path

from facelib.files import write_csv
from facelib.gallery.gallery import open_gallery
from facelib.gallery.name import NAME_COLUMNS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gallery", type=Path, metavar="GALLERY", help="a folder written by facelib clean")
    photos = add(
        "photos", type=Path, nargs="+", metavar="PHOTO", help="a photo, or a folder of photos"
    )
    photos.required = False  # With nargs="*", argparse would refuse photos after a flag.
    add("--top", type=int, default=1, metavar="T", help="up to T answers per face (default 1)")
    add("--embeddings", type=Path, metavar="FILE.npy", help="name these, in place of photos")


def run(args: argparse.Namespace) -> None:
    table = open_gallery(args.gallery).name(args.photos, args.top, embeddings=args.embeddings)
    write_csv(table[NAME_COLUMNS if args.photos else ["face", "rank", "name", "score"]], sys.stdout)
