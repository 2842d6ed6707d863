"""The one reader of a user's photos: which there are, and the name that each was filed under.

No photo is opened here, and a folder is listed without NumPy or pandas, so that a run with
nothing to do can tell in a moment.
"""

import os
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn, TypeAlias

from facelib.credits import credit_column
from facelib.errors import InputError
from facelib.faces.given_names import check_single, layout_problem, read_name, without_bytes
from facelib.files import PathLike, Table, printable, read_table
from facelib.folders import is_output
from facelib.reach import obstacle
from facelib.spelling import usual_spellings

Photos: TypeAlias = Table | Iterable[PathLike]

BOX = ["x", "y", "w", "h"]

# What file managers, archivers and network drives leave among a user's folders.
_NOT_PHOTOS = {
    *("sources.csv", "thumbs.db", "desktop.ini", "icon\r", "__macosx", "__pycache__", "lost+found"),
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"),
    *("$recycle.bin", "recycler", "system volume information"),
}
_NUMBER = re.compile(r"-?[0-9]{1,6}([.,][0-9]+)?([eE](-[0-9]+|\+?0*[0-3]))?")
_MAYBE_THOUSANDS = re.compile(r"[1-9][.,][0-9]{3}")
_OUT_OF_REACH = "out of reach"
_FRACTIONS = (
    "the box is about one pixel wide. If it is given in fractions from 0 to 1, multiply x and w "
    "by the photo's width, and y and h by its height"
)


@dataclass(frozen=True)
class Crawl:
    """Photos by their path from ``root``, as `printable` text. One may be listed twice."""

    root: Path
    photos: list[str]
    names: list[str]
    """Each photo's name, in one spelling per person; "" if it has none."""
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
    path = _existing(source, "folder or file") if isinstance(source, str | os.PathLike) else None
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
        _refuse_unnamed(path, crawl)
    spelling = usual_spellings([*crawl.names, *crawl.listed])
    listed = sorted({spelling[name] for name in crawl.listed} - {""})
    return replace(crawl, names=[spelling[name] for name in crawl.names], listed=listed)


def list_photos(source: Photos, *, named: bool = False) -> list[tuple[Path, str]]:
    """Each photo, with its name or "", of a photo, a folder, a table or a list of those.

    With ``named`` the names are to be learnt from, so a folder is read and checked as a crawl.
    """
    pairs = _listed(source, named)
    spelling = usual_spellings(name for _, name in pairs)
    return [(path, spelling[name]) for path, name in pairs]


def read_box(cells: list[str], place: str, decimal_marks: str = "") -> list[int]:
    """Whole pixels, from the cells that a spreadsheet or a detector wrote.

    1.250 may mean 1250. It is a fraction if another cell, or ``decimal_marks``, shows that mark
    to be the decimal one.
    """
    for column, text in zip(BOX, cells, strict=True):
        unclear = _MAYBE_THOUSANDS.fullmatch(text) and text[1] not in decimal_marks + _marks(cells)
        if unclear or not _NUMBER.fullmatch(text):
            raise InputError(f"{place}: {column} is {text!r}; write whole pixels, as in 1250")
    box = [float(text.replace(",", ".")) for text in cells]
    if max(box) < 2 and not all(number.is_integer() for number in box):
        raise InputError(f"{place}: {_FRACTIONS}")
    return [round(number) for number in box]


def _marks(cells: Iterable[str]) -> str:
    """The decimal marks of the cells that cannot mean thousands."""
    plain = "".join(cell for cell in cells if not _MAYBE_THOUSANDS.fullmatch(cell))
    return "".join(mark for mark in ".," if mark in plain)


def _refuse_unnamed(path: Path | None, crawl: Crawl) -> NoReturn:
    for photo, problem in crawl.skipped:
        if problem.startswith(_OUT_OF_REACH):
            raise InputError(f"{photo}: {problem}")
    raise InputError(
        f"{path or '`photos`'}: no photo with a name. Expected a folder of photos for each "
        "name, or a table with the columns photo and name"
    )


def _listed(source: Photos, named: bool) -> list[tuple[Path, str]]:
    if isinstance(source, str | os.PathLike):
        path = _existing(source, "photo or folder")
        if path.is_dir():
            return _in_folder(path, named)
        if path.suffix.lower() not in (".csv", ".tsv"):
            return [(path, "")]
    elif not hasattr(source, "columns"):
        if not isinstance(source, Iterable) or isinstance(source, bytes) or _is_image(source):
            raise InputError("`photos` must be the path of a photo, a folder or a table, or a list")
        return [pair for item in source for pair in _listed(item, named)]
    crawl = _from_table(source, ["photo", "name"] if named else ["photo"])
    return list(zip(crawl.paths, crawl.names, strict=True))


