"""The review page, live in a notebook's cell."""

import uuid
from functools import cache
from pathlib import Path
from typing import Any

from facelib.errors import require
from facelib.gallery.review.page import render_page
from facelib.gallery.review.session import Session
from facelib.gallery.state import State


def review(state: State) -> Any:
    """Faces travel in messages and not in the widget's state, so a saved notebook holds none."""
    widget = _widget_class()(
        page=render_page(state.current(), "live"),
        folder=state.folder.as_uri(),
        identity=uuid.uuid4().hex,
    )
    session = Session(state, widget.send)
    widget.on_msg(lambda _, request, buffers: session.receive(request))
    return widget


@cache
def _widget_class() -> type:
    anywidget: Any = require("anywidget", "review")
    from traitlets import Unicode

    class Review(anywidget.AnyWidget):
        _esm = (Path(__file__).with_name("front") / "widget.js").read_text("utf-8")
        page = Unicode().tag(sync=True)
        folder = Unicode().tag(sync=True)
        identity = Unicode().tag(sync=True)

        def __repr__(self) -> str:
            return "<The review page: run this cell in Jupyter, or open the gallery's review.html>"

    return Review
