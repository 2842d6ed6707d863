"""Tell that a gallery is up to date from the state of files alone, without opening any."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from facelib.faces.crawl import Crawl
from facelib.files import replacing
from facelib.folders import GALLERY_FILE, GALLERY_MARK


@dataclass(frozen=True)
class Stamp:
    """What the last complete run read, wrote and said. Losing it only costs a run."""

    inputs: str = ""
    outputs: str = ""
    features: str = ""
    corrections: str = ""
    """A digest of the corrections that the run was given, if any."""
    log: str = ""
    """The state of the stored corrections when the run read them."""
    messages: list[str] = field(default_factory=list)


def read_stamp(folder: Path) -> Stamp:
    try:
        return Stamp(**json.loads((folder / GALLERY_MARK).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Stamp()


def write_stamp(folder: Path, stamp: Stamp) -> None:
    with replacing(folder / GALLERY_MARK) as draft:
        draft.write_text(json.dumps(asdict(stamp)))


def input_state(crawl: Crawl) -> str:
    """Changes with the listing, a photo, its credits, or facelib (which pins the models)."""
    photos = crawl.paths
    credits = [Path(folder, "sources.csv") for folder in {os.path.split(p)[0] for p in photos}]
    package = Path(__file__).parents[1]
    code = [path for path in package.rglob("*.*") if path.parent.name != "__pycache__"]
    return file_state([*photos, *sorted(credits), *sorted(code)], ascii(crawl))


def output_state(out: Path, features: str) -> str:
    """Changes with any file that a run writes, and with the user's model."""
    names = [GALLERY_FILE, "faces.csv", "findings.csv", "skipped.csv", "review.html"]
    model = [Path(features)] if Path(features).is_absolute() else []
    pictures = sorted([*out.glob("thumbnails-*"), *out.glob("review-files/*")])
    return file_state([*(out / name for name in names), *pictures, *model])


def file_state(paths: Iterable[Path], extra: str = "") -> str:
    """A digest of where these files are and when they last changed in any way."""
    digest = hashlib.sha256(extra.encode())
    for path in paths:
        try:
            info = path.stat()
            state = f"{info.st_ino} {info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"
        except (OSError, ValueError):
            state = "absent"
        digest.update(bytes(path) + f"\0{state}\0".encode())
    return digest.hexdigest()
