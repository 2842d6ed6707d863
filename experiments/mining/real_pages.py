"""Mine the labelled real pages from dumps: python -m experiments.mining.real_pages

The labels are model-labelled, and the shipped model was fitted to them. So this shows that the
way through a dump loses nothing; notebook 20 tests the model on people whom it has not seen.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.datasets import local_set
from experiments.mining.dumps import Article, Photo, write_dump
from facelib.biography.labels import SUBJECT, UNKNOWN, read_labels
from facelib.biography.pages.local import read_page
from facelib.faces.record import overlap
from facelib.mining import mine

MIN_SIZE = 12  # Most labelled faces are under the paper's 40 pixels.
_BOX = ["x", "y", "w", "h"]
_SAME_FACE = 0.3


def marks() -> pd.DataFrame:
    """A row per labelled face: its `page`, and whether it is the `subject`, was `found`, was
    `marked` as the subject, and is the `largest` that was found in its image."""
    root = local_set("wikipedia")
    labels = read_labels(root / "labels.csv")
    rows = []
    for name, boxes in labels[labels["label"] != UNKNOWN].groupby("page"):
        faces = _mined(root / "pages" / str(name))
        for box in boxes.itertuples():
            seen = faces[faces["image"] == box.image]
            shared = overlap(np.array([[box.x, box.y, box.w, box.h]]), seen[_BOX].to_numpy())[0]
            match = seen.iloc[shared.argmax()] if shared.max(initial=0) >= _SAME_FACE else None
            marked = match is not None and bool(match["is_subject"])
            largest = match is not None and match.name == (seen["w"] * seen["h"]).idxmax()
            rows.append((name, box.label == SUBJECT, match is not None, marked, largest))
    return pd.DataFrame(rows, columns=["page", "subject", "found", "marked", "largest"])


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """Faces right, beside two baselines. A face that was not found counts as not the subject."""
    answers = {
        "Mined from a dump": table["marked"],
        "The largest face of each image": table["largest"],
        "Every face that was found": table["found"],
    }
    right = {name: int((answer == table["subject"]).sum()) for name, answer in answers.items()}
    return pd.DataFrame({"right": right, "labelled faces": len(table)}).rename_axis("method")


def _mined(folder: Path) -> pd.DataFrame:
    """Each page gets a dump of its own, since two versions of an article cannot share one."""
    page = read_page(folder)
    files = {image.wiki_filename.replace(" ", "_") or image.name: image for image in page.images}
    photos = [
        Photo(file, image.path.read_bytes(), image.caption, image.infobox)
        for file, image in files.items()
        if image.path
    ]
    with tempfile.TemporaryDirectory() as work:
        dump = write_dump(Path(work, "page.zim"), [Article(page.title, photos)])
        faces = mine(dump, Path(work, "faces"), min_size=MIN_SIZE).faces
    return faces.assign(image=[files[file].name for file in faces["wiki_file"]])


if __name__ == "__main__":
    print(summary(marks()).to_string())
