"""HTML for notebooks and reports, in which users' text stays text."""

import base64
from functools import cache
from pathlib import Path

import jinja2


@cache
def html_template(module_file: str) -> jinja2.Template:
    """The ``.html`` file that lies beside a module. Every value that it shows is escaped."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(Path(module_file).with_suffix(".html").read_text("utf-8"))


def jpeg_uri(jpeg: bytes) -> str:
    """An address that holds the picture itself; empty if there is no picture."""
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" if jpeg else ""
