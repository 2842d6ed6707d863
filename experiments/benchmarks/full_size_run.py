"""One release's half of the row `full_size`: python full_size_run.py PHOTOS OUT.

It runs against either release's package, so it uses only calls that both manuals show.
"""

import sys
from pathlib import Path
from time import process_time

import facelib


def main(photos: Path, out: Path) -> None:
    facelib.find_faces(photos.with_name("warm-up"))
    started = process_time()
    facelib.find_faces(photos)
    seconds = process_time() - started
    facelib.clean_photos(photos, out / "gallery").faces.to_csv(out / "faces.csv")
    (out / "seconds").write_text(str(seconds))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
