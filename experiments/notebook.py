"""What the notebooks of the papers use: checked parameters, and labelled figures and tables."""

import os
import time
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from experiments import tables
from experiments.parameters import check_choices, plain_values, resolve
from experiments.scraps import gather, glue
from experiments.theme import to_pdf, to_png, use_theme
from experiments.verdicts import Verdict
from facelib.errors import Unavailable

__all__ = ["Notebook", "gather"]

TARGET = "Our target"
_CHECKOUT = Path(__file__).resolve().parents[1]
_WHAT_NEXT = [
    "The notebook stops here, for want of the input above.",
    "In a terminal, `make data` downloads the data sets and models. Then run all cells again.",
    'Or set `profile = "sample"` in the parameters cell, which needs no LFW.',
]


class Notebook:
    """Made on the last line of the parameters cell, where it notes the defaults.

    The parameters are the numbers, texts and lists that have a name by then. `lists` names those
    that hold a list, so that one typed value serves for a list of one. Pass it by position:
    papermill warns of a line with two equals signs.

    Call `start` at the top of the next cell, which papermill's values come before.
    """

    _started: ClassVar[dict[str, set[str]]] = {}
    """The names of the parameters of each notebook that has started in this kernel."""

    def __init__(self, name: str, namespace: dict[str, Any], lists: Collection[str] = ()) -> None:
        # The runner names the results after the file, so that a copy of a notebook works.
        self.name = os.environ.get("FACELIB_NOTEBOOK_NAME", name)
        self._namespace, self._given = namespace, dict[str, Any]()
        self._defaults = plain_values(self._candidates(), lists)
        self._assigned = {name: namespace[name] for name in self._defaults}
        self._folders = _output_folders()
        self._not_run: dict[str, str] = {}
        self._results = 0
        use_theme()
        if self.name in self._started:  # The cell was edited, and a figure's cell may come next.
            self._assign()

    def start(self, **choices: Collection[Any]) -> None:
        """Check and record the parameters. `choices` limits the values of some."""
        self._given |= plain_values(
            {
                name: value
                for name, value in self._candidates().items()
                if name not in self._assigned or value is not self._assigned[name]
            }
        )
        values = self._assign()
        check_choices(values, choices)
        self._started[self.name] = set(values)
        glue("parameters", "parameters", values)

    def _candidates(self) -> dict[str, Any]:
        """The names that may be parameters: after the start, not those of later cells."""
        names = self._started.get(self.name, self._namespace)
        return {name: value for name, value in self._namespace.items() if name in names}

    def _assign(self) -> dict[str, Any]:
        self._assigned = resolve(self._defaults, self._given)
        self._namespace.update(self._assigned)
        return self._assigned

    @contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """If the block lacks an input, say that `what` was not run and why, and go on."""
        try:
            yield
        except Unavailable as error:
            self._lacks(what, error)

    @contextmanager
    def required(self, what: str) -> Iterator[None]:
        """If the block lacks an input, say what to do, and end the notebook without failing."""
        try:
            yield
        except Unavailable as error:
            self._lacks(what, error)
            raise _stop() from None

    def say(self, markdown: str) -> None:
        """Show prose whose numbers are computed."""
        display(Markdown(markdown))

    def figure(
        self,
        name: str,
        figure: Figure,
        caption: str,
        *,
        data: str,
        features: str | Sequence[str] = (),
        main: bool = False,
    ) -> None:
        """Show a figure with its data set and features written on, and keep it as PNG and PDF.

        The `main` figure stands for the notebook in the report; without one, the first does.
        """
        origin, path = self._origin(data, features), f"figures/{self.name}/{name}"
        png = to_png(figure, origin)
        self._write(f"{path}.png", png)
        self._write(f"{path}.pdf", to_pdf(figure))
        plt.close(figure)
        display(Image(png))
        self._list(f"{path}.png", f"*{caption}*", caption=caption, origin=origin, main=main)

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str,
        *,
        data: str,
        features: str | Sequence[str] = (),
        digits: int | None = 4,
    ) -> None:
        """Show a table, and keep it as CSV and LaTeX. Features not run get a row that says why.

        Numbers keep `digits` decimals; None keeps three significant digits, for tiny ones.
        """
        lacking = {what: self._not_run[what] for what in _listed(features) if what in self._not_run}
        frame = tables.flat(frame, digits, lacking)
        origin, path = self._origin(data, features), f"tables/{self.name}/{name}"
        ran = ", ".join(what for what in _listed(features) if what not in lacking)
        self._write(f"{path}.csv", tables.to_csv(frame, data, ran).encode())
        self._write(f"{path}.tex", tables.to_latex(frame, f"{caption} {origin}").encode())
        self._list(f"{path}.csv", f"*{caption}* {origin}", caption=caption, origin=origin)
        shown = {"text/html": tables.to_html(frame), "text/plain": frame.to_string(index=False)}
        display(shown, raw=True)

    def private(self, filename: str) -> Path:
        """Where to write a file that must not be published, such as a sheet of LFW photos."""
        path = self._folders[0] / "private" / self.name / filename
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def claim(
        self,
        text: str,
        *,
        where: str,
        paper: str,
        ours: str,
        holds: Verdict | str | bool | np.bool_ | None,
        data: str = "",
        see: Sequence[str] = (),
        headline: bool = False,
        why: str = "",
    ) -> None:
        """Record a paper's claim, its number and ours.

        `holds` is computed: a verdict or its word, a truth value, or None if there is no test.
        The report gives claims with one `text` one line, whatever their `data`, and puts the
        `headline` claims first. `why` is the cause of a difference from the paper, by default the
        verdict's reason. `see` names the figures and tables of this notebook that show it.
        """
        if isinstance(holds, Verdict):
            why, holds = why or holds.reason, holds.word
        elif holds is None:
            holds = "not testable"
        elif not isinstance(holds, str):
            words = ("missed", "met") if where == TARGET else ("not reproduced", "reproduced")
            holds = words[bool(holds)]
        claim = {"text": text, "where": where, "paper": paper, "ours": ours, "data": data}
        claim |= {"verdict": holds, "why": why}
        shown = (
            f"> **{holds.capitalize()}{f' on {data}' if data else ''}:** {text} ({where}). "
            f"{'Target' if where == TARGET else 'Paper'}: {paper}. Ours: {ours}."
            + (f" *({why.rstrip('.')})*" if why else "")
        )
        glue("claims", f"{text} ({data})", claim | {"see": list(see), "headline": headline}, shown)

    def result(self, **values: str | float) -> None:
        """Add a row of headline numbers for `gather` and `make sweep`. Text labels the row."""
        row = {k: float(f"{v:.6g}") if isinstance(v, Real) else str(v) for k, v in values.items()}
        self._results += 1
        glue("results", f"result {self._results}", row)

    def _lacks(self, what: str, error: Unavailable) -> None:
        said = "" if what in self._not_run else f"> **Not run: {what}.** {error}"
        self._not_run[what] = str(error)
        glue("not_run", f"not run: {what}", {what: str(error)}, said)

    def _origin(self, data: str, features: str | Sequence[str]) -> str:
        names = [
            f"{what} (not run)" if what in self._not_run else what for what in _listed(features)
        ]
        return f"Data: {data}. Features: {', '.join(names) or 'none'}."

    def _list(self, path: str, shown: str, **about: Any) -> None:
        if "FACELIB_NOTEBOOK_OUTPUT" not in os.environ:
            about["folder"] = str(self._folders[0])
        glue("exhibits", Path(path).name, {path: about}, shown)

    def _write(self, relative: str, content: bytes) -> None:
        for folder in self._folders:
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_bytes(content)


def _listed(features: str | Sequence[str]) -> list[str]:
    return [features] if isinstance(features, str) else list(features)


def _stop() -> BaseException:
    """What ends a notebook. papermill takes an error named SystemExit for success, but Jupyter
    shows the real one as a crash, so this one has only its name."""
    return type("SystemExit", (BaseException,), {"_render_traceback_": lambda _: _WHAT_NEXT})()


def _output_folders() -> list[Path]:
    """The runner names a folder. Any other run has its own, and build/manual/ shows the latest."""
    if named := os.environ.get("FACELIB_NOTEBOOK_OUTPUT"):
        return [Path(named)]
    here = Path.cwd()
    manual = (_CHECKOUT if here.is_relative_to(_CHECKOUT) else here) / "build" / "manual"
    return [manual / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}", manual]
