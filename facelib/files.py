"""Files that users open and hand back: whole or absent, and with their text kept as text."""

from __future__ import annotations

import csv
import hashlib
import io
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from facelib.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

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
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside ``path``, which takes its place only if the block succeeds."""
    draft = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as stream:
            os.fsync(stream.fileno())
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


def write_csv(frame: pd.DataFrame, target: Path | IO[str], *, header: bool = True) -> None:
    """Write UTF-8 in which no text is a formula. A file is replaced atomically."""
    frame = frame.copy()
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        frame[column] = [
            _FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in frame[column]
        ]
    if not isinstance(target, Path):
        frame.to_csv(target, index=False, header=header, lineterminator="\n")
        return
    with replacing(target) as draft:
        frame.to_csv(draft, index=False, header=header, lineterminator="\n", compression=None)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8 (or 'CSV UTF-8')") from error


def read_csv(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """Read a table as text, with lower-case column names and the file's line numbers as index.

    The header is the first row, split at commas, semicolons or tabs, that holds every required
    column. Title rows above it, empty rows and repeats of the header are left out.
    """
    import pandas as pd

    text = read_text(path)
    for delimiter in ",;\t":
        lines = io.StringIO(text)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        if header := _find_header(reader, required):
            break
    else:
        raise InputError(
            f"{path}: no header row with the columns {', '.join(required)}, "
            "separated by commas, semicolons or tabs"
        )
    if twice := sorted({name for name in header if name and header.count(name) > 1}):
        raise InputError(f"{path}: the column {twice[0]!r} appears twice")
    needed = 1 + max(header.index(name) for name in required)
    rows = {}
    try:
        for row in reader:
            cells = [_ESCAPED_FORMULA.sub("", cell.strip()) for cell in row]
            if not any(cells) or _column_names(row) == header:
                continue
            if len(cells) < needed or any(cells[len(header) :]):
                raise csv.Error(f"{len(cells)} cells, but the header has {len(header)}")
            rows[reader.line_num] = (cells + [""] * len(header))[: len(header)]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}; check its quotes") from error
    frame = pd.DataFrame(list(rows.values()), index=list(rows), columns=header, dtype=object)
    return frame[[name for name in header if name]]


def _column_names(row: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in row]


def _find_header(reader: Iterator[list[str]], required: Sequence[str]) -> list[str] | None:
    for _ in range(_HEADER_WITHIN_ROWS):
        try:
            names = _column_names(next(reader, []))
        except csv.Error:
            continue
        if set(required) <= set(names):
            return names
    return None
