"""gallery.npz. docs/files.md describes its formats, each of which must open for ever."""

import json
import zlib
from dataclasses import dataclass, fields
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from facelib.clean.scale import Scale
from facelib.errors import InputError
from facelib.faces.crawl import BOX, locate
from facelib.folders import GALLERY_FILE
from facelib.gallery import earlier
from facelib.gallery.corrections import COLUMNS, FORMAT_1_COLUMNS, FORMAT_2_COLUMNS, NO_CORRECTIONS
from facelib.gallery.replay import Said, replay
from facelib.spelling import name_key

FORMAT = 3
FACE_COLUMNS = [
    *("photo", "sha256", "x", "y", "w", "h"),
    *("given_name", "name", "confidence", "status", "duplicate_group"),
]
# The fields of `Stored`, and where the file keeps them.
_HEADER = ("roots", "features", "pipeline", "listed", "identity", "thumbnails", "chunks")
_TABLES = {
    name: name for name in ("faces", "listing", "compared", "findings", "skipped", "changes")
}
_TABLES["log"] = "corrections"


class Damaged(InputError):
    """The file is there, and cannot be read."""


@dataclass(frozen=True, eq=False)
class Found:
    """What a run found in the photos: n faces. No correction changes any of it."""

    folder: Path
    """Where the gallery is now. It is not stored, so that a gallery can move."""
    roots: list[str]
    """Where the photos were: as a whole path, and as seen from the gallery's folder."""
    features: str
    """The pipeline's name, or the path of the user's model; "" for the user's embeddings."""
    pipeline: str
    """The pipeline's key: its name, revision, and the hashes of its models or parameters."""
    fitted: dict[str, Any]
    """What the pipeline learnt from these photos."""
    listed: list[str]
    """Every name of the crawl, even one without a face."""
    faces: pd.DataFrame
    """n rows: the photo with its hash, size and credits, the box, and measures of the face."""
    listing: pd.DataFrame
    """``face`` and ``given_name``: a row for each name that a face was filed under."""
    embeddings: np.ndarray
    """(n, d)"""
    points: np.ndarray
    """(n, 5, 2), NaN if the detector finds none."""
    skipped: pd.DataFrame
    compared: pd.DataFrame
    """What `find_copies` made of pairs of faces, which spares the next run their pixels."""


@dataclass(frozen=True, eq=False)
class Stored(Found):
    """The same with its names decided, which adds columns to ``faces``."""

    scale: Scale
    findings: pd.DataFrame
    changes: pd.DataFrame
    log: pd.DataFrame
    """The log of corrections that was applied."""
    identity: str
    """Tells this gallery from others. It stays through every run, and gives nothing away."""
    thumbnails: str
    """The file that holds them, in the order of ``faces``; "" before format 3."""
    chunks: list[str]
    """The scripts from which review.html loads its pictures."""
    earlier_rows: pd.DataFrame | None = None
    """Until the next decision, the rows of format 1, which answered once per face and name."""

    @cached_property
    def said(self) -> Said:
        return replay(self.log, self.faces, self.listed)

    @cached_property
    def corrections(self) -> pd.DataFrame:
        """Those in force, whether or not their photo is there today."""
        rows = self.said.log[self.said.log["in_force"]].reset_index(drop=True)
        names = {name_key(name) for name in {*self.listed, *rows["name"]} - {""}}
        matched = (rows["face"] >= 0) | rows["old_name"].map(name_key).isin(names)
        return rows[FORMAT_2_COLUMNS].assign(matched=matched)

    @property
    def faces_csv(self) -> pd.DataFrame:
        if self.earlier_rows is not None:
            return self.earlier_rows[FACE_COLUMNS]
        rows = self.faces[FACE_COLUMNS].iloc[self.listing["face"]]
        return rows.assign(given_name=self.listing["given_name"].to_numpy())


