"""What an export's files are called, and the list of pairs that refers to them."""

import re
from pathlib import PurePosixPath

import pandas as pd

from facelib.credits import CREDIT_COLUMNS
from facelib.faces.crawl import BOX
from facelib.layout import crop_name, new_folder, photo_stem
from facelib.pairs import draw_pairs
from facelib.spelling import name_key

MANIFEST, CARD, PAIRS = "manifest.csv", "README.md", "pairs.txt"
COLUMNS = [
    *("file", "name", "photo", "sha256", *BOX),
    *("confidence", "status", "duplicate_group", *CREDIT_COLUMNS),
]


def file_names(faces: pd.DataFrame, kind: str, *, numbered: bool) -> list[str]:
    """Paths that stay the same from run to run. Whole photos need their `suffix`.

    ``numbered`` gives LFW's NAME/NAME_0001.jpg, with no spaces, which its lists of pairs need.
    Each folder's numbers start at 1 and have no gaps, since readers count the files.
    """
    taken = {name_key(file) for file in (MANIFEST, CARD, PAIRS)}
    homes = {
        name: new_folder(re.sub(r"\s", "_", name) if numbered else name, taken)
        for name in sorted(set(faces["name"]))
    }
    own = faces["name"].map(homes)
    folders = faces["split"] + "/" + own if "split" in faces else own
    numbers = folders.groupby(folders).cumcount() + 1
    paths = []
    for face, folder, number in zip(faces.itertuples(), folders, numbers, strict=True):
        if numbered:
            file = f"{homes[face.name]}_{number:04}.jpg"
        elif kind == "photos":
            file = photo_stem(face.photo, face.sha256) + face.suffix
        else:
            file = crop_name(face.photo, face.sha256, face.x, face.y)
        paths.append(f"{folder}/{file}")
    return paths


def pairs_text(faces: pd.DataFrame, total: int, seed: int) -> str:
    """LFW's pairs.txt, of the test faces or else of all. They need their `unit` and `who`.

    The format knows a person by one folder, so of someone's several names only the fullest is used.
    """
    if "split" in faces:
        faces = faces[faces["split"] == "test"]
    faces = faces.sort_values(["size", "file"], ascending=[False, True])
    counts = faces.groupby(["who", "name"]).size().sort_values(kind="stable").reset_index()
    faces = faces[faces["name"].isin(counts.groupby("who")["name"].last())]
    pairs = draw_pairs(faces["name"], faces["unit"], total, seed)
    stems = [PurePosixPath(file).stem.rpartition("_") for file in faces["file"]]
    folds = pairs["fold"].nunique()
    lines = [f"{folds}\t{len(pairs) // (2 * folds)}"]
    for first, second, same in zip(pairs["first"], pairs["second"], pairs["same"], strict=True):
        (a, _, i), (b, _, j) = stems[first], stems[second]
        lines.append(f"{a}\t{int(i)}\t{int(j)}" if same else f"{a}\t{int(i)}\t{b}\t{int(j)}")
    return "\n".join([*lines, ""])
