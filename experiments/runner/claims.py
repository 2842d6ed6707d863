"""The notebooks' claims as Markdown, with one line for each claim."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from experiments.runner.markdown import table
from experiments.verdicts import REPRODUCED

Claim = dict[str, Any]
Row = list[Claim]
"""One claim, as tested on each data set. If some tests are headlines, those come first."""


def rows_by_source(records: dict[str, dict[str, Any]]) -> dict[str, list[Row]]:
    """Claims with one text and source share a row. A source is a paper, or "Our target"."""
    rows: dict[str, dict[str, Row]] = defaultdict(lambda: defaultdict(list))
    for name, record in records.items():
        for claim in record["claims"]:
            source, _, place = claim["where"].partition(", ")
            exhibits = {Path(path).stem: path for path in sorted(record["exhibits"], reverse=True)}
            shown = {stem: exhibits[stem] for stem in claim["see"] if stem in exhibits}
            about = {"place": place, "notebook": name, "shown": shown}
            rows[source][claim["text"]].append(claim | about)
    return {
        source: [sorted(row, key=lambda claim: not claim["headline"]) for row in by_text.values()]
        for source, by_text in rows.items()
    }


def main(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row[0]["headline"]]


def verdict(row: Row) -> str:
    """What all of a claim's tests say together."""
    words = {claim["verdict"] for claim in row}
    return words.pop() if len(words) == 1 else "depends on the data"


def tally(rows: Sequence[Row]) -> str:
    counts = Counter(map(verdict, rows))
    return "; ".join(f"{word}: {count}" for word, count in counts.most_common())


def lines(rows: Sequence[Row], stated: str, *, causes: bool = True, root: str = "") -> str:
    """A table with the `stated` number beside ours. `root` leads to the folder of results."""
    header = ["Claim", stated, "Ours", "Verdict", "Why"]
    cells = [
        [_claim(row[0], root), row[0]["paper"], _ours(row), f"**{verdict(row)}**", _why(row, root)]
        for row in rows
    ]
    columns = 5 if causes and any(row[-1] for row in cells) else 4
    return table(header[:columns], [row[:columns] for row in cells])


def _claim(claim: Claim, root: str) -> str:
    place = f" ({claim['place']})" if claim["place"] else ""
    return f"[{claim['text']}]({root}notebooks/{claim['notebook']}.ipynb){place}"


def _ours(row: Row) -> str:
    agree = len({claim["verdict"] for claim in row}) == 1
    return "<br>".join(
        (f"*{claim['data']}:* " if claim["data"] else "")
        + claim["ours"]
        + ("" if agree else f" ({claim['verdict']})")
        for claim in row
    )


def _why(row: Row, root: str) -> str:
    """The cause of the first test that differs from the paper, and what shows it."""
    for claim in row:
        if claim["verdict"] not in (REPRODUCED, "met") and (why := claim["why"].rstrip(".")):
            shown = [f"[{name}]({root}{path})" for name, path in claim["shown"].items()]
            return f"{why[0].upper()}{why[1:]}." + (f" See {', '.join(shown)}." if shown else "")
    return ""
