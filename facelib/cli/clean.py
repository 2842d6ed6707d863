"""``facelib clean``: put the right names on a crawl, and store them as a gallery.

NumPy, pandas and the models are imported only once there is work to do.
"""

import argparse
import sys
from pathlib import Path

from facelib.files import sha256_of
from facelib.gallery import folders
from facelib.gallery.crawl import read_crawl
from facelib.gallery.stamp import Stamp, file_state, input_state, read_stamp, write_stamp


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "photos",
        type=Path,
        metavar="PHOTOS",
        help="a folder with a folder for each name, or a CSV file with the columns photo and name",
    )
    add("--out", type=Path, required=True, metavar="GALLERY", help="a new folder, or a gallery")
    add(
        "--features",
        choices=["sface", "gist"],
        help="sface is the default of a new gallery; gist needs no model, and is far weaker",
    )
    add("--corrections", type=Path, metavar="FILE", help="a CSV file saved from review.html")
    add("--scheduler", metavar="ADDRESS", help="process the photos on this Dask cluster")


def run(args: argparse.Namespace) -> None:
    out: Path = args.out
    folders.check_ours(out, "a gallery", folders.GALLERY_FILE, folders.GALLERY_MARK)
    corrections = sha256_of(args.corrections) if args.corrections else ""
    crawl = read_crawl(args.photos, out)
    inputs = input_state(crawl)
    with folders.writing(out):
        stamp = read_stamp(out)
        if (
            (stamp.inputs, stamp.outputs) == (inputs, _output_state(out))
            and args.features in (None, stamp.features)
            and corrections in ("", stamp.corrections)
        ):
            print("Nothing has changed since the last run.", file=sys.stderr)
        else:
            from facelib.gallery.update import summary, update_gallery

            gallery = update_gallery(crawl, out, args.features, args.corrections, args.scheduler)
            stamp = Stamp(inputs, _output_state(out), gallery.kind, corrections, summary(gallery))
            write_stamp(out, stamp)
    print(
        *stamp.messages,
        f"Open {out / 'review.html'} to check the names.",
        sep="\n",
        file=sys.stderr,
    )


def _output_state(out: Path) -> str:
    home = out.resolve()
    names = [folders.GALLERY_FILE, "faces.csv", "findings.csv", "skipped.csv", "review.html"]
    return file_state([*(home / name for name in names), *sorted(home.glob("review-files/*"))])
