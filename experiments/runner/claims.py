"""The notebooks' claims as Markdown: the findings that open the report, and its tables."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from experiments.runner.markdown import bullets, table
from experiments.verdicts import NOT_REPRODUCED, NOT_TESTABLE, REPRODUCED

Claim = dict[str, Any]
Row = list[Claim]
"""One claim, as tested on each data set."""

_MOST_COLUMNS = 5
_DECISIVE = (REPRODUCED, NOT_REPRODUCED)


def rows_by_source(records: dict[str, dict[str, Any]]) -> dict[str, list[Row]]:
    """Claims with one text and source share a row. A source is a paper, or "Our target"."""
    rows: dict[str, dict[str, Row]] = defaultdict(lambda: defaultdict(list))
    for name, record in records.items():
        for claim in record["claims"]:
            source, _, place = claim["where"].partition(", ")
            # A record of release 1.0 lacks the first three.
            claim = {"data": "", "why": "", "headline": False} | claim
            rows[source][claim["text"]].append(claim | {"place": place, "notebook": name})
    return {source: list(by_text.values()) for source, by_text in rows.items()}


def findings(sources: dict[str, list[Row]]) -> list[str]:
    """The headline claims, sorted by what all the data sets together say of each."""
    headings = {
        (True, False): "What holds",
        (True, True): "What depends on the data",
        (False, True): "What does not hold",
        (False, False): "What our data cannot settle",
    }
    lines = defaultdict(list)
    for source, rows in sources.items():
        for row in rows:
            if any(claim["headline"] for claim in row):
                verdicts = {claim["verdict"] for claim in row}
                kind = tuple(word in verdicts for word in _DECISIVE)
                lines[kind].append(_finding(source, row))
    return [f"**{headings[kind]}**\n\n{bullets(lines[kind])}" for kind in headings if lines[kind]]


def by_verdict(row: Row) -> list[Row]:
    """A row's tests grouped by verdict: the decisive groups first, and in each its headline."""
    groups = defaultdict(list)
    for claim in sorted(row, key=lambda c: (c["verdict"] not in _DECISIVE, not c["headline"])):
        groups[claim["verdict"]].append(claim)
    return list(groups.values())


def _finding(source: str, row: Row) -> str:
    """Each verdict that the claim got, where, and for a headline its number and reason."""
    sentences = [f"{_linked(row[0])} ({source}: {row[0]['paper']})."]
    for first, *others in by_verdict(row):
        number = f" ({first['ours']})" if first["headline"] else ""
        data = [f"{first['data'] or 'our data'}{number}", *(claim["data"] for claim in others)]
        why = f": {first['why'].rstrip('.')}" if first["headline"] and first["why"] else ""
        sentences.append(f"{first['verdict'].capitalize()} on {' and '.join(data)}{why}.")
    return " ".join(sentences)


def tally(rows: Sequence[Row]) -> str:
    counts = Counter(claim["verdict"] for row in rows for claim in row)
    return ", ".join(f"{count} {word}" for word, count in counts.most_common())


def side_by_side(rows: Sequence[Row]) -> list[str]:
    """A claim per row and a data set per column; below that, the claims with a single test."""
    untested = [row for row in rows if all(c["verdict"].startswith(NOT_TESTABLE) for c in row)]
    single = [row for row in rows if len(row) == 1 and row not in untested]
    tables: list[list[Row]] = []
    for row in (row for row in rows if row not in untested + single):
        # A row joins the first table with which it shares a data set, while that stays narrow.
        near = (t for t in tables if set(_columns(t)) & set(_columns([row])))
        home = next((t for t in near if len(_columns([*t, row])) <= _MOST_COLUMNS), None)
        if home is None:
            tables.append(home := [])
        home.append(row)
    sections = [
        table(
            ["Claim", "Paper", *(data or "Ours" for data in _columns(members))],
            [
                [_stated(row), row[0]["paper"], *(_cell(row, data) for data in _columns(members))]
                for row in members
            ],
        )
        for members in tables
    ]
    if single:
        sections.append(one_by_one(single, "Paper"))
    if untested:
        lines = [f"{_stated(row)}: {row[0]['why'] or row[0]['ours']}" for row in untested]
        sections.append(f"Not testable:\n\n{bullets(lines)}")
    return sections


def one_by_one(rows: Sequence[Row], stated: str) -> str:
    return table(
        ["Claim", stated, "Data", "Ours", "Verdict"],
        [
            [_stated([claim]), claim["paper"], claim["data"], claim["ours"], _verdict(claim)]
            for row in rows
            for claim in row
        ],
    )


def _columns(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(claim["data"] for row in rows for claim in row))


def _stated(row: Row) -> str:
    return row[0]["text"] + (f" ({row[0]['place']})" if row[0]["place"] else "")


def _cell(row: Row, data: str) -> str:
    return "<br>".join(f"{_verdict(c)}<br>{c['ours']}" for c in row if c["data"] == data)


def _verdict(claim: Claim) -> str:
    return f"[**{claim['verdict']}**](notebooks/{claim['notebook']}.ipynb)"


def _linked(claim: Claim) -> str:
    return f"[{claim['text']}](notebooks/{claim['notebook']}.ipynb)"
