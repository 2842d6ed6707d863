"""`dataset.json`: what a data set is made from, and whether it is complete."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from facelib.errors import InputError
from facelib.folders import check_ours

FORMAT = 1
"""Of the whole folder, with the journal of an unfinished run and the parts that it counts."""
RECORD, FACES, SKIPPED, CARD = "dataset.json", "faces.csv", "skipped.csv", "README.md"
JOURNAL = ".facelib-journal"


@dataclass(frozen=True)
class Record:
    source: str
    """What the source is called. It holds no path."""
    identity: str
    """What tells the source from any other, wherever it lies."""
    settings: dict[str, Any]
    counts: dict[str, int] | None = None
    """Biographies, images, people and crops, once the run is complete."""

    def to_bytes(self) -> bytes:
        return (json.dumps({"format": FORMAT} | asdict(self), indent=1) + "\n").encode()


def read_record(folder: Path) -> Record:
    path = folder / RECORD
    try:
        stored = json.loads(path.read_bytes())
        if (found := stored.pop("format")) == FORMAT:
            return Record(**stored)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged, or `mine` did not write it; give `out` a new or empty folder"
        ) from error
    raise InputError(f"{folder} has format {found}, which needs a newer facelib")


def is_complete(folder: Path, wanted: Record) -> bool:
    """Whether nothing is left to do. A folder that holds anything else is refused."""
    check_ours(folder, "a mined data set", RECORD)
    if not (folder / RECORD).exists():
        return False
    stored = read_record(folder)
    advice = "To keep both, give `out` another folder"
    if stored.identity != wanted.identity:
        raise InputError(
            f"{folder} was mined from another source ({stored.source}), or the source has "
            f"changed since. {advice}"
        )
    for name, value in stored.settings.items():
        if wanted.settings[name] != value:
            raise InputError(
                f"{folder} was mined with other settings: `{name}` was {value}, and is now "
                f"{wanted.settings[name]}. {advice}"
            )
    return stored.counts is not None and not (folder / JOURNAL).exists()
