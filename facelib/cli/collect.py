"""`facelib collect`: a folder of Wikimedia Commons photos for each name of a list."""

import argparse
import sys
from pathlib import Path

from facelib.cli.wikimedia import add_wikimedia_arguments
from facelib.wikimedia.collect import MAX_PHOTOS, collect_each


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", metavar="NAMES", type=Path, help="one name a line, or a CSV with a name column"
    )
    parser.add_argument(
        "--out",
        metavar="PHOTOS",
        type=Path,
        required=True,
        help="where the folders go; give it again to resume",
    )
    parser.add_argument(
        "--limit",
        metavar="N",
        type=int,
        default=MAX_PHOTOS,
        help="photos per name (default and most: %(default)s)",
    )
    add_wikimedia_arguments(parser, required=True)


def run(args: argparse.Namespace) -> None:
    for name, photos in collect_each(args.names, args.out, args.contact, args.limit, args.api_url):
        print(f"{name}: {len(photos) or 'no'} photo{'s' * (len(photos) != 1)}", file=sys.stderr)
