"""``facelib corrections`` and ``facelib changes``: print that table of a gallery."""

import argparse
import sys
from pathlib import Path

from facelib.files import write_csv
from facelib.gallery.gallery import open_gallery


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gallery", type=Path, metavar="GALLERY", help="written by facelib clean")


def run(args: argparse.Namespace) -> None:
    write_csv(getattr(open_gallery(args.gallery), args.command), sys.stdout)
