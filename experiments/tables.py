"""A notebook's table as it is shown and kept."""

import io
import re
from collections.abc import Mapping

import pandas as pd

from facelib.files import write_csv


def flat(frame: pd.DataFrame, digits: int | None, not_run: Mapping[str, str]) -> pd.DataFrame:
    """Rounded, with one row of headings, and a row for each kind of features that was not run."""
    frame = frame.reset_index(drop=not any(frame.index.names))
    frame.columns = [
        " ".join(map(str, column)).strip() if isinstance(column, tuple) else str(column)
        for column in frame.columns
    ]
    if digits is None:
        frame = frame.map(lambda cell: float(f"{cell:.3g}") if isinstance(cell, float) else cell)
    else:
        frame = frame.round(digits)
    rows = frame.astype(object).to_dict("records")
    rows += [{"features": what, "note": f"not run: {why}"} for what, why in not_run.items()]
    return pd.DataFrame(rows, dtype=object).fillna("")


def to_csv(frame: pd.DataFrame, data: str, features: str) -> str:
    """Every row names its data set and features: those given, unless it has its own."""
    frame, text = frame.copy(), io.StringIO()
    for column, default in {"features": features or "none", "data": data}.items():
        frame[column] = frame[column].replace("", default) if column in frame else default
    write_csv(frame, text)
    return text.getvalue()


def to_html(frame: pd.DataFrame) -> str:
    """A number stays on one line with its interval."""
    cells = _aligned(frame).map(
        lambda cell: cell if re.search("[a-z]", cell) else cell.replace(" ", "\N{NO-BREAK SPACE}")
    )
    return cells.to_html(index=False, border=0)


def to_latex(frame: pd.DataFrame, caption: str) -> str:
    """A tabular for the booktabs package, with the caption as a comment above it."""
    numeric = [any(not isinstance(cell, str) for cell in frame[column]) for column in frame]
    style = _aligned(frame).style.format(escape="latex").format_index(escape="latex", axis=1)
    columns = "".join("r" if is_numeric else "l" for is_numeric in numeric)
    return f"% {' '.join(caption.split())}\n" + style.hide().to_latex(
        hrules=True, column_format=columns
    )


def _aligned(frame: pd.DataFrame) -> pd.DataFrame:
    """As text, with the same number of decimals all down a column."""

    def column(cells: pd.Series) -> list[str]:
        plain = [isinstance(cell, float) and "e" not in str(cell) for cell in cells]
        decimals = [len(str(cell).partition(".")[2].rstrip("0")) for cell in cells[plain]]
        return [
            f"{cell:.{max(decimals)}f}" if is_plain else str(cell)
            for cell, is_plain in zip(cells, plain, strict=True)
        ]

    return pd.DataFrame({name: column(frame[name]) for name in frame})
