"""Write a results folder's pages, thumbnails and manifest from its notebooks' records."""

import re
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
    "full": "Neither paper's own data is public, so each verdict is about the data named with it. "
    "Swapped names and pages made from LFW are simulated. Our labels for the real crawls and for "
    "Wikipedia are model-labelled.",
    "sample": "**This is the sample profile**: small sizes on the ORL faces. It shows that the "
    "code runs. Its numbers and verdicts say little about the papers; those of the full profile "
    "are in [reports/](../../reports/README.md).",
}
_READING = (
    "The first paper names a new face by a vote of its K nearest faces in a crawl. The *hit rate* "
    "is the share of faces whose right name is among the first T. *ORI* votes with the names as "
    "they were crawled, *ULR* with the paper's refinement of them, and the *Oracle* with the true "
    "ones; *CL* and *MKM* are the paper's baselines. Brackets hold 95% intervals, and "
    "*inconclusive* means that the interval holds both the paper's effect and none."
)
_RULE = (
    "The [rule for verdicts]({root}docs/annotation.md#verdicts) is a revision: it was written "
    "after earlier results had been seen, and settled before this run."
)
_ELSEWHERE = (
    "Also here: [every test of every claim](claims.csv), [our own targets](targets.md), "
    "[every figure and table](files.md), and "
    "[manifest.json](manifest.json), with versions, seeds, checksums and hardware. "
    "`make reproduce` writes all of these, so edits are lost."
)
_CLAIM_COLUMNS = ["where", "text", "paper", "data", "ours", "verdict", "why", "notebook"]
_FIGURES_PER_PAPER = 2
_HEADLINES = re.compile(r"(?s)(?<=<!-- headlines -->\n).*(?=<!-- /headlines -->)")
_THUMBNAIL = (240, 130)


def write_report(folder: Path, profile: str, lacking: Mapping[str, str]) -> None:
    """`lacking` says why each missing input could not be had."""
    titles = {path.stem: title_of(path) for path in every_notebook()}
    for path in folder.glob("records/*.json"):
        if path.stem not in titles:
            results.remove(folder, path.stem)
    records = _records(folder)
    sources = claims.rows_by_source(records)
    every_claim = [claim for rows in sources.values() for row in rows for claim in row]
    targets = sources.pop(TARGET, [])
    papers = {source: sources[source] for source in [*_PAPERS, *sources] if source in sources}

    pages = {
        "README.md": [
            "# Results",
            _INTRODUCTIONS[profile],
            _READING,
            _RULE.format(root="../" * len(folder.parts)),
            *_main_claims(papers, records),
            *_other_claims(papers),
            *_not_run(records, titles, folder, lacking),
            _ELSEWHERE,
        ],
        "targets.md": [
            "# Our own targets",
            "facelib sets these itself, beyond [the papers](README.md) "
            f"({claims.tally(targets) or 'none was tested'}).",
            claims.lines(targets, "Target"),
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


def headlines(folder: Path) -> str:
    """The main claims of both papers and our main results, for the project's README."""
    sources = claims.rows_by_source(_records(folder))
    stated = {source: f"{source}'s figure" for source in _PAPERS} | {TARGET: TARGET}
    return "".join(
        f"\n{claims.lines(rows, stated[source], causes=False, root=f'{folder.name}/')}\n\n"
        for source in stated
        if (rows := claims.main(sources.get(source, [])))
    )


def write_headlines(folder: Path, readme: Path) -> None:
    """Put `headlines` between the README's two markers."""
    if readme.is_file():
        text = _HEADLINES.sub(lambda _: headlines(folder), readme.read_text(encoding="utf-8"))
        with replacing(readme) as draft:
            draft.write_text(text, encoding="utf-8")


def _records(folder: Path) -> Records:
    names = (path.stem for path in every_notebook())
    return {name: record for name in names if (record := results.read_record(folder, name))}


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
            "code_sha256": record["code"],
            "data_sha256": record["data"],
        }
    return {"profile": profile, "environments": environments, "notebooks": notebooks}


def _main_figure(record: dict[str, Any], see: Iterable[str] = ()) -> str | None:
    """The first figure that `see` names, or else the one marked as main, or else the first."""
    figures = [path for path in record["exhibits"] if path.startswith("figures/")]
    named = [path for name in see for path in figures if Path(path).stem == name]
    marked = [path for path in figures if record["exhibits"][path].get("main")]
    return next(iter(named + marked + figures), None)


def _main_claims(papers: dict[str, list[claims.Row]], records: Records) -> Iterable[str]:
    """Each paper's headline claims, and the figures behind the first of them."""
    for source, rows in papers.items():
        yield f"## {_PAPERS.get(source, source)}"
        yield f"We tested {len(rows)} of its claims ({claims.tally(rows)})."
        if not (main := claims.main(rows)):
            continue
        yield claims.lines(main, "Paper")
        figures = {
            path: records[claim["notebook"]]["exhibits"][path]["caption"]
            for claim, *_ in main
            if (path := _main_figure(records[claim["notebook"]], claim["see"]))
        }
        for path, caption in list(figures.items())[:_FIGURES_PER_PAPER]:
            yield f"![]({path})\n\n*{caption}*"


def _other_claims(papers: dict[str, list[claims.Row]]) -> Iterable[str]:
    for source, rows in papers.items():
        if others := [row for row in rows if not row[0]["headline"]]:
            yield f"## The other claims of {source}"
            yield claims.lines(others, "Paper")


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
