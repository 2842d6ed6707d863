"""``facelib correct``: store a decision in a gallery, and print the faces that it changed."""

import argparse
import sys
from pathlib import Path

import pandas as pd

from facelib.errors import InputError
from facelib.files import write_csv
from facelib.gallery.gallery import Gallery, open_gallery
from facelib.gallery.selection import faces_of_photo


def add_selection(parser: argparse.ArgumentParser, file: str) -> None:
    """The flags that say what a decision is about."""
    parser.epilog = "Prints the faces that changed name, as facelib changes does."
    parser.add_argument("gallery", type=Path, metavar="GALLERY", help="written by facelib clean")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--corrections", type=Path, metavar="FILE", help=file)
    add("--photo", help="the face in this photo, by its path in faces.csv")
    add("--merge", metavar="OLD_NAME", help="a whole name")
    parser.add_argument("--box", metavar="X,Y,W,H", help="which face, if the photo has several")


def selected(gallery: Gallery, args: argparse.Namespace) -> str | pd.DataFrame:
    return args.merge if args.photo is None else faces_of_photo(gallery.faces, args.photo, args.box)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser, "apply this file, such as one saved from review.html")
    parser.add_argument("--name", help='the right name; "" for nobody listed')
    parser.add_argument("--owner", action="store_true", help="hand the whole name to this person")


def run(args: argparse.Namespace) -> None:
    if (args.name is None) != bool(args.corrections):
        raise InputError("give --name with --photo or --merge, and not with --corrections")
    gallery = open_gallery(args.gallery)
    if args.corrections:
        changes = gallery.apply(args.corrections)
    else:
        changes = gallery.correct(selected(gallery, args), args.name, owner=args.owner)
    write_csv(changes, sys.stdout)
