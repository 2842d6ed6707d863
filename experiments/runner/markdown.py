"""Lists and tables whose text cannot break out of its line or cell."""

from collections.abc import Iterable, Sequence


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_one_line(line)}" for line in lines)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(
        f"| {' | '.join(_one_line(cell).replace('|', '&#124;') for cell in row)} |"
        for row in [header, ["---"] * len(header), *rows]
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())
