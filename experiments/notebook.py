"""What the notebooks of the papers use: checked parameters, and labelled figures and tables."""

import io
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
from experiments.parameters import as_list, plain_values, resolve
from experiments.scraps import gather, glue
from experiments.theme import to_pdf, to_png, use_theme
from experiments.verdicts import NOT_COMPARABLE, NOT_TESTABLE, Verdict
from facelib.errors import InputError, Unavailable
from facelib.files import write_csv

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
    that hold a list; pass it by position, since papermill warns of two equals signs on a line.
    Call `start` at the top of the next cell, which papermill's values come before.
    """

    _started: ClassVar[dict[str, set[str]]] = {}
    """The names of the parameters of each notebook that has started in this kernel."""

    def __init__(self, name: str, namespace: dict[str, Any], lists: Collection[str] = ()) -> None:
        # The runner names the results after the file, so that a copy of a notebook works.
        self.name = os.environ.get("FACELIB_NOTEBOOK_NAME", name)
        self._namespace, self._lists, self._given = namespace, lists, dict[str, Any]()
        self._defaults = plain_values(self._candidates())
        self._assigned = {name: namespace[name] for name in self._defaults}
        self._folders = _output_folders()
        self._not_run: set[str] = set()
        self._results = 0
        if self.name in self._started:  # The cell was edited, and a figure's cell may come next.
            self._assign()

    def start(self, **choices: Collection[Any]) -> None:
        """Check and record the parameters. `choices` limits the values of some."""
        for name, value in plain_values(self._candidates()).items():
            if name not in self._assigned or self._namespace[name] is not self._assigned[name]:
                self._given[name] = value
        self._assign()
        for name, allowed in choices.items():
            value = self._assigned[name]
            if any(item not in allowed for item in (value if isinstance(value, list) else [value])):
                raise InputError(f"parameter {name} is {value!r}: choose from {allowed}")
        self._started[self.name] = set(self._assigned)
        glue("parameters", "parameters", self._assigned)

    def _candidates(self) -> dict[str, Any]:
        """The names that may be parameters: after the start, not those of later cells."""
        names = self._started.get(self.name, self._namespace)
        return {name: value for name, value in self._namespace.items() if name in names}

    def _assign(self) -> None:
        self._assigned = resolve(self._defaults, self._given)
        self._assigned |= {name: as_list(self._assigned[name]) for name in self._lists}
        self._namespace.update(self._assigned)
        use_theme(for_print=self._assigned.get("profile") != "sample")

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
            # papermill takes an error of this name for success; Jupyter shows the real as a crash.
            shown = {"_render_traceback_": lambda _: _WHAT_NEXT}
            raise type("SystemExit", (BaseException,), shown)() from None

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
        """Show a table to `digits` decimals (None: three digits), and keep it as CSV and LaTeX."""
        frame, text = tables.flat(frame, digits), io.StringIO()
        origin, path = self._origin(data, features), f"tables/{self.name}/{name}"
        ran = ", ".join(what for what in _listed(features) if what not in self._not_run)
        labelled = frame.copy()  # Each row names its features and data, unless it has its own.
        for column, default in {"features": ran or "none", "data": data}.items():
            labelled[column] = frame[column].replace("", default) if column in frame else default
        write_csv(labelled, text)
        self._write(f"{path}.csv", text.getvalue().encode())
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
        `headline` claims first. `why` is the cause of a difference from the paper, and `see` names
        the figures and tables of this notebook that show it.
        """
        if isinstance(holds, Verdict):
            if holds.word in (NOT_COMPARABLE, NOT_TESTABLE):  # Other reasons restate the test.
                why = why or holds.reason
            holds = holds.word
        elif holds is None:
            holds = NOT_TESTABLE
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
        self._not_run.add(what)
        glue("not_run", f"not run: {what}", {what: str(error)}, said)

    def _origin(self, data: str, features: str | Sequence[str]) -> str:
        names = [
            f"{what} (not run)" if what in self._not_run else what for what in _listed(features)
        ]
        return f"Data: {data}. Features: {', '.join(names) or 'none'}."

    def _list(self, path: str, shown: str, **about: Any) -> None:
        about["folder"] = os.environ.get("FACELIB_NOTEBOOK_OUTPUT", str(self._folders[0]))
        glue("exhibits", Path(path).name, {path: about}, shown)

    def _write(self, relative: str, content: bytes) -> None:
        for folder in self._folders:
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_bytes(content)


def _listed(features: str | Sequence[str]) -> list[str]:
    return [features] if isinstance(features, str) else list(features)


def _output_folders() -> list[Path]:
    """The runner names a folder. Any other run has its own, and build/manual/ shows the latest."""
    if named := os.environ.get("FACELIB_NOTEBOOK_OUTPUT"):
        return [Path(named).absolute()]
    here = Path.cwd()
    manual = (_CHECKOUT if here.is_relative_to(_CHECKOUT) else here) / "build" / "manual"
    return [manual / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}", manual]
