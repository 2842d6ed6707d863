"""The list of names to collect, as people type it or a spreadsheet saves it."""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from facelib import files
from facelib.errors import InputError
from facelib.spelling import name_key
from facelib.wikimedia.text import plain_text

_NOT_A_NAME = re.compile(
    r"(full[ _]?)?names?|persons?|people|(grand |sub)?totals?\b[:\d\s]*|#.*", re.I
)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")  # As `ls --color` and `grep --color` write them.


def read_names(source: files.Table | Iterable[str]) -> list[str]:
    """The names of a list, a text file with one a line, or a table's `name` column, each once."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.exists():
            raise InputError(f"{source}: no such file; `names` takes a list of names, not one name")
        where, entries = str(source), _entries(path)
    else:
        table = source if isinstance(source, pd.DataFrame) else pd.DataFrame({"name": list(source)})
        where, entries = "`names`", list(files.read_table(table, ["name"], "names")[0]["name"])
    names: dict[str, str] = {}
    for name in (plain_text(_COLOUR_CODE.sub("", entry)) for entry in entries):
        if any(map(str.isalnum, name)) and not _NOT_A_NAME.fullmatch(name):
            # Spellings that differ only in case, underscores or unsafe marks are one person.
            names.setdefault(name_key(files.folder_name(name)), name)
    if not names:
        raise InputError(f"{where}: no names; write one a line")
    return list(names.values())


def _entries(path: Path) -> list[str]:
    text = files.read_text(path)
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8 (or 'CSV UTF-8')")
    columns, is_csv = files.csv_columns(path, ["name"]), path.suffix.lower() == ".csv"
    if len(columns) > 1 or (columns and is_csv):
        return list(files.read_csv(path, ["name"], comments=True)["name"])
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    rows = (next(csv.reader([line], delimiter="," if is_csv else "\t")) for line in lines)
    cells = [[cell for cell in row if cell.strip(" ;")] for row in rows]
    if several := next((row for row in cells if len(row) > 1), None):
        raise InputError(
            f"{path}: the line with {several[0]!r} has several columns. Write one name a line, "
            "or give the columns names, one of them 'name'"
        )
    return [row[0].rstrip("; ") for row in cells if row]