def field_values(record: Any) -> dict[str, Any]:
    """A dataclass as a dictionary, without the deep copies of `dataclasses.asdict`."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


def photo_root(found: Found) -> Path:
    """The photos may have stayed where they were, or have moved along with the gallery."""
    sample = found.faces["photo"].iloc[:: 1 + len(found.faces) // 20]
    roots = [(found.folder / root).resolve() for root in found.roots]
    return max(roots, key=lambda root: sum(locate(root, photo).exists() for photo in sample))


def save_gallery(stored: Stored, path: Path) -> None:
    arrays: dict[str, Any] = {"features": stored.embeddings, "points": stored.points}
    arrays["changed"] = stored.changes.index.to_numpy(int)
    for group, values in (("scale", field_values(stored.scale)), ("fitted", stored.fitted)):
        arrays |= {f"{group}.{name}": value for name, value in values.items()}
    for field, table in _TABLES.items():
        for name, column in getattr(stored, field).items():
            if pd.api.types.is_numeric_dtype(column):
                arrays[f"{table}.{name}"] = column.to_numpy()
            else:
                # NumPy would pad every cell to the longest, at four bytes a character.
                arrays[f"{table}.{name}"], texts = pd.factorize(column, use_na_sentinel=False)
                arrays[f"texts.{table}.{name}"] = _as_json(texts.tolist())
    # A zip file checks its members but not its list of them, so the header repeats that list.
    header = _as_json({name: getattr(stored, name) for name in _HEADER} | {"keys": list(arrays)})
    with path.open("wb") as stream:
        np.savez(stream, format=FORMAT, header=header, **arrays)


def load_gallery(source: Path) -> Stored:
    """Open a gallery's folder, or the gallery.npz in it."""
    path = source / GALLERY_FILE if source.is_dir() else source
    if not path.is_file():
        raise InputError(f"{source} is not a gallery; `clean_photos` makes one")
    with path.open("rb") as stream:
        try:
            archive = np.load(stream, allow_pickle=False)
            version = int(archive["format"])
            if version < 3:
                earlier.make_private(path)
            if version <= FORMAT:
                return _decode(archive, version, path.parent.resolve())
        except MemoryError:
            raise
        except Exception as error:  # zipfile, NumPy and json each have their own for broken bytes.
            raise Damaged(
                f"{path} is damaged, or not a facelib gallery. Run `clean_photos` into its folder "
                "again, which keeps its corrections"
            ) from error
    raise InputError(f"{path} has format {version}, and needs a newer version of facelib")


def salvage_log(path: Path) -> pd.DataFrame | None:
    """The corrections in a damaged gallery.npz, if their own bytes are whole.

    Each member is found by its own header, since the archive's directory may be the damaged part.
    """
    content, members = path.read_bytes(), {}
    for key in (f"{kind}corrections.{column}" for column in COLUMNS for kind in ("", "texts.")):
        name = f"{key}.npy".encode()
        # A header ends with the lengths of the name and of NumPy's 20 extra bytes, then the name.
        start = content.find(bytes([len(name), 0, 20, 0]) + name) + 4
        if start >= 30:
            extra, body = start + len(name), start + len(name) + 20
            data = content[body : body + int.from_bytes(content[extra + 4 : extra + 12], "little")]
            if zlib.crc32(data).to_bytes(4, "little") != content[start - 16 : start - 12]:
                return None
            members[key] = np.load(BytesIO(data))
    log = _table(members, "corrections")
    texts = {f"texts.corrections.{column}" for column in log if column not in BOX}
    formats = map(set, (FORMAT_1_COLUMNS, FORMAT_2_COLUMNS, COLUMNS))
    if set(log) not in formats or (len(log) and not texts <= set(members)):
        return None
    if not len(log):
        return NO_CORRECTIONS
    return log if "decided_at" in log else earlier.log(log)


def _as_json(value: Any) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _group(arrays: dict[str, np.ndarray], name: str) -> dict[str, Any]:
    return {
        key.removeprefix(f"{name}."): array if array.ndim else array.item()
        for key, array in arrays.items()
        if key.startswith(f"{name}.")
    }


def _table(arrays: dict[str, np.ndarray], name: str) -> pd.DataFrame:
    columns = _group(arrays, name)
    for column, texts in _group(arrays, f"texts.{name}").items():
        if column in columns:
            cells = np.array(json.loads(texts.tobytes()), object)[columns[column]]
            columns[column] = pd.Series(cells, dtype=object)
    return pd.DataFrame(columns)


def _decode(archive: np.lib.npyio.NpzFile, version: int, folder: Path) -> Stored:
    values = json.loads(archive["header"].tobytes())
    arrays = {key: archive[key] for key in values.pop("keys")}
    values |= {field: _table(arrays, table) for field, table in _TABLES.items()}
    values |= {"embeddings": arrays["features"], "points": arrays["points"]}
    values["fitted"] = _group(arrays, "gist" if version == 1 else "fitted")
    values["changes"].index = arrays.get("changed", [])
    if not len(values["faces"][FACE_COLUMNS]) == len(values["embeddings"]) == len(values["points"]):
        raise ValueError("the arrays differ in length")
    if version < 2:
        values = earlier.from_format_1(values)
    if version < 3:
        values = earlier.from_format_2(values)
    return Stored(**values, folder=folder, scale=Scale(**_group(arrays, "scale")))
