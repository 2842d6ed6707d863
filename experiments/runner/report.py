"""Write a results folder's pages, thumbnails and manifest from its notebooks' records."""

import re
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from PIL import Image, ImageOps

from experiments.runner import results
from experiments.runner.notebooks import every_notebook, title_of
from facelib.files import replacing, write_csv

Records = dict[str, dict[str, Any]]

_PAPERS, _TARGET = ("Wang 2011", "Hasan 2014"), "Our target"
_CLAIM_COLUMNS = ["where", "text", "paper", "data", "ours", "verdict", "why", "notebook"]
_IN_MANIFEST = ("seconds", "parameters", "code", "data", "environment")
_HEADLINES = re.compile(r"(?s)(?<=<!-- headlines -->\n).*(?=<!-- /headlines -->)")
_PAGES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("pages")), trim_blocks=True
)
_PAGES.filters["cell"] = lambda text: " ".join(text.split()).replace("|", "&#124;")


def write_report(folder: Path, profile: str, lacking: dict[str, str]) -> None:
    """`lacking` says why each missing input could not be had."""
    titles = {path.stem: title_of(path) for path in every_notebook()}
    for name in {path.stem for path in folder.glob("records/*.json")} - set(titles):
        results.remove(folder, name)
    records = _records(folder)
    papers = lines_by_source(records)
    not_run = [(name, "all", "no complete run so far") for name in titles if name not in records]
    for name, record in records.items():
        not_run += [(name, what, why) for what, why in record["not_run"].items()]
    values = {"targets": papers.pop(_TARGET, []), "papers": papers, "profile": profile}
    values |= {"records": records, "titles": titles, "not_run": not_run, "lacking": lacking}
    for page in ("README.md", "targets.md", "files.md"):
        text = _PAGES.get_template(f"{page}.j2").render(values, root="../" * len(folder.parts))
        results.write(folder / page, text.strip())

    manifest = {name: {key: records[name][key] for key in _IN_MANIFEST} for name in records}
    results.write_json(folder / "manifest.json", {"profile": profile, "notebooks": manifest})
    write_csv(pd.DataFrame(_claims(records), columns=_CLAIM_COLUMNS), folder / "claims.csv")
    (folder / "thumbnails").mkdir(exist_ok=True)
    for name, record in records.items():
        if figure := _main_figure(record, []):
            picture = Image.open(folder / figure["path"]).convert("RGB")
            small = ImageOps.pad(picture, (240, 130), Image.Resampling.LANCZOS, "white")
            small.quantize(128, Image.Quantize.MAXCOVERAGE).save(folder / f"thumbnails/{name}.png")


def headlines(folder: Path) -> str:
    """The main claims of both papers and our main results, for the project's README."""
    table, text = vars(_PAGES.get_template("claims.j2").module)["table"], ""
    for source, lines in lines_by_source(_records(folder)).items():
        if main := [line for line in lines if line["headline"]]:
            stated = source if source == _TARGET else f"{source}'s figure"
            text += f"\n{table(main, stated, f'{folder.name}/', causes=False)}\n"
    return text


def write_headlines(folder: Path, readme: Path) -> None:
    if readme.is_file():
        text = _HEADLINES.sub(lambda _: headlines(folder), readme.read_text(encoding="utf-8"))
        with replacing(readme) as draft:
            draft.write_text(text, encoding="utf-8")


def lines_by_source(records: Records) -> dict[str, list[dict[str, Any]]]:
    """Claims with one text and source share a line. A source is a paper, or "Our target"."""
    tests: dict[str, dict[str, list]] = {source: {} for source in _PAPERS}
    for claim in _claims(records):
        source, _, claim["place"] = claim["where"].partition(", ")
        tests.setdefault(source, {}).setdefault(claim["text"], []).append(claim)
    return {source: [*map(_line, tests[source].values())] for source in tests if tests[source]}


def _line(tests: list[dict[str, Any]]) -> dict[str, Any]:
    """One claim as tested on each data set, with the cause of each difference from the paper."""
    tests = sorted(tests, key=lambda test: not test["headline"])
    agree = len({test["verdict"] for test in tests}) == 1
    one_figure = len({test["paper"] for test in tests}) == 1
    stated, ours, causes = [], [], []
    for test in tests:
        data = f"*{test['data']}:* " if test["data"] else ""
        stated.append(data + test["paper"])
        ours.append(data + test["ours"] + ("" if agree else f" ({test['verdict']})"))
        if test["verdict"] not in ("reproduced", "met"):
            why = test["why"].rstrip(".") or "We do not know"
            see = f" See {', '.join(test['links'])}." if test["links"] else ""
            causes.append(f"{data if len(tests) > 1 else ''}{why[0].upper()}{why[1:]}.{see}")
    return tests[0] | {
        "paper": tests[0]["paper"] if one_figure else "<br>".join(stated),
        "ours": "<br>".join(ours),
        "verdict": tests[0]["verdict"] if agree else "depends on the data",
        "why": "<br>".join(causes),
    }


def _claims(records: Records) -> list[dict[str, Any]]:
    claims = []
    for name, record in records.items():
        paths = {Path(path).stem: path for path in sorted(record["exhibits"], reverse=True)}
        for claim in record["claims"]:
            links = [f"[{stem}]({paths[stem]})" for stem in claim["see"] if stem in paths]
            figure = _main_figure(record, claim["see"])
            claims.append(claim | {"notebook": name, "links": links, "figure": figure})
    return claims


def _main_figure(record: dict[str, Any], see: list[str]) -> dict[str, Any] | None:
    """The first figure that `see` names, or else the one marked as main, or else the first."""
    shown = record["exhibits"].items()
    figures = [about | {"path": path} for path, about in shown if path.startswith("figures/")]
    named = [figure for name in see for figure in figures if Path(figure["path"]).stem == name]
    return next(iter(named + [figure for figure in figures if figure["main"]] + figures), None)


def _records(folder: Path) -> Records:
    names = (path.stem for path in every_notebook())
    return {name: record for name in names if (record := results.read_record(folder, name))}
