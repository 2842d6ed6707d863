"""`sources.csv`: where each photo of a folder came from, and on what terms."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from facelib import files

CREDITS_FILE = "sources.csv"


@dataclass(frozen=True)
class Credit:
    """One photo's provenance. Every field is text, and empty where it is not known."""

    rank: str = ""
    source: str = ""
    author: str = ""
    licence: str = ""
    licence_url: str = ""


CREDIT_COLUMNS = [field.name for field in fields(Credit)]


def credit_column(header: str) -> str:
    """The column that a lower-case header stands for: ``license url`` is ``licence_url``."""
    column = header.replace(" ", "_").replace("-", "_").replace("license", "licence")
    return column if column in CREDIT_COLUMNS else header


def read_credits(folder: Path) -> dict[str, Credit]:
    """The credits of a folder's photos by file name; empty if it has no `sources.csv`."""
    path = folder / CREDITS_FILE
    if not path.exists():
        return {}
    table = files.read_csv(path, required=["photo"])
    columns = [credit_column(name) for name in table.columns]
    rows = [dict(zip(columns, row, strict=True)) for row in table.to_numpy()]
    return {row["photo"]: Credit(*(row.get(name, "") for name in CREDIT_COLUMNS)) for row in rows}


def write_credits(folder: Path, credits: Mapping[str, Credit]) -> None:
    """Replace the folder's `sources.csv`. To add rows, pass `read_credits(folder) | new`."""
    import pandas as pd  # Listing a folder needs this module, and must not wait for pandas.

    rows = [(photo, *astuple(credit)) for photo, credit in credits.items()]
    files.write_csv(pd.DataFrame(rows, columns=["photo", *CREDIT_COLUMNS]), folder / CREDITS_FILE)
