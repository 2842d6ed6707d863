"""The data set's README.md, which also tells Hugging Face's `datasets` how to load it."""

from importlib.resources import files

import jinja2
import pandas as pd

from facelib import __version__
from facelib.layout import markdown_text
from facelib.mined.record import FORMAT, Record


def card(record: Record, statistics: pd.DataFrame) -> str:
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters |= {"text": markdown_text, "grouped": "{:,}".format}
    template = files("facelib.mined").joinpath("card.md.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        record=record, statistics=statistics, version=__version__, format=FORMAT
    )
