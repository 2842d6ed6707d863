"""docs/performance.md, from the stored results."""

import json
from importlib.metadata import distributions
from pathlib import Path

import jinja2
import matplotlib as mpl

from experiments.benchmarks import plots
from experiments.benchmarks.measure import Record, call
from experiments.benchmarks.rows import ROWS
from experiments.benchmarks.targets import duration, size
from experiments.runner.provenance import hardware
from experiments.theme import to_png, use_theme

_LIBRARIES = {"cleanlab", "cvxpy", "faiss-cpu", "graphlearning", "numba", "scikit-learn"}


def write_page(results: dict[str, Record], page: Path) -> None:
    """Write the page, with its figures and all the numbers in a folder beside it."""
    folder = page.with_suffix("")
    folder.mkdir(exist_ok=True)
    (folder / "results.json").write_text(json.dumps(results, indent=1))
    failures = {row: record["error"] for row, record in results.items() if "error" in record}
    targets = []
    for row, (_, judge) in ROWS.items():
        if row in results and row not in failures:
            try:
                targets += list(call(f"experiments.benchmarks.{judge}", results[row]))
            except (ArithmeticError, LookupError, TypeError) as error:
                failures[row] = f"its stored result cannot be read ({error!r}); measure it again"
    measured = {row: record for row, record in results.items() if row not in failures}

    mpl.use("agg")
    use_theme()
    figures = {}
    if "srf" in measured and "cvxpy" in measured:
        figures["time_to_accuracy"] = plots.time_to_accuracy(measured["srf"], measured["cvxpy"])
    if "million" in measured:
        figures["scaling"] = plots.scaling(measured["million"], measured.get("cleaning"))
    for name, figure in figures.items():
        (folder / f"{name}.png").write_bytes(to_png(figure, "Data: simulated Gaussian data."))

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(size=size, time=duration, share="{:.1%}".format, f=format)
    text = environment.get_template("performance.md.jinja").render(
        measured,
        results=results,
        targets=targets,
        failures=failures,
        figures=figures,
        hardware=hardware(),
        versions=sorted({f"{d.name} {d.version}" for d in distributions() if d.name in _LIBRARIES}),
    )
    page.write_text(text, encoding="utf-8")
