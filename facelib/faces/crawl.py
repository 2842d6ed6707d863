"""The one reader of a user's photos: which there are, and the name that each was filed under.

No photo is opened here, and a folder is listed without NumPy or pandas, so that a run with
nothing to do can tell in a moment.
"""

import os
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from facelib.errors import InputError
from facelib.files import PathLike, Table, printable, read_table
from facelib.folders import is_output

Photos: TypeAlias = Table | Iterable[PathLike]

BOX = ["x", "y", "w", "h"]

# What file managers, archivers and network drives leave among a user's folders.
_NOT_PHOTOS = {
    *("sources.csv", "thumbs.db", "desktop.ini", "icon\r", "__macosx", "__pycache__", "lost+found"),
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"),
    *("$recycle.bin", "recycler", "system volume information"),
}
_NUMBER = r"-?[0-9]{1,6}([.,][0-9]+)?([eE][+-]?0*[0-3])?"
_MAYBE_THOUSANDS = r"[1-9][.,][0-9]{3}"
_NOT_A_NAME = re.compile(
    r"(train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval|data|images|photos|faces)"
    r"([ _-]?(data|set|images|\d+))*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Crawl:
    """Photos by their path from ``root``, as `printable` text. One may be listed twice."""

    root: Path
    photos: list[str]
    names: list[str]
    """Each photo's name as typed; "" if it has none."""
    listed: list[str]
    """Every name, even one without a photo."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Paths that were left out, each with the reason."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The other columns of a table, such as credits."""
    boxes: list[list[int]] = field(default_factory=list)
    """Of a table with a row for each face."""

    @property
    def paths(self) -> list[Path]:
        return [locate(self.root, photo) for photo in self.photos]


def locate(root: Path, photo: str) -> Path:
    """The file that a `printable` path stands for.

    A typed path may also have Windows' separators, or accents in another Unicode form.
    """
    path = root / os.fsdecode(photo.encode())
    if (photo.isascii() and "\\" not in photo) or os.path.lexists(path):
        return path
    raw = re.sub(rb"\\x([89a-f][0-9a-f])", lambda byte: bytes([int(byte[1], 16)]), photo.encode())
    if os.path.lexists(undecodable := root / os.fsdecode(raw)):
        return undecodable
    path = root
    for part in Path(photo.replace("\\", "/")).parts:
        forms = [part, unicodedata.normalize("NFC", part), unicodedata.normalize("NFD", part)]
        places = [path / os.fsdecode(form.encode()) for form in forms]
        path = next(filter(os.path.lexists, places), places[0])
    return path


def read_crawl(source: Table, out: Path | None = None, *, boxes: bool = False) -> Crawl:
    """Read a folder with a folder for each name, or a table with ``photo`` and ``name``.

    A folder that is only there to hold the gallery ``out`` is not a name. With ``boxes``, the
    table has a row for each face.
    """
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    if path and not path.exists():
        raise InputError(f"{path}: no such folder or file")
    if path and path.is_dir():
        if boxes:
            raise InputError(
                f"with `embeddings`, {path} must be a table with a row for each face and the "
                "columns photo, name, x, y, w and h; this is a folder"
            )
        crawl = _from_folder(path, out)
    else:
        crawl = _from_table(source, ["photo", "name", *(BOX if boxes else [])])
    if not any(crawl.names):
        raise InputError(
            f"{path or '`photos`'}: no photo with a name. Expected a folder of photos for each "
            "name, or a table with the columns photo and name"
        )
    return crawl


def list_photos(source: Photos) -> list[tuple[Path, str]]:
    """Each photo, with its name or "", of a photo, a folder, a table or a list of those."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.exists():
            raise InputError(f"{path}: no such photo or folder")
        if path.is_dir():
            if found := [(locate(path, photo), _name_of(photo)) for photo, _ in _walk(path)]:
                return found
            raise InputError(f"{path}: the folder holds no photo")
        if path.suffix.lower() not in (".csv", ".tsv"):
            return [(path, "")]
    elif not hasattr(source, "columns"):
        if not isinstance(source, Iterable) or isinstance(source, bytes) or _is_image(source):
            raise InputError("`photos` must be the path of a photo, a folder or a table, or a list")
        return [pair for item in source for pair in list_photos(item)]
    crawl = _from_table(source, ["photo"])
    return list(zip(crawl.paths, crawl.names, strict=True))


def read_box(cells: list[str], place: str) -> list[int]:
    """Whole pixels, from the cells that a spreadsheet or a detector wrote."""
    for column, text in zip(BOX, cells, strict=True):
        if not re.fullmatch(_NUMBER, text) or re.fullmatch(_MAYBE_THOUSANDS, text):
            raise InputError(f"{place}: {column} is {text!r}; write whole pixels, as in 1250")
    return [round(float(text.replace(",", "."))) for text in cells]


def _is_image(source: object) -> bool:
    return getattr(source, "ndim", 1) > 1


def _name_of(photo: str) -> str:
    name, inside, _ = photo.partition("/")
    return name if inside else ""


def _from_table(source: Table, required: list[str]) -> Crawl:
    is_file = isinstance(source, str | os.PathLike)
    root = Path(source).expanduser().parent.resolve() if is_file else Path.cwd()
    rows, where = read_table(source, required, "photos")
    rows = rows if "name" in rows else rows.assign(name="")
    blank, boxes = rows.index[rows["photo"] == ""], []
    if "x" not in required:
        rows = rows.drop(blank).drop_duplicates(["photo", "name"])
    elif len(blank):
        raise InputError(f"{where} {blank[0]}: no photo; each row of `embeddings` needs one")
    else:
        for line, *cells in rows[BOX].itertuples():
            boxes.append(read_box(cells, f"{where} {line}"))
            if min(boxes[-1][2:]) < 1:
                raise InputError(f"{where} {line}: the box has no width or no height")
    skipped = [("", f"line {line} of the table names no photo") for line in blank]
    columns = {column: cells.tolist() for column, cells in rows.items()}
    photos, names = columns.pop("photo"), [name.strip() for name in columns.pop("name")]
    return Crawl(root, photos, names, sorted(set(names) - {""}), skipped, columns, boxes)


def _from_folder(folder: Path, out: Path | None) -> Crawl:
    root = folder.resolve()
    photos, skipped = [], []
    for photo, problem in _walk(root):
        if problem or not _name_of(photo):
            skipped.append((photo, problem or "not in a name's folder"))
        else:
            photos.append(photo)
    _check_layout(folder, photos)
    homes = [e for e in _entries(root) if not (out and out.resolve().is_relative_to(e))]
    listed = [printable(home.name) for home in homes if Path(home).is_dir()]
    return Crawl(root, photos, list(map(_name_of, photos)), listed, skipped)


def _check_layout(folder: Path, photos: list[str]) -> None:
    """The names may lie one level down. A person's own subfolders can look the same."""
    flat = {_name_of(photo) for photo in photos if photo.count("/") == 1}
    nested = {_name_of(photo): photo for photo in photos if _name_of(photo) not in flat}
    generic = [name for name in nested if _NOT_A_NAME.fullmatch(name)]
    if generic or (nested and not flat):
        top, inner, _ = nested[(generic or [*nested])[0]].split("/", 2)
        message = (
            f"{folder} should hold a folder for each name, but its photos lie one level further "
            f"down, as in {top}/{inner}/. If {inner!r} is the name and not {top!r}, give "
            f"{folder / top} instead, or a table with the columns photo and name"
        )
        if generic and not flat:
            raise InputError(message)
        warnings.warn(message, stacklevel=1)


def _walk(
    folder: Path, prefix: str = "", above: tuple[Path, ...] = ()
) -> Iterator[tuple[str, str]]:
    """Yield each file at any depth with "", and each folder left out with the reason.

    Links are followed. Hidden files and facelib's own output are passed over in silence.
    """
    above = (*above, folder.resolve())
    for entry in _entries(folder):
        relative = prefix + printable(entry.name)
        try:
            if not entry.is_dir():
                yield relative, ""
            elif any(seen.is_relative_to(os.path.realpath(entry)) for seen in above):
                yield relative, "a link back to a folder that holds it"
            else:
                yield from _walk(Path(entry), f"{relative}/", above)
        except OSError as error:
            yield relative, f"cannot be read ({error.strerror})"


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [
            entry
            for entry in sorted(entries, key=lambda entry: entry.name)
            if not entry.name.startswith(".")
            and entry.name.lower() not in _NOT_PHOTOS
            and not (entry.is_dir(follow_symlinks=False) and is_output(Path(entry)))
        ]
