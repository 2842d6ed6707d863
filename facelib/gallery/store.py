"""The stored gallery. docs/files.md describes format 1, which must open for ever."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib.clean.scale import Scale
from facelib.errors import InputError
from facelib.gallery.folders import GALLERY_FILE

FORMAT = 1
FACE_COLUMNS = [
    *("photo", "sha256", "x", "y", "w", "h"),
    *("given_name", "name", "confidence", "status", "duplicate_group"),
]
_TABLES = ("faces", "findings", "skipped", "corrections")


@dataclass(frozen=True, eq=False)
class Gallery:
    """Everything that one cleaning found, with n faces."""

    roots: tuple[str, ...]
    """Where the photos were: as a whole path, and as seen from the gallery's folder."""
    pipeline: str
    """The pipeline's key: its name, revision, and the hashes of its models or parameters."""
    gist: dict[str, Any]
    """The fitted parameters of the gist pipeline; empty for sface."""
    faces: pd.DataFrame
    """n rows: FACE_COLUMNS, the photo's ``width`` and ``height``, and its credits."""
    features: np.ndarray
    """(n, d)"""
    points: np.ndarray
    """(n, 5, 2), NaN if the detector finds none."""
    scale: Scale
    findings: pd.DataFrame
    skipped: pd.DataFrame
    corrections: pd.DataFrame
    """Every correction ever given, oldest first, whether or not its photo is there today."""

    @property
    def kind(self) -> str:
        """The value of ``--features`` that made it."""
        return "gist" if self.gist else "sface"


def field_values(record: Any) -> dict[str, Any]:
    """A dataclass as a dictionary, without the deep copies of `dataclasses.asdict`."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


def save_gallery(gallery: Gallery, path: Path) -> None:
    arrays: dict[str, Any] = {"features": gallery.features, "points": gallery.points}
    for group, values in (("scale", field_values(gallery.scale)), ("gist", gallery.gist)):
        arrays |= {f"{group}.{name}": value for name, value in values.items()}
    for table in _TABLES:
        for name, column in getattr(gallery, table).items():
            if pd.api.types.is_numeric_dtype(column):
                arrays[f"{table}.{name}"] = column.to_numpy()
            else:
                # NumPy would pad every cell to the longest, at four bytes a character.
                arrays[f"{table}.{name}"], texts = pd.factorize(column, use_na_sentinel=False)
                arrays[f"texts.{table}.{name}"] = _as_json(texts.tolist())
    # A zip file checks its members but not its list of them, so the header repeats that list.
    header = _as_json({"pipeline": gallery.pipeline, "roots": gallery.roots, "keys": list(arrays)})
    with path.open("wb") as stream:
        np.savez(stream, format=FORMAT, header=header, **arrays)


def load_gallery(source: Path) -> Gallery:
    """Open a gallery's folder, or the gallery.npz in it."""
    path = source / GALLERY_FILE if source.is_dir() else source
    if not path.is_file():
        raise InputError(f"{source} is not a gallery; `facelib clean PHOTOS --out` makes one")
    with path.open("rb") as stream:
        try:
            stored = np.load(stream, allow_pickle=False)
            version = int(stored["format"])
            if version <= FORMAT:
                return _decode(stored)
        except MemoryError:
            raise
        except Exception as error:  # zipfile, NumPy and json each have their own for broken bytes.
            raise InputError(
                f"{path} is damaged, or not a facelib gallery. Restore it from a copy, or move it "
                "away and run `facelib clean` again, with your corrections file if you have one"
            ) from error
    raise InputError(f"{path} has format {version}, and needs a newer version of facelib")


def _as_json(value: Any) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _decode(stored: np.lib.npyio.NpzFile) -> Gallery:
    header = json.loads(stored["header"].tobytes())

    def group(name: str) -> dict[str, Any]:
        keys = [key for key in header["keys"] if key.startswith(f"{name}.")]
        arrays = {key.removeprefix(f"{name}."): stored[key] for key in keys}
        return {key: array if array.ndim else array.item() for key, array in arrays.items()}

    def table(name: str) -> pd.DataFrame:
        columns = group(name)
        for column, texts in group(f"texts.{name}").items():
            cells = np.array(json.loads(texts.tobytes()), object)[columns[column]]
            columns[column] = pd.Series(cells, dtype=object)
        return pd.DataFrame(columns)

    gallery = Gallery(
        roots=tuple(header["roots"]),
        pipeline=header["pipeline"],
        gist=group("gist"),
        features=stored["features"],
        points=stored["points"],
        scale=Scale(**group("scale")),
        **{name: table(name) for name in _TABLES},
    )
    if not len(gallery.faces[FACE_COLUMNS]) == len(gallery.features) == len(gallery.points):
        raise ValueError("the arrays differ in length")
    return gallery
