"""``facelib subject``: mark the faces on a biography that show its subject."""

import argparse
import sys
from pathlib import Path

from facelib import files
from facelib.biography.finder import COLUMNS
from facelib.biography.model import SHIPPED
from facelib.biography.names import RECOGNISERS
from facelib.biography.subject import Subjects, find_subject
from facelib.cli.wikimedia import add_wikimedia_arguments

_FLAGS = ("report", "out", "features", "names", "model", "fit", "save_model", "contact", "api_url")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Prints CSV, a row for each face: page,image,x,y,w,h,is_subject,score."
    parser.add_argument(
        "pages",
        nargs="+",
        metavar="PAGE",
        help="a folder with page.json, a saved HTML page, a folder of either, "
        "or a Wikipedia title, URL or Category:NAME",
    )
    add = parser.add_argument
    add("--report", type=Path, metavar="FILE", help="draw the photos and the evidence, as HTML")
    add("--out", type=Path, metavar="PHOTOS", help="save subject faces in a folder per name")
    add(
        "--features",
        choices=list(SHIPPED),
        help="sface (the default), or the paper's lbp, which needs no model files",
    )
    add(
        "--names",
        choices=list(RECOGNISERS),
        default="rule",
        help="how to find names in captions: rule (the default), or bert with the ner extra",
    )
    add("--model", type=Path, metavar="FILE", help="use a model that --save-model wrote")
    add("--fit", type=Path, metavar="LABELS", help="first refit the model to this CSV of labels")
    add("--save-model", type=Path, metavar="FILE", help="where --fit writes its model")
    add_wikimedia_arguments(parser)


def run(args: argparse.Namespace) -> None:
    first = True

    def show(page: Subjects) -> None:
        nonlocal first
        if first and args.fit:
            _say(*page.notes, f"wrote {args.save_model}; use it with --model")
        files.write_csv(page.faces[COLUMNS], sys.stdout, header=first)
        sys.stdout.flush()  # A run that is killed keeps the rows of its finished pages.
        _say(*page.remarks)
        first = False

    found = find_subject(args.pages, on_page=show, **{flag: vars(args)[flag] for flag in _FLAGS})
    if found.skipped:
        _say(*map(str, found.skipped))
    if args.out:
        _say(f"subject faces saved in {args.out}: {found.faces.is_subject.sum()}")
    if args.report:
        _say(f"wrote {args.report}")


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
