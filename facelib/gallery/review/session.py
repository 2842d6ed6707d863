"""What the live page asks of the kernel. front/live.js has the other side."""

import base64
import hashlib
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from facelib.errors import InputError
from facelib.faces.crawl import locate
from facelib.folders import GALLERY_FILE
from facelib.gallery.corrections import COLUMNS, read_log, same_rows
from facelib.gallery.gallery import Gallery
from facelib.gallery.review import data
from facelib.gallery.review.previews import preview
from facelib.gallery.stamp import file_state
from facelib.gallery.store import FACE_COLUMNS, Stored, load_gallery, photo_root
from facelib.gallery.thumbnails import FACES_PER_CHUNK, chunk_parts

Message = dict[str, Any]


class Session:
    """Answers each request through ``send``. Only storing happens on the caller's thread."""

    def __init__(self, gallery: Gallery, send: Callable[[Message], None]) -> None:
        self._gallery, self._send = gallery, send
        # Deciding may take seconds, or wait for a run of `clean`. Pictures must not wait for it.
        self._deciding, self._reading = ThreadPoolExecutor(1), ThreadPoolExecutor(2)
        self._encoded: tuple[Stored, dict[str, str]] | None = None
        self._seen = ""
        """The state of gallery.npz when the gallery last agreed with it."""

    def receive(self, request: Message) -> None:
        methods: dict[str, tuple[Callable[..., Any], ThreadPoolExecutor | None]] = {
            "record": (self._record, None),
            "open": (self._open, self._reading),
            "state": (self._state, self._deciding),
            "chunk": (self._chunk, self._reading),
            "photo": (self._photo, self._reading),
        }
        work, pool = methods[request["method"]]
        if pool:
            pool.submit(self._answer, work, request)
        else:
            self._answer(work, request)

    def _answer(self, work: Callable[..., Any], request: Message) -> None:
        try:
            reply = {"result": work(**request["options"])}
        except Exception as error:  # No cell is running, so the page is where the user will look.
            reply = {"error": str(error) or repr(error)}
        self._send({"ticket": request["ticket"], **reply})

    def _record(self, rows: list[Message]) -> None:
        self._gallery.record(pd.DataFrame(rows, columns=COLUMNS, dtype=object))

    def _open(self) -> Message:
        """What is at hand, so that a view opens at once even beside a long run."""
        news = self._news({})
        self._deciding.submit(self._gallery.prepare)
        return news

    def _state(self, known: dict[str, str]) -> Message:
        if self._is_behind():
            self._gallery.refresh()
            self._seen = self._file_state()
        return self._news(known)

    def _news(self, known: dict[str, str]) -> Message:
        """``layout`` and ``answers`` as JSON, unless the page has them, and their digests."""
        stored, encoded = self._gallery.stored, self._encoded
        if not encoded or encoded[0] is not stored:
            parts = {
                "layout": data.layout(stored, self._gallery.folder),
                "answers": data.answers(stored),
            }
            texts = {key: json.dumps(part, separators=(",", ":")) for key, part in parts.items()}
            self._encoded = encoded = stored, texts
        texts = encoded[1]
        digests = {key: hashlib.sha256(text.encode()).hexdigest() for key, text in texts.items()}
        news = {key: text for key, text in texts.items() if known.get(key) != digests[key]}
        return {"digests": digests, **news}

    def _is_behind(self) -> bool:
        """A needless refresh would empty ``gallery.changes``."""
        stored, folder = self._gallery.stored, self._gallery.folder
        if not same_rows(read_log(folder, stored.log), stored.log):
            return True
        if self._seen != (state := self._file_state()):
            written = load_gallery(folder)
            if not (same_rows(written.log, stored.log) and _same_answers(written, stored)):
                return True
            self._seen = state
        return False

    def _file_state(self) -> str:
        return file_state([self._gallery.folder / GALLERY_FILE])

    def _chunk(self, index: int, layout: str) -> list[str]:
        stored = self._gallery.stored
        if layout != data.layout_id(stored):
            raise InputError("The gallery has changed.")
        rows = slice(index * FACES_PER_CHUNK, (index + 1) * FACES_PER_CHUNK)
        thumbnails = self._gallery.thumbnails(np.arange(len(stored.faces))[rows])
        return chunk_parts(stored, rows, thumbnails)

    def _photo(self, sha256: str) -> list[str]:
        stored = self._gallery.stored
        photo = stored.faces["photo"][stored.faces["sha256"] == sha256].iloc[0]
        jpeg = preview(locate(photo_root(stored), photo))
        return [f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"] if jpeg else []


def _same_answers(one: Stored, other: Stored) -> bool:
    return one.roots == other.roots and np.array_equal(
        one.faces[FACE_COLUMNS], other.faces[FACE_COLUMNS]
    )
