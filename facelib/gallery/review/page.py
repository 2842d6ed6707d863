"""Write the review page, and beside it the files that it loads as they come into view."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import numpy as np
import pandas as pd
from PIL import Image

from facelib.errors import InputError
from facelib.faces.photo import read_photo
from facelib.files import printable, replacing
from facelib.gallery.corrections import FORMAT_1_COLUMNS
from facelib.gallery.crawl import BOX, locate
from facelib.gallery.store import Stored, photo_root
from facelib.gallery.thumbnails import FACES_PER_CHUNK, FOLDER
from facelib.workers import run_all

_OURS = re.compile(r"(faces|photo|\.partial)-[0-9a-f]{32}\.(js|jpg)")
_NUMBERS = ["section", "part", *BOX, "confidence", "duplicate_group"]
_DOUBTFUL_BELOW = 0.9
_PREVIEW_PIXELS = 1024
_WORTH_WORKERS = 500
# Browsers do not turn an extended WebP by its EXIF, so only the simple kind is among these.
_BROWSERS_SHOW = re.compile(rb"(?s)\xff\xd8|\x89PNG|GIF8|BM|RIFF....WEBPVP8[ L]|....ftypavif")


def write_page(gallery: Stored, path: Path) -> None:
    faces = _in_page_order(gallery.faces)
    photos = faces.drop_duplicates("photo")
    previews = {sha256: f"photo-{sha256[:32]}.jpg" for sha256 in photos["sha256"]}
    present = {file.name for file in (path.parent / FOLDER).iterdir()}
    data = _page_data(gallery, faces, photos) | {
        "folder": FOLDER,
        "chunks": gallery.chunks,
        "facesPerChunk": FACES_PER_CHUNK,
        "previews": {sha256: file for sha256, file in previews.items() if file in present},
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    title = printable(Path(gallery.roots[0]).name)
    path.write_text(templates.get_template("page.html").render(title=title, data=data), "utf-8")


def remove_unused(home: Path, used: set[str]) -> None:
    for path in (home / FOLDER).iterdir():
        if _OURS.fullmatch(path.name) and path.name not in used:
            path.unlink()


def _in_page_order(faces: pd.DataFrame) -> pd.DataFrame:
    """By name; then doubtful, named and unnamed faces; then the least sure first."""
    named = faces["name"] != ""
    doubtful = (faces["status"] == "undecided") | (faces["confidence"] < _DOUBTFUL_BELOW)
    section = faces["name"].where(named, faces["given_name"])
    names = sorted(section.unique(), key=lambda name: (not name, name.casefold(), name))
    return faces.assign(
        section=pd.Index(names).get_indexer(section),
        heading=section,
        part=np.select([doubtful, named], [0, 1], 2),
        kept=faces["status"] == "kept",
    ).sort_values(["section", "part", "confidence", "kept"])


def _page_data(gallery: Stored, faces: pd.DataFrame, photos: pd.DataFrame) -> dict[str, Any]:
    headings = faces["heading"].unique()
    names = pd.Index([*headings, *faces["given_name"].unique(), ""]).unique()
    status, statuses = pd.factorize(faces["status"])
    matched = gallery.corrections["matched"]
    absolute, relative = gallery.roots
    return {
        "roots": [f"{quote(os.fsencode(relative))}/", f"{Path(absolute).as_uri()}/"],
        "alike": (gallery.scale.same_mean + gallery.scale.other_mean) / 2,
        "names": names.tolist(),
        "statuses": statuses.tolist(),
        "photos": {key: photos[key].tolist() for key in ("photo", "sha256", "width", "height")},
        "faces": {
            "photo": pd.Index(photos["photo"]).get_indexer(faces["photo"]).tolist(),
            "given": names.get_indexer(faces["given_name"]).tolist(),
            "status": status.tolist(),
            **{key: faces[key].tolist() for key in _NUMBERS},
        },
        "findings": gallery.findings.to_dict("records"),
        "skipped": gallery.skipped.to_numpy().tolist(),
        "corrections": gallery.corrections[FORMAT_1_COLUMNS].to_numpy().tolist(),
        "unmatched": np.flatnonzero(~matched).tolist(),
    }


def write_previews(gallery: Stored, home: Path) -> set[str]:
    """Write JPEG copies of the photos that a browser could not show or find; return the files."""
    folder, root = home / FOLDER, photo_root(gallery, home)
    photos = gallery.faces.drop_duplicates("photo")
    previews, missing = {}, {}
    for photo, sha256 in zip(photos["photo"].tolist(), photos["sha256"].tolist(), strict=True):
        if "\\" in photo or not _browsers_show(os.path.join(root, photo)):  # noqa: PTH118
            previews[sha256] = f"photo-{sha256[:32]}.jpg"
            if not (folder / previews[sha256]).exists():
                missing[folder / previews[sha256]] = locate(root, photo)
    tasks = [(source, target.absolute()) for target, source in missing.items()]
    list(run_all(_write_preview, tasks, label="previews", serial=len(tasks) < _WORTH_WORKERS))
    return set(previews.values())


def _browsers_show(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
            return bool(_BROWSERS_SHOW.match(stream.read(16)))
    except OSError:
        return True  # It went away during the run, and the page will say so.


def _write_preview(task: tuple[Path, Path]) -> None:
    source, target = task
    try:
        image = Image.fromarray(read_photo(source))
    except (InputError, OSError):
        return
    image.thumbnail((_PREVIEW_PIXELS, _PREVIEW_PIXELS))
    with replacing(target) as draft:
        image.save(draft, quality=85)
