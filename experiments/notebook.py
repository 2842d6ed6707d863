"""What every notebook uses: checked parameters, and a record of its figures, tables and claims."""

import json
import os
import re
import shutil
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from experiments.parameters import resolve
from experiments.theme import to_png, use_theme
from facelib.errors import InputError, Unavailable
from facelib.files import write_csv

_VERDICTS = {True: "reproduced", False: "not reproduced", None: "not testable here"}
_ON_TARGETS = _VERDICTS | {True: "met", False: "missed"}


class Notebook:
    """One run of a notebook.

    Make it on the last line of the parameters cell, where it notes the defaults. Call `start`
    at the top of the next cell, after papermill has injected its values between the two.
    """

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        self.name = name
        self._namespace = namespace
        self._before = dict(namespace)
        # IPython's `In` ends with the running cell. A notebook exported as a script has none.
        names = (
            re.findall(r"(?m)^(\w+) *[:=]", namespace["In"][-1]) if "In" in namespace else namespace
        )
        self._defaults = {
            name: namespace[name]
            for name in names
            if not name.startswith("_") and name in namespace and _is_plain(namespace[name])
        }
        self._folder = Path(os.environ.get("FACELIB_NOTEBOOK_OUTPUT") or _manual_folder())
        self._record: dict[str, Any] = {
            "parameters": {},
            "exhibits": {},
            "claims": [],
            "not_run": {},
            "results": [],
        }

    def start(self, **choices: Collection[Any]) -> None:
        """Check the parameters and give each its final value. `choices` limits some of them."""
        if self._record["parameters"]:
            return  # The cell is being run again by hand, and later cells' names are no parameters.
        given = {
            key: value
            for key, value in self._namespace.items()
            if not key.startswith("_")
            and value is not self
            and (key not in self._before or value is not self._before[key])
        }
        values = resolve(self._defaults, given)
        for name, allowed in choices.items():
            for value in values[name] if isinstance(values[name], list) else [values[name]]:
                if value not in allowed:
                    raise InputError(f"parameter {name} is {value!r}: choose from {allowed}")
        self._namespace.update(values)
        self._record["parameters"] = values
        for kind in ("figures", "tables", "private"):
            shutil.rmtree(self._folder / kind / self.name, ignore_errors=True)
        self._save()
        use_theme()

    @contextmanager
    def optional(self, what: str) -> Iterator[None]:
        """If the block lacks an input, say that `what` was not run and why, and go on."""
        try:
            yield
        except Unavailable as error:
            self._not_run(what, error)

    @contextmanager
    def required(self, what: str) -> Iterator[None]:
        """If the block lacks an input, say so and end the notebook without failing."""
        try:
            yield
        except Unavailable as error:
            self._not_run(what, error)
            warnings.filterwarnings("ignore", "To exit")
            raise SystemExit(0) from None

    def say(self, markdown: str) -> None:
        """Show prose whose numbers are computed."""
        display(Markdown(markdown))

    def figure(
        self, name: str, figure: Figure, caption: str, *, data: str, features: str | Sequence[str]
    ) -> None:
        """Show a figure and keep it for the report, with its data set and features written on."""
        png = to_png(figure, self._origin(data, features))
        plt.close(figure)
        self._keep(f"figures/{self.name}/{name}.png", caption, data, features).write_bytes(png)
        display(Image(png))
        self.say(f"*{caption}*")

    def table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str,
        *,
        data: str,
        features: str | Sequence[str],
        digits: int = 4,
    ) -> None:
        """Show a table and keep it as CSV. Features that were not run get a row that says why."""
        frame = frame.reset_index(drop=not any(frame.index.names)).round(digits)
        frame.columns = [
            " ".join(map(str, column)).strip() if isinstance(column, tuple) else str(column)
            for column in frame.columns
        ]
        rows = frame.astype(object).to_dict("records") + [
            {"features": what, "note": f"not run: {self._record['not_run'][what]}"}
            for what in _listed(features)
            if what in self._record["not_run"]
        ]
        frame = pd.DataFrame(rows, dtype=object).fillna("")
        shown = frame.to_html(index=False, border=0, float_format=str)
        self.say(f"*{caption}* {self._origin(data, features)}")
        display({"text/html": shown, "text/plain": frame.to_string(index=False)}, raw=True)

        ran = ", ".join(what for what in _listed(features) if what not in self._record["not_run"])
        if "features" not in frame:
            frame["features"] = ran or "none"
        if "data" not in frame:
            frame["data"] = data
        frame["features"] = frame["features"].replace("", ran)
        write_csv(frame, self._keep(f"tables/{self.name}/{name}.csv", caption, data, features))

    def private(self, filename: str) -> Path:
        """Where to write a file that must not be published, such as a sheet of LFW photos."""
        return self._path(f"private/{self.name}/{filename}")

    def claim(
        self,
        text: str,
        *,
        where: str,
        paper: str,
        ours: str,
        holds: bool | np.bool_ | None,
        see: Sequence[str] = (),
    ) -> None:
        """Record a paper's claim, its number and ours.

        `holds` is computed from the results; None means that it cannot be tested here, and `ours`
        then says why. `see` names figures and tables above.
        """
        exhibits = [path for path in self._record["exhibits"] if Path(path).stem in see]
        if unknown := set(see) - {Path(path).stem for path in exhibits}:
            raise ValueError(f"no figure or table named {sorted(unknown)} comes before this claim")
        stated, verdicts = (
            ("Target", _ON_TARGETS) if where == "Our target" else ("Paper", _VERDICTS)
        )
        verdict = verdicts[None if holds is None else bool(holds)]
        self._record["claims"].append(
            {
                "text": text,
                "where": where,
                "paper": paper,
                "ours": ours,
                "verdict": verdict,
                "see": exhibits,
            }
        )
        self._save()
        self.say(
            f"> **{verdict.capitalize()}:** {text} ({where}). {stated}: {paper}. Ours: {ours}."
        )

    def result(self, **values: str | float) -> None:
        """Add a row for `make sweep` to gather: text labels the row, numbers are plotted."""
        self._record["results"].append(
            {key: float(f"{v:.6g}") if isinstance(v, Real) else str(v) for key, v in values.items()}
        )
        self._save()

    def _not_run(self, what: str, error: Unavailable) -> None:
        if what not in self._record["not_run"]:
            self._record["not_run"][what] = str(error)
            self._save()
            self.say(f"> **Not run: {what}.** {error}")

    def _origin(self, data: str, features: str | Sequence[str]) -> str:
        names = [
            f"{what} (not run)" if what in self._record["not_run"] else what
            for what in _listed(features)
        ]
        return f"Data: {data}. Features: {', '.join(names) or 'none'}."

    def _keep(self, path: str, caption: str, data: str, features: str | Sequence[str]) -> Path:
        self._record["exhibits"][path] = {
            "caption": caption,
            "origin": self._origin(data, features),
        }
        self._save()
        return self._path(path)

    def _path(self, relative: str) -> Path:
        path = self._folder / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _save(self) -> None:
        text = json.dumps(self._record, indent=1, ensure_ascii=False)
        self._path(f"records/{self.name}.json").write_text(text + "\n", encoding="utf-8")


def _listed(features: str | Sequence[str]) -> list[str]:
    return [features] if isinstance(features, str) else list(features)


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        return set(value) == {"full", "sample"} and all(map(_is_plain, value.values()))
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, int | float | str)


def _manual_folder() -> Path:
    """Runs by hand keep clear of `make reproduce`'s results. JupyterLab starts in notebooks/."""
    here = Path.cwd()
    return (here.parent if here.name == "notebooks" else here) / "build" / "manual"
