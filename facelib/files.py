"""Files that users open and hand back: whole or absent, and with their text kept as text."""

from __future__ import annotations

import codecs
import csv
import hashlib
import io
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias, Union

from facelib.errors import InputError
from facelib.privacy import owner_only

if TYPE_CHECKING:
    import pandas as pd

PathLike: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Union[PathLike, "pd.DataFrame"]

# A spreadsheet runs a cell that starts like this; a leading apostrophe makes it text. Cells that
# already have such apostrophes get one more, so that reading undoes writing exactly.
_FORMULA = re.compile(r"^(?='*[=+\-@\t\r])")
_ESCAPED_FORMULA = re.compile(r"^'(?='*[=+\-@\t\r])")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_HEADER_WITHIN_ROWS = 20


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a hidden path beside ``path``, which takes its place only if the block succeeds.

    The file keeps the permissions that it had. A ``private`` one is its owner's alone.
    """
    draft = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        if private:
            draft.touch(mode=0o600)
        yield draft
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
        with suppress(OSError):  # There is no such file yet, or the disk has no permissions.
            shutil.copymode(path, draft)
        if private:
            owner_only(draft)
        draft.replace(path)
    except OSError as error:
        if error.filename is None or str(error.filename) == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def folder_name(name: str) -> str:
    """``name`` as one part of a path that is safe and visible on every system."""
    part = re.sub(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]', "_", name)
    part = part.encode()[:200].decode(errors="ignore").strip(" .")
    return f"_{part}" if not part or _WINDOWS_DEVICE.match(part) else part


def on_disk(name: str) -> str:
    """A name or a path that is written as UTF-8, whatever the locale."""
    return os.fsdecode(name.encode(errors="surrogateescape"))


def write_csv(frame: pd.DataFrame, target: Path | IO[str], *, header: bool = True) -> None:
    """Write UTF-8 in which no text is a formula. A file is replaced atomically."""
    if isinstance(target, Path):
        with replacing(target) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
            return write_csv(frame, stream, header=header)
    frame, returns = frame.copy(), False
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        cells = frame[column].tolist()
        escaped = {cell: _FORMULA.sub("'", cell) for cell in set(cells) if isinstance(cell, str)}
        frame[column] = [escaped.get(cell, cell) for cell in cells]
        returns |= any("\r" in cell for cell in escaped)
    # Before Python 3.13, a carriage return alone does not get its cell quoted.
    quoting: Any = csv.QUOTE_NONNUMERIC if returns else csv.QUOTE_MINIMAL
    frame.to_csv(target, index=False, header=header, lineterminator="\n", quoting=quoting)


def read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8 (or 'CSV UTF-8')") from error


def read_table(source: Table, required: Sequence[str], argument: str) -> tuple[pd.DataFrame, str]:
    """A CSV file or a data frame as `read_csv` gives it, and how a message refers to its rows."""
    import pandas as pd

    if isinstance(source, str | os.PathLike):
        return read_csv(Path(source).expanduser(), required), f"{source}, line"
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            f"`{argument}` must be a path or a data frame, not {type(source).__name__}"
        )
    frame = source.set_axis(_column_names(list(map(str, source.columns))), axis=1)
    for name in required:
        if list(frame.columns).count(name) != 1:
            raise InputError(f"`{argument}` needs one column named {name!r}")
    frame = frame.loc[:, ~frame.columns.duplicated()].reset_index(drop=True).astype(object)
    return frame.where(frame.notna(), "").map(_as_text).astype(object), f"`{argument}`, row"


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        # One gap turns a column of whole numbers into floats.
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:f}"
    return printable(cell) if isinstance(cell, str | os.PathLike) else str(cell)


def printable(path: str | os.PathLike[str]) -> str:
    r"""A path as valid text: a byte that is not UTF-8 becomes, for example, ``\xe9``."""
    return os.fspath(path).encode(errors="surrogateescape").decode(errors="backslashreplace")


def read_csv(path: Path, required: Sequence[str], *, comments: bool = False) -> pd.DataFrame:
    """Read a table as text, with lower-case column names and the file's line numbers as index.

    The header is the first row, split at commas, semicolons or tabs, that holds every required
    column. Title rows above it, empty rows and repeats of the header are left out; with
    ``comments``, so is a row that starts with a # that is not a number's. Cells under an empty
    header are kept, as ``column 3`` for example.
    """
    import pandas as pd

    _, header, reader = _at_header(path, read_text(path), required)
    if twice := sorted({name for name in header if name and header.count(name) > 1}):
        raise InputError(f"{path}: the column {twice[0]!r} appears twice")
    needed = 1 + max(header.index(name) for name in required)
    rows = {}
    try:
        for row in reader:
            cells = [_ESCAPED_FORMULA.sub("", cell.strip()) for cell in row]
            if not any(cells) or _column_names(row) == header:
                continue
            if comments and re.match(r"#(?!\d)", cells[0]):
                continue
            if len(cells) < needed or any(cells[len(header) :]):
                raise csv.Error(f"{len(cells)} cells, but the header has {len(header)}")
            rows[reader.line_num] = (cells + [""] * len(header))[: len(header)]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}; check its quotes") from error
    names = [name or f"column {place}" for place, name in enumerate(header, 1)]
    frame = pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=object)
    return frame[[name for name in names if name in header or frame[name].any()]]


def csv_columns(path: Path, required: Sequence[str]) -> list[str]:
    """The header that `read_csv` would find; empty if there is none."""
    found = _find_header(read_text(path), required)
    return found[1] if found else []


def add_csv_row(path: Path, row: Mapping[str, str], column: Callable[[str], str] = str) -> None:
    """Add a row to a table that users edit, and keep every byte of theirs.

    The row follows the file's own separator and order, and columns that it lacks join its header.
    The table must have the row's first column. ``column`` gives the key for a name in the header.
    """
    text = read_text(path) if path.exists() else ",".join(row) + "\n"
    delimiter, header, reader = _at_header(path, text, list(row)[:1])
    keys = [column(name) for name in header]
    lines = io.StringIO(text, newline="").readlines()
    if missing := [key for key in row if key not in keys]:
        names = lines[reader.line_num - 1].rstrip("\r\n")
        rest = lines[reader.line_num - 1][len(names) :]
        lines[reader.line_num - 1] = delimiter.join([names, *missing]) + rest
    end = "\r\n" if lines[0].endswith("\r\n") else "\n"
    if not lines[-1].endswith(("\r", "\n")):
        lines.append(end)
    marked = path.exists() and path.read_bytes().startswith(codecs.BOM_UTF8)
    encoding = "utf-8-sig" if marked else "utf-8"
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as stream:
        stream.writelines(lines)
        cells = [_FORMULA.sub("'", row.get(key, "")) for key in (*keys, *missing)]
        csv.writer(stream, delimiter=delimiter, lineterminator=end).writerow(cells)


def _column_names(row: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in row]


def _at_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, list[str], Any]:
    if found := _find_header(text, required):
        return found
    raise InputError(
        f"{path}: no header row with the columns {', '.join(required)}, "
        "separated by commas, semicolons or tabs"
    )


def _find_header(text: str, required: Sequence[str]) -> tuple[str, list[str], Any] | None:
    """The separator, the header, and a CSV reader that stands just below it."""
    for delimiter in ",;\t":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        for _ in range(_HEADER_WITHIN_ROWS):
            with suppress(csv.Error):
                names = _column_names(next(reader, []))
                if set(required) <= set(names):
                    return delimiter, names, reader
    return None
