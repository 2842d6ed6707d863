"""Fetch today's versions of the Wikipedia biographies that the published results used.

The originals came from PDF exports and have no address. A picture that a page still shows is
given the size that it had then, so that our labels' boxes apply to it.
"""

import json
import tempfile
import time
from pathlib import Path

import pandas as pd
from PIL import Image

from experiments import datasets
from experiments.downloads import LISTS
from facelib.biography.pages.inputs import WIKIPEDIA_API
from facelib.biography.pages.live import fetch_pages
from facelib.biography.pages.page import Page
from facelib.credits import write_credits
from facelib.errors import InputError, Unavailable
from facelib.faces.photo import read_photo
from facelib.files import write_csv
from facelib.wikimedia.client import Client, Refused

_WIDTH = 250  # Of a thumbnail in an article.
_SAME_SHAPE = 0.03  # A picture whose height differs by more has been cropped since.


def fetch_biographies(contact: str, api_url: str | None = None) -> Path:
    """Write the set's folder, whole or not at all. Downloaded pictures are kept for a retry."""
    folder = datasets.download_folder("wikipedia")
    if folder.exists():
        raise InputError(f"{folder} is already there; move it away to fetch the pages again")
    client = Client(api_url or WIKIPEDIA_API.format(language="en"), contact)
    labels = pd.read_csv(LISTS / "labels" / "wikipedia.csv")
    known = pd.read_csv(LISTS / "sources" / "wikipedia.csv")
    # Some people had two versions. The later comes first, unless only the earlier is labelled.
    known["labelled"] = known["page"].isin(labels["page"])
    known = known.sort_values(["labelled", "page"], ascending=False, kind="stable")

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as work:
        draft, kept = Path(work) / "set", []
        for title, pictures in known.groupby("title"):
            try:
                (page,) = fetch_pages(client, str(title))
            except Refused as reason:
                print(f"Going on without {reason}", flush=True)
                continue
            assert isinstance(page, Page)  # Only a category's members come as `Skipped`.
            name = pictures["page"].iloc[0]
            for file, old in _save(page, pictures, draft / "pages" / name).items():
                boxes = labels[(labels["page"] == old["page"]) & (labels["image"] == old["image"])]
                kept += boxes.assign(page=name, image=file).to_dict("records")
            print(f"  {title}: {len(page.images)} pictures", flush=True)
        if not kept:
            raise Unavailable("no labelled picture could be fetched")
        write_csv(pd.DataFrame(kept), draft / "labels.csv")
        draft.rename(folder)
    print(
        f"{len(kept)} labelled faces are on today's pages, where the published results had "
        f"{len(labels)}. Pictures and captions have changed, so your numbers will differ."
    )
    return folder


def _save(page: Page, known: pd.DataFrame, folder: Path) -> dict[str, pd.Series]:
    """Write `page.json` and the pictures. Return the row of `known` for each that is unchanged."""
    folder.mkdir(parents=True)
    entries, credits, unchanged = [], {}, {}
    for number, image in enumerate(page.images):
        file = f"{number:02}.jpg"
        entries.append(
            {
                "file": file,
                "wiki_filename": image.wiki_filename,
                "caption": image.caption,
                "infobox": image.infobox,
            }
        )
        if image.path is None:
            print(f"  {page.title}: no {image.wiki_filename}: {image.problem}", flush=True)
            continue
        picture = Image.fromarray(read_photo(image.path))
        shape = picture.height / picture.width
        same = known[
            (known["wiki_filename"] == image.wiki_filename.replace(" ", "_"))
            & ((known["height"] / known["width"] / shape - 1).abs() < _SAME_SHAPE)
        ]
        size = (_WIDTH, max(1, round(_WIDTH * shape)))
        if len(same):
            unchanged[file] = old = same.iloc[0]
            size = (int(old["width"]), int(old["height"]))
        picture.resize(size, Image.Resampling.LANCZOS).save(folder / file, quality=90)
        credits[file] = image.credit
    record = {"title": page.title, "fetched": time.strftime("%Y-%m-%d"), "images": entries}
    (folder / "page.json").write_text(json.dumps(record, indent=1), encoding="utf-8")
    write_credits(folder, credits)
    return unchanged
