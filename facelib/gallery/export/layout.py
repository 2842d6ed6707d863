"""What an export's files are called."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd

from facelib.files import folder_name

MANIFEST = "manifest.csv"
# What both torchvision and Hugging Face's datasets take for an image.
_LOADED = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


@dataclass(frozen=True)
class Style:
    """What is written for a face: ``crops``, ``aligned`` or ``photos``."""

    kind: str = "crops"
    margin: float = 0.25
    """Added on each side of a crop, as a share of the box."""
    size: int | None = None
    """The side of an aligned crop, or the longer side of a plain one."""


def loads_everywhere(file: str) -> bool:
    return PurePath(file).suffix.lower() in _LOADED


def file_names(faces: pd.DataFrame, style: Style, *, numbered: bool) -> list[str]:
    """Paths that stay the same from run to run, and apart even where case is ignored.

    ``numbered`` gives LFW's NAME/NAME_0001.jpg, with no spaces, which its lists of pairs need.
    """
    homes, taken = {}, {MANIFEST}
    for name in sorted(set(faces["name"])):
        home = folder_name(re.sub(r"\s", "_", name) if numbered else name)
        while home.casefold() in taken:
            home += "_"
        homes[name] = home
        taken.add(home.casefold())
    paths, split = [], "split" in faces
    for face, number in zip(faces.itertuples(), faces.groupby("name").cumcount() + 1, strict=True):
        photo, home = PurePath(face.photo), homes[face.name]
        stem = f"{folder_name(photo.stem[:40])}-{face.sha256[:8]}"
        if numbered:
            file = f"{home}_{number:04}.jpg"
        elif style.kind != "photos":
            file = folder_name(f"{stem}-{face.x}-{face.y}.jpg")
        elif split and not loads_everywhere(face.photo):
            file = f"{stem}.png"
        else:
            file = folder_name(stem + photo.suffix)
        paths.append(f"{face.split}/{home}/{file}" if split else f"{home}/{file}")
    return paths
