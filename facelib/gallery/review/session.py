"""What the live page asks of the kernel. front/live.js has the other side."""

import asyncio
import hashlib
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from facelib.display import jpeg_uri
from facelib.errors import InputError
from facelib.faces.crawl import locate
from facelib.faces.thumbnail import preview
from facelib.gallery.corrections import COLUMNS
from facelib.gallery.review import data
from facelib.gallery.review.images import FACES_PER_CHUNK, PREVIEW_PIXELS, chunk_parts
from facelib.gallery.state import State
from facelib.gallery.store import Stored, photo_root
from facelib.gallery.thumbnails import read_thumbnails

Message = dict[str, Any]


class Session:
    """Answers each request through ``send``, on the thread that brought the request.

    Some notebooks deliver no message from any other thread.
    """

    def __init__(self, state: State, send: Callable[[Message], None]) -> None:
        self._state, self._send = state, send
        # Deciding may take seconds, or wait for a run of `clean`. Pictures must not wait for it.
        self._deciding, self._reading = ThreadPoolExecutor(1), ThreadPoolExecutor(2)
        self._encoded: tuple[Stored, dict[str, str]] | None = None

    def receive(self, request: Message) -> None:
        methods: dict[str, tuple[Callable[..., Any], ThreadPoolExecutor | None]] = {
            "record": (self._record, None),
            "open": (self._open, self._reading),
            "news": (self._write_and_tell, self._deciding),
            "chunk": (self._chunk, self._reading),
            "photo": (self._photo, self._reading),
        }
        work, pool = methods[request["method"]]
        if pool and (loop := _running_loop()):
            reply = loop.run_in_executor(pool, _reply, work, request)
            reply.add_done_callback(lambda done: self._send(done.result()))
        else:
            self._send(_reply(work, request))

    def _record(self, rows: list[Message]) -> None:
        self._state.record(pd.DataFrame(rows, columns=COLUMNS, dtype=object))

    def _open(self) -> Message:
        """What is at hand, so that a view opens at once even beside a long run."""
        news = self._news(self._state.last, {})
        self._deciding.submit(self._state.survey)
        return news | {"now": 1000 * time.time()}

    def _write_and_tell(self, known: dict[str, str]) -> Message:
        """The page gets the new answers even if a file, such as faces.csv, cannot be replaced."""
        trouble = ""
        try:
            if not self._state.is_written():
                self._state.write()
        except (InputError, OSError) as error:
            trouble = str(error)
        return self._news(self._state.current(), known) | {"trouble": trouble}

    def _news(self, stored: Stored, known: dict[str, str]) -> Message:
        """``layout`` and ``answers`` as JSON, unless the page has them, and their digests."""
        encoded = self._encoded
        if not encoded or encoded[0] is not stored:
            parts = {"layout": data.layout(stored), "answers": data.answers(stored)}
            texts = {key: json.dumps(part, separators=(",", ":")) for key, part in parts.items()}
            self._encoded = encoded = stored, texts
        texts = encoded[1]
        digests = {key: hashlib.sha256(text.encode()).hexdigest() for key, text in texts.items()}
        news = {key: text for key, text in texts.items() if known.get(key) != digests[key]}
        return {"digests": digests, **news}

    def _chunk(self, index: int, layout: str) -> list[str]:
        stored = self._state.last
        if layout != data.layout_id(stored):
            raise InputError("The gallery has changed.")
        rows = slice(index * FACES_PER_CHUNK, (index + 1) * FACES_PER_CHUNK)
        thumbnails = read_thumbnails(stored, np.arange(len(stored.faces))[rows])
        return chunk_parts(stored, rows, thumbnails)

    def _photo(self, sha256: str) -> list[str]:
        stored = self._state.last
        photo = stored.faces["photo"][stored.faces["sha256"] == sha256].iloc[0]
        jpeg = preview(locate(photo_root(stored), photo), PREVIEW_PIXELS)
        return [jpeg_uri(jpeg)] if jpeg else []


def _reply(work: Callable[..., Any], request: Message) -> Message:
    try:
        return {"ticket": request["ticket"], "result": work(**request["options"])}
    except Exception as error:  # No cell is running, so the page is where the user will look.
        return {"ticket": request["ticket"], "error": str(error) or repr(error)}


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