def _in_folder(folder: Path, named: bool) -> list[tuple[Path, str]]:
    found = dict(_walk(folder))
    photos = [photo for photo, problem in found.items() if not problem]
    missed = [f"{locate(folder, photo)}: {problem}" for photo, problem in found.items() if problem]
    if not photos:
        raise InputError(missed[0] if missed else f"{folder}: the folder holds no photo")
    reached = {photo.partition("/")[0] for photo in found}
    empty = [Path(entry) for entry in _entries(folder) if printable(entry.name) not in reached]
    missed += [why for home in empty if (why := _unreachable(home / "photo", folder))]
    for message in missed:
        warnings.warn(message, stacklevel=1)
    if named:
        _check_names(folder, photos)
    elif layout_problem(folder, photos)[1]:
        return [(locate(folder, photo), "") for photo in photos]
    return [(locate(folder, photo), _name_of(photo)) for photo in photos]


def _existing(source: PathLike, kind: str) -> Path:
    path = Path(source).expanduser()
    if not path.exists():
        linked = any(place.is_symlink() for place in (path, *path.parents))
        why = _unreachable(path, Path(path.absolute().anchor)) if linked else ""
        raise InputError(f"{path}: {why or f'no such {kind}'}")
    return path


def _unreachable(path: Path, root: Path) -> str:
    why = obstacle(path, root)
    return f"{_OUT_OF_REACH}: {printable(why)}" if why else ""


def _is_image(source: object) -> bool:
    return getattr(source, "ndim", 1) > 1


def _name_of(photo: str) -> str:
    name, inside, _ = photo.partition("/")
    return name if inside else ""


def _from_table(source: Table, required: list[str]) -> Crawl:
    is_file = isinstance(source, str | os.PathLike)
    root = Path(source).expanduser().parent.resolve() if is_file else Path.cwd()
    rows, where = read_table(source, required, "photos")
    names: dict[str, str] = {}
    for line, cell in rows["name"].drop_duplicates().items() if "name" in rows else ():
        names[cell] = read_name(cell, f"{where} {line}")
    check_single(set(names.values()), source if is_file else "`photos`")
    rows = rows.assign(
        photo=rows["photo"].map(without_bytes), name=rows["name"].map(names) if names else ""
    )
    blank, boxes = rows.index[rows["photo"] == ""], []
    if "x" not in required:
        rows = rows.drop(blank).drop_duplicates(["photo", "name"])
    elif len(blank):
        raise InputError(f"{where} {blank[0]}: no photo; each row of `embeddings` needs one")
    else:
        marks = _marks(rows[BOX].to_numpy().ravel())
        for line, photo, *cells in rows[["photo", *BOX]].itertuples():
            boxes.append(box := read_box(cells, f"{where} {line}", marks))
            if min(box[2:]) < 1:
                raise InputError(f"{where} {line}: the box has no width or no height")
            if max(box) == 1 and locate(root, photo).exists():
                raise InputError(f"{where} {line}: {_FRACTIONS}")
    skipped = [("", f"line {line} of the table names no photo") for line in blank]
    columns = {credit_column(str(column)): cells.tolist() for column, cells in rows.items()}
    photos, given = columns.pop("photo"), columns.pop("name")
    return Crawl(root, photos, given, sorted(set(given) - {""}), skipped, columns, boxes)


def _from_folder(folder: Path, out: Path | None) -> Crawl:
    root = folder.resolve()
    photos, skipped = [], []
    for photo, problem in _walk(root):
        if problem or not _name_of(photo):
            skipped.append((photo, problem or "not in a name's folder"))
        else:
            photos.append(photo)
    _check_names(folder, photos)
    homes = [e for e in _entries(root) if not (out and out.resolve().is_relative_to(e))]
    listed = [printable(home.name) for home in homes if Path(home).is_dir()]
    return Crawl(root, photos, list(map(_name_of, photos)), listed, skipped)


def _check_names(folder: Path, photos: list[str]) -> None:
    problem, certain = layout_problem(folder, photos)
    if certain:
        raise InputError(problem)
    if problem:
        warnings.warn(problem, stacklevel=1)
    check_single(set(map(_name_of, photos)), folder)


def _walk(
    folder: Path, prefix: str = "", above: tuple[Path, ...] = ()
) -> Iterator[tuple[str, str]]:
    """Yield each file at any depth with "", and what is left out with the reason.

    Links are followed. Hidden files and facelib's own output are passed over in silence.
    """
    above = (*above, folder.resolve())
    for entry in _entries(folder):
        relative = prefix + printable(entry.name)
        try:
            if not entry.is_dir():
                yield relative, _unreachable(Path(entry), folder) if entry.is_symlink() else ""
            elif any(seen.is_relative_to(os.path.realpath(entry)) for seen in above):
                yield relative, "a link back to a folder that holds it"
            else:
                yield from _walk(Path(entry), f"{relative}/", above)
        except OSError as error:
            yield relative, f"{_OUT_OF_REACH}: it cannot be read ({error.strerror})"


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return [
            entry
            for entry in sorted(entries, key=lambda entry: entry.name)
            if not entry.name.startswith(".")
            and entry.name.lower() not in _NOT_PHOTOS
            and not (entry.is_dir(follow_symlinks=False) and is_output(Path(entry)))
        ]
