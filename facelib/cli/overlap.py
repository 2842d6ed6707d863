"""``facelib overlap``: the people and the photos that two galleries share, as one table."""

import argparse
import sys
from pathlib import Path

import pandas as pd

from facelib.files import write_csv
from facelib.gallery.gallery import open_gallery

_COLUMNS = ["shared", "name", "other_name", "similarity", "photo", "other_photo"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gallery", type=Path, metavar="GALLERY", help="a folder written by facelib clean")
    add("other", type=Path, metavar="OTHER", help="another, made with the same model")


def run(args: argparse.Namespace) -> None:
    found = open_gallery(args.gallery).overlap(args.other)
    table = pd.concat([found.people.assign(shared="person"), found.photos.assign(shared="photo")])
    write_csv(table[_COLUMNS], sys.stdout)
    people, photos = found.people["name"].nunique(), found.photos["photo"].nunique()
    print(f"Shared people: {people:,}. Shared photos: {photos:,}", file=sys.stderr)
