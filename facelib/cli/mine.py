"""``facelib mine``: mine a dump or other biographies into a data set of faces."""

import argparse
import sys
from pathlib import Path

from facelib.biography.model import SHIPPED
from facelib.biography.names import RECOGNISERS
from facelib.cli.wikimedia import add_wikimedia_arguments
from facelib.mined.display import summary
from facelib.mined.record import SKIPPED
from facelib.mining import mine

_FLAGS = "min_size living limit scheduler features names model contact api_url"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Give the same command again to resume a run that was stopped."
    add = parser.add_argument
    add(
        "source",
        nargs="+",
        metavar="SOURCE",
        help="an English Kiwix dump with photos (.zim), or the pages that facelib subject reads",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="the data set's folder")
    add(
        "--min-size",
        type=int,
        default=40,
        metavar="PIXELS",
        help="the least width and height of a face (default: the paper's 40)",
    )
    add("--living", action="store_true", help="keep only living people, as the paper did")
    add("--limit", type=int, metavar="N", help="stop after this many biographies with a face")
    add("--scheduler", metavar="ADDRESS", help="work on this Dask cluster, not on these cores")
    add("--features", choices=list(SHIPPED), help="as for facelib subject")
    add("--names", choices=list(RECOGNISERS), default="rule", help="as for facelib subject")
    add("--model", type=Path, metavar="FILE", help="as for facelib subject")
    add_wikimedia_arguments(parser)


def run(args: argparse.Namespace) -> None:
    dataset = mine(args.source, args.out, **{flag: vars(args)[flag] for flag in _FLAGS.split()})
    print(f"{args.out}: {summary(dataset.counts)}", file=sys.stderr)
    if skipped := dataset.counts["skipped"]:
        print(f"{args.out / SKIPPED} says what was left out ({skipped:,})", file=sys.stderr)
