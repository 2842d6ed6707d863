"""Write a results folder's pages, thumbnails and manifest from its notebooks' records."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image, ImageOps

from experiments.notebook import TARGET
from experiments.runner import claims, results
from experiments.runner.markdown import bullets, table
from experiments.runner.notebooks import every_notebook, title_of
from facelib.files import replacing, write_csv

Records = dict[str, dict[str, Any]]

_PAPERS = {
    "Wang 2011": "Wang, Hoi and He 2011: label refinement",
    "Hasan 2014": "Hasan and Pal 2014: Faces of Wikipedia",
}
_INTRODUCTIONS = {
    "full": "Neither paper's own data is public, so each verdict is about the "
    "data set named with it. Wrong labels and pages made from LFW are "
    "simulated; our labels for web16 and Wikipedia are model-labelled.",
    "sample": "**This is the sample profile**: small sizes on the ORL faces. It shows that the "
    "code runs. Its numbers and verdicts say little about the papers; those of the full profile "
    "are in [reports/](../../reports/README.md).",
}
_READING = (
    "ULR is the first paper's refinement of labels, ORI the labels as given, and the Oracle the "
    "true ones; K faces vote for T names. Brackets hold 95% intervals. *Inconclusive* means that "
    "the interval holds both the paper's effect and none; *not comparable*, that our data, "
    "hardware or implementation cannot test the claim. Each verdict below links to its notebook, "
    "and [claims.csv](claims.csv) gives its reason."
)
_ELSEWHERE = (
    "Also here: [our own targets](targets.md), [every figure and table](files.md), and "
    "[manifest.json](manifest.json), with versions, seeds, checksums and hardware. "
    "`make reproduce` writes all of these, so edits are lost."
)
_CLAIM_COLUMNS = ["where", "text", "paper", "data", "ours", "verdict", "why", "notebook"]
_FIGURES_PER_PAPER = 2
_THUMBNAIL = (240, 130)


def write_report(folder: Path, profile: str, lacking: Mapping[str, str]) -> None:
    """`lacking` says why each missing input could not be had."""
    titles = {path.stem: title_of(path) for path in every_notebook()}
    for path in folder.glob("records/*.json"):
        if path.stem not in titles:
            results.remove(folder, path.stem)
    records = {name: record for name in titles if (record := results.read_record(folder, name))}
    sources = claims.rows_by_source(records)
    every_claim = [claim for rows in sources.values() for row in rows for claim in row]
    targets = sources.pop(TARGET, [])
    papers = {source: sources[source] for source in [*_PAPERS, *sources] if source in sources}

    pages = {
        "README.md": [
            "# Results",
            _INTRODUCTIONS[profile],
            *claims.findings(papers),
            *_main_figures(papers, records),
            _READING,
            *_claim_tables(papers),
            *_not_run(records, titles, folder, lacking),
            _ELSEWHERE,
        ],
        "targets.md": [
            "# Our own targets",
            "facelib sets these itself, beyond [the papers](README.md): "
            f"{claims.tally(targets) or 'none was tested'}.",
            claims.one_by_one(targets, "Target"),
        ],
        "files.md": ["# Notebooks, figures and tables", *_index(records, titles, folder)],
    }
    results.write_json(_manifest(records, profile), folder / "manifest.json")
    write_csv(pd.DataFrame(every_claim, columns=_CLAIM_COLUMNS), folder / "claims.csv")
    for name, record in records.items():
        if figure := _main_figure(record):
            _write_thumbnail(folder / figure, folder / "thumbnails" / f"{name}.png")
    for name, sections in pages.items():
        with replacing(folder / name) as draft:
            draft.write_text("\n\n".join(sections) + "\n", encoding="utf-8")


def _manifest(records: Records, profile: str) -> dict[str, Any]:
    """Notebooks that a user could not run keep the environment of whoever last could."""
    environments, notebooks = [], {}
    for name, record in records.items():
        if record["environment"] not in environments:
            environments.append(record["environment"])
        notebooks[name] = {
            "environment": environments.index(record["environment"]),
            "seconds": record["seconds"],
            "seeds": {key: value for key, value in record["parameters"].items() if "seed" in key},
            "parameters": record["parameters"],
            "code_sha256": record.get("code"),
            "data_sha256": record["data"],
        }
    return {"profile": profile, "environments": environments, "notebooks": notebooks}


def _main_figure(record: dict[str, Any], see: Iterable[str] = ()) -> str | None:
    """The first figure that `see` names, or else the one marked as main, or else the first."""
    figures = [path for path in record["exhibits"] if path.startswith("figures/")]
    named = [path for name in see for path in figures if Path(path).stem == name]
    marked = [path for path in figures if record["exhibits"][path].get("main")]
    return next(iter(named + marked + figures), None)


def _main_figures(papers: dict[str, list[claims.Row]], records: Records) -> list[str]:
    """For each paper, the figures behind the headline claims that were tested most widely."""
    sections = []
    for rows in papers.values():
        figures: dict[str, str] = {}
        widest_first = sorted(rows, key=len, reverse=True)
        for claim, *_ in (group for row in widest_first for group in claims.by_verdict(row)):
            if claim["headline"] and (
                path := _main_figure(records[claim["notebook"]], claim["see"])
            ):
                figures.setdefault(claim["notebook"], path)
        if shown := list(figures.items())[:_FIGURES_PER_PAPER]:
            pictures = [f"[![]({path})]({path})" for _, path in shown]
            captions = [records[name]["exhibits"][path]["caption"] for name, path in shown]
            sections.append(table(pictures, [captions]))
    return sections


def _claim_tables(papers: dict[str, list[claims.Row]]) -> Iterable[str]:
    for source, rows in papers.items():
        yield f"## {_PAPERS.get(source, source)}"
        yield f"Verdicts, one for each claim and data set: {claims.tally(rows)}."
        yield from claims.side_by_side(rows)


def _not_run(
    records: Records, names: Iterable[str], folder: Path, lacking: Mapping[str, str]
) -> list[str]:
    rows = []
    for name in names:
        if name in records:
            for what, why in records[name]["not_run"].items():
                rows.append([_notebook_link(name), what, f"not run: {why}"])
        elif (folder / "failed" / f"{name}.ipynb").exists():
            rows.append([f"[{name}](failed/{name}.ipynb)", "all", "failed"])
        else:
            rows.append([name, "all", "not run: no complete run so far"])
    causes = [bullets(f"Without {name}: {why}" for name, why in lacking.items())] if lacking else []
    return ["## Not run", *causes, table(["Notebook", "Part", "Why"], rows)] if rows else []


def _index(records: Records, titles: dict[str, str], folder: Path) -> Iterable[str]:
    for name, record in records.items():
        lines = [f"{_notebook_link(name)}, executed in {record['seconds']:.0f} s"]
        for path, exhibit in record["exhibits"].items():
            links = [f"[{Path(file).name}]({file})" for file in results.forms(folder, path)]
            lines.append(f"{', '.join(links)}: {exhibit['caption']} *{exhibit['origin']}*")
        yield f"## {name.partition('_')[0]}. {titles[name]}"
        yield bullets(lines)


def _notebook_link(name: str) -> str:
    return f"[{name}](notebooks/{name}.ipynb)"


def _write_thumbnail(figure: Path, path: Path) -> None:
    """For the contents page."""
    with Image.open(figure) as picture:
        small = ImageOps.pad(picture.convert("RGB"), _THUMBNAIL, Image.Resampling.LANCZOS, "white")
    path.parent.mkdir(exist_ok=True)
    small.quantize(128, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
