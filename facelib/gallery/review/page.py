"""The review page: one front end, with its data inside as review.html, or empty for the widget."""

from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import jinja2

from facelib.files import printable
from facelib.gallery.review import data
from facelib.gallery.store import Stored

# They share one scope. The host, disk.js or live.js, says where decisions and pictures live.
_SCRIPTS = [
    *("dom", "spelling", "replay", "gallery", "decisions", "pictures", "dialog"),
    *("names", "queue", "grid", "views", "browse"),
]


def page_on_disk(stored: Stored) -> str:
    """review.html, which needs no server and none of the photos."""
    content = {
        "layout": data.layout(stored),
        "answers": data.answers(stored),
        "changes": list(stored.changes["was"].items()),
    }
    return render_page(stored, "disk", content)


def render_page(stored: Stored, host: str, content: dict[str, Any] | None = None) -> str:
    return _template().render(
        # This kind of path reads the separators of every system.
        title=printable(PureWindowsPath(stored.roots[0]).name),
        data=content,
        scripts=[f"{name}.js" for name in (*_SCRIPTS, host, "main")],
    )


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("front"))
    templates = jinja2.Environment(loader=loader, autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("page.html")
