"""The names that a user's folders and cells give, and what only looks like a name."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from facelib.errors import InputError
from facelib.spelling import name_key

_NO_NAME = {"-1", "-1.0", "NaN", "<NA>", "#N/A"}
_BYTES = re.compile(r"b'([ -&(-\[\]-~]|\\x[0-9a-f]{2}|\\')*'|b\"([ !#-\[\]-~]|\\x[0-9a-f]{2})*\"")
_LIST = re.compile(r"""[\[({](\s*(b?['"]|np\.).*|[\d\s,.-]*)[\])}]""", re.DOTALL)
_BETWEEN_NAMES = re.compile(r"[,;|/&+\[\]\n]|[\s_]and[\s_]")
_ONE_ROW_PER_NAME = "give a photo one row per name, in a table with the columns photo and name"

# Dev and Val are people's names too, and as splits they come beside one of these.
_COLLECTION = re.compile(
    r"(train(ing)?|test(ing)?|valid(ation)?|eval|data|images|photos|faces|downloads?|output)"
    r"([ _-]?(data|set|images|\d+))*",
    re.IGNORECASE,
)
_SIDE_FILES = (".txt", ".json", ".csv", ".log", ".parquet")


def read_name(cell: str, place: str) -> str:
    """The name in a table's cell, or "" for none."""
    name = without_bytes(cell).strip()
    if _LIST.fullmatch(name):
        raise InputError(f"{place}: the name is the list {name}; {_ONE_ROW_PER_NAME}")
    return "" if name in _NO_NAME else name


def without_bytes(cell: str) -> str:
    """The text of a cell that Python wrote for bytes, such as ``b'Ann'``; any other unchanged."""
    if cell.startswith("b") and _BYTES.fullmatch(cell):
        return ast.literal_eval(cell).decode(errors="backslashreplace")
    return cell


def check_single(names: Collection[str], source: object) -> None:
    """Refuse a name that joins two of the other names. "Lee, Ann" joins none, and is a name."""
    listed = {name_key(name) for name in names if name}
    for name in sorted(names):
        parts = {name_key(part) for part in _BETWEEN_NAMES.split(name)}
        if len(parts & listed) > 1:
            raise InputError(f"{source}: {name!r} joins several of the names; {_ONE_ROW_PER_NAME}")


def layout_problem(folder: Path, photos: list[str]) -> tuple[str, bool]:
    """Why the folders in ``folder`` may not be names, or ""; and whether that is certain.

    ``photos`` are the paths inside it. A person's own subfolders can look like a level of names.
    """
    below = defaultdict(list)
    for photo in photos:
        top, _, rest = photo.partition("/")
        if rest and not rest.endswith(_SIDE_FILES):
            below[top].append(rest)
    if _are_shards(folder, below):
        return (
            f"{folder} holds numbered shards, as img2dataset writes them, and not a folder per "
            "name. Give a table with the columns photo and name, made from the shards' captions"
        ), True

    inner = {
        top: sorted({rest.partition("/")[0] for rest in rests})
        for top, rests in below.items()
        if all("/" in rest for rest in rests)
    }
    all_nested = len(inner) == len(below)
    for top, folders in inner.items():
        # Years and other numbers are a person's own subfolders, unless nothing else is a name.
        words = [name for name in folders if any(map(str.isalpha, name))]
        collection = _COLLECTION.fullmatch(top) and (words or all_nested)
        if collection or (len(below) == 1 and len(words) > 1):
            return _one_level_down(folder, top, folders[-1]), True
    if inner and all_nested:
        top = next(iter(inner))
        return _one_level_down(folder, top, inner[top][-1]), False
    return "", False


def _are_shards(folder: Path, below: dict[str, list[str]]) -> bool:
    """People may be numbered too, but their files neither start with that number nor have stats."""
    if not below or not all(re.fullmatch(r"\d{5}", top) for top in below):
        return False
    has_stats = any((folder / f"{top}_stats.json").exists() for top in below)
    return has_stats or all(
        re.fullmatch(rf"{top}\d+\.\w+", rest) for top, rests in below.items() for rest in rests
    )


def _one_level_down(folder: Path, top: str, inner: str) -> str:
    return (
        f"{folder} should hold a folder for each name, but its photos lie one level further "
        f"down, as in {top}/{inner}/. If {inner!r} is the name and not {top!r}, give "
        f"{folder / top} instead, or a table with the columns photo and name"
    )
