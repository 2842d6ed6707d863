"""`facelib collect`: a folder of Wikimedia Commons photos for each name of a list."""

import argparse
import sys
from pathlib import Path

from tqdm import tqdm

from facelib import files
from facelib.cli.wikimedia import add_wikimedia_arguments
from facelib.errors import InputError, Unavailable
from facelib.wikimedia.client import Client, Refused
from facelib.wikimedia.collect import MAX_PHOTOS, collect_photos, read_names

COMMONS_API = "https://commons.wikimedia.org/w/api.php"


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
        help="photos a name (default and most: %(default)s)",
    )
    add_wikimedia_arguments(parser, required=True)


def run(args: argparse.Namespace) -> None:
    if not 1 <= args.limit <= MAX_PHOTOS:
        raise InputError(f"--limit must be from 1 to {MAX_PHOTOS}, not {args.limit}")
    names = read_names(args.names)
    client = Client(COMMONS_API if args.api_url is None else args.api_url, args.contact)
    args.out.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in names:
        photos = collect_photos(client, name, args.out / files.folder_name(name), args.limit)
        bar = tqdm(photos, desc=name, total=args.limit, unit="photo", leave=False, disable=None)
        try:
            count = sum(1 for _ in bar)
        except Refused as reason:
            failed.append(name)
            print(f"{name}: the search failed: {reason}", file=sys.stderr)
        except Unavailable as error:
            raise Unavailable(f"{error}. Run the same command again to resume") from error
        else:
            print(f"{name}: {count or 'no'} photo{'s' * (count != 1)}", file=sys.stderr)
    if failed:
        raise Unavailable(f"the search failed for {'; '.join(failed)}; other photos are kept")
