"""``facelib withdraw``: take corrections back, and print the faces that this changed."""

import argparse
import sys

from facelib.cli.correct import add_selection, selected
from facelib.files import write_csv
from facelib.gallery.corrections import read_corrections
from facelib.gallery.gallery import open_gallery


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser, "withdraw every row of this file")


def run(args: argparse.Namespace) -> None:
    gallery = open_gallery(args.gallery)
    rows = read_corrections(args.corrections) if args.corrections else selected(gallery, args)
    write_csv(gallery.withdraw(rows), sys.stdout)
