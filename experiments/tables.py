"""A notebook's table as it is shown and kept."""

import re

import pandas as pd


def flat(frame: pd.DataFrame, digits: int | None) -> pd.DataFrame:
    """Rounded, with one row of headings."""
    frame = frame.reset_index(drop=not any(frame.index.names)).astype(object).fillna("")
    frame.columns = [
        " ".join(map(str, column)).strip() if isinstance(column, tuple) else str(column)
        for column in frame.columns
    ]
    spec = ".3g" if digits is None else f".{digits}f"
    return frame.map(lambda cell: float(format(cell, spec)) if isinstance(cell, float) else cell)


def to_html(frame: pd.DataFrame) -> str:
    """A number stays on one line with its interval."""
    cells = frame.apply(_aligned).map(
        lambda cell: cell if re.search("[a-z]", cell) else cell.replace(" ", "\N{NO-BREAK SPACE}")
    )
    return cells.to_html(index=False, border=0)


def to_latex(frame: pd.DataFrame, caption: str) -> str:
    """A tabular for the booktabs package, with the caption as a comment above it."""
    is_text = frame.map(lambda cell: isinstance(cell, str)).all()
    columns = "".join(is_text.map({True: "l", False: "r"}))
    style = frame.apply(_aligned).style.format(escape="latex").format_index(escape="latex", axis=1)
    tabular = style.hide().to_latex(hrules=True, column_format=columns)
    return f"% {' '.join(caption.split())}\n{tabular}"


def _aligned(column: pd.Series) -> pd.Series:
    """As text, with the same number of decimals all the way down."""
    plain = [cell for cell in column if isinstance(cell, float) and "e" not in str(cell)]
    decimals = max((len(str(cell).partition(".")[2].rstrip("0")) for cell in plain), default=0)
    return column.map(lambda cell: f"{cell:.{decimals}f}" if cell in plain else str(cell))
