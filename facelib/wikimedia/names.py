"""The list of names to collect, as people type it or a spreadsheet saves it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from facelib import files
from facelib.errors import InputError
from facelib.wikimedia.text import plain_text

_NAME_COLUMN = re.compile(r'(^|[,;\t])\s*"?name"?\s*($|[,;\t])', re.I)
_NOT_A_NAME = re.compile(
    r"(full[ _]?)?names?|persons?|people|(grand |sub)?totals?\b[:\d\s]*|#.*", re.I
)
_ONE_CELL = re.compile(r'(?:"((?:[^"]|"")*)"|([^",;\t]*))[,;\s]*')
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
            names.setdefault(files.folder_name(name).replace("_", " ").casefold(), name)
    if not names:
        raise InputError(f"{where}: no names; write one a line")
    return list(names.values())


def _entries(path: Path) -> list[str]:
    text = files.read_text(path)
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8 (or 'CSV UTF-8')")
    lines = [line.strip() for line in text.splitlines() if not line.lstrip().startswith("#")]
    headers = [line for line in text.splitlines() if _NAME_COLUMN.search(line)]
    if not any(re.search("[,;\t]", header) for header in headers):
        # One column needs no header, but what stands above one is a title.
        lines = lines[lines.index(headers[0].strip()) :] if headers else lines
        cells = [_ONE_CELL.fullmatch(line) for line in lines]
        typed = path.suffix.lower() not in (".csv", ".tsv") and "\t" not in "".join(lines)
        if typed or all(cells):
            return [
                (cell[1] or cell[2] or "").replace('""', '"') if cell else line
                for cell, line in zip(cells, lines, strict=True)
            ]
    return list(files.read_csv(path, required=["name"], comments=True)["name"])
