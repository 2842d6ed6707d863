"""A polite client for MediaWiki's API: one request at a time, and every wait and size bounded.

The retries are our own, since MediaWiki turns a client away with HTTP 200 and an error in the
body, and a transfer can fail after its headers. urllib3's `Retry` sees neither.
"""

import json
import re
import warnings
from collections.abc import Iterator
from time import monotonic, sleep
from typing import Any
from urllib.parse import quote, urljoin

import requests
import urllib3

from facelib import __version__, settings
from facelib.errors import InputError, Unavailable
from facelib.wikimedia.text import plain_text

PAUSE = 0.3  # Seconds between requests: Wikimedia allows 200 a minute.
SLOW_REPLY, PAUSE_AFTER_SLOW = 1.0, 5.0  # Seconds: an API reply so slow asks for so long a rest.
LAG_WAIT = 5.0  # Seconds: the least that Wikimedia asks of a client that it turns away.
LONGEST_WAIT = 120.0
LONGEST_WAIT_FOR_ORIGINAL = 15.0
TIMEOUT = 30.0  # Seconds of silence.
LONGEST_TRANSFER = 120.0
ATTEMPTS = 5
MAX_BYTES = 25_000_000
MAX_REPLIES = 200  # To one continued query.
MAX_FAILED_DOWNLOADS = 3  # In a row. After so many, the fault is not the files'.

_CONTACT = re.compile(r"[^\s()]+@[^\s()]+|https?://[^\s()]+")


class Refused(Unavailable):
    """One page or file cannot be had; the next may well be."""


class _Busy(Exception):
    """A failure that may pass. `wait` is the least number of seconds before another attempt."""

    def __init__(self, reason: str, wait: float = 0, throttled: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.throttled = wait, throttled


class _Throttled(Unavailable):
    """The server wants no request for `wait` seconds."""

    def __init__(self, message: str, wait: float) -> None:
        super().__init__(message)
        self.wait = wait


class _Broken(Unavailable):
    """An address keeps failing, though the server has not asked us to slow down."""


def field(reply: Any, *keys: str | int, default: Any) -> Any:
    """`reply[key][key]...`, or `default` where that is absent or of another type."""
    try:
        for key in keys:
            reply = reply[key]
    except (LookupError, TypeError):
        return default
    return reply if type(reply) is type(default) else default


def pages_of(reply: dict[str, Any]) -> list[dict[str, Any]]:
    """A query's pages, which the API's first format keys by id and its second lists."""
    pages = field(reply, "query", "pages", default=[])
    pages = pages or field(reply, "query", "pages", default={}).values()
    return [page for page in pages if field(page, "title", default="")]


def final_title(reply: dict[str, Any], title: str) -> str:
    """The title under which a query answers for `title`."""
    for kind in ("normalized", "converted", "redirects"):
        for step in field(reply, "query", kind, default=[]):
            if field(step, "from", default="") == title:
                title = field(step, "to", default=title)
    return title


class Client:
    """Talks to one wiki's `api.php` in the name of `contact`, the person who runs the program."""

    def __init__(self, api_url: str, contact: str) -> None:
        if settings.offline():
            raise Unavailable("FACELIB_OFFLINE forbids downloads; unset it to ask Wikimedia")
        if not (_CONTACT.fullmatch(str(contact)) and contact.isascii() and contact.isprintable()):
            raise InputError(f"`contact` must be your e-mail address or a URL, not {contact!r}")
        if not re.match(r"https?://[^/]", api_url):
            raise InputError(f"`api_url` must start with https:// or http://, not {api_url!r}")
        self.api_url = api_url
        self._session = requests.Session()
        self._session.max_redirects = 5
        # Requests would read the body of a redirect to its end, however long.
        self._session.hooks["response"].append(lambda r, **_: r.close() if r.is_redirect else None)
        self._session.headers["User-Agent"] = f"facelib/{__version__} ({contact})"
        self._next_request = 0.0
        self._failed_downloads = 0
        self._no_originals_until = 0.0

    def ask(self, /, **parameters: str | int) -> dict[str, Any]:
        """One API reply."""
        common = {"format": "json", "formatversion": 2, "maxlag": 5}
        return self._patiently(self.api_url, parameters | common, LONGEST_WAIT)

    def page_html(self, title: str) -> str:
        """An article as the REST API gives it, which Wikimedia caches, unlike ``action=parse``."""
        path = f"rest.php/v1/page/{quote(title.replace(' ', '_'), safe='')}/html"
        content = self._patiently(urljoin(self.api_url, path), None, LONGEST_WAIT)
        return content.decode(errors="replace")

    def query(self, **parameters: str | int) -> Iterator[dict[str, Any]]:
        """Every reply to a query, each asked for only when it is needed."""
        tokens: list[dict[str, Any]] = [{}]
        while len(tokens) <= MAX_REPLIES:
            reply = self.ask(**{"action": "query", **parameters, **tokens[-1]})
            yield reply
            token = field(reply, "continue", default={})
            # `iistart` leads on to a file's older versions.
            if not token or "iistart" in token:
                return
            if token in tokens:
                raise Refused(f"{self.api_url} continues a query in a circle")
            tokens.append(token)
        raise Refused(f"{self.api_url} has not finished a query after {MAX_REPLIES} replies")

    def download(self, url: str, *, original: bool = False) -> bytes:
        """A file's bytes. Originals are throttled long before thumbnails, so one is skipped."""
        if original and monotonic() < self._no_originals_until:
            raise Refused("the server is throttling originals; a later run will try again")
        try:
            patience = LONGEST_WAIT_FOR_ORIGINAL if original else LONGEST_WAIT
            content = self._patiently(url, None, patience)
        except _Throttled as error:
            if not original:
                raise
            self._no_originals_until = monotonic() + max(error.wait, LONGEST_WAIT)
            raise Refused(str(error)) from error
        except _Broken as error:
            self._failed_downloads += 1
            if self._failed_downloads >= MAX_FAILED_DOWNLOADS:
                raise
            raise Refused(str(error)) from error
        self._failed_downloads = 0
        return content

    def _patiently(self, url: str, parameters: dict[str, Any] | None, patience: float) -> Any:
        for attempt in range(1, ATTEMPTS + 1):
            try:
                content, retry_after = self._get(url, parameters)
                return content if parameters is None else _decode(content, retry_after)
            except _Busy as busy:
                failure = busy
            if failure.wait > patience:
                raise _Throttled(
                    f"{url}: {failure}; try again in {failure.wait:.0f} s", failure.wait
                )
            if attempt < ATTEMPTS:
                wait = max(failure.wait, 2 ** (attempt - 1))
                warnings.warn(f"{url}: {failure}; trying again in {wait:.0f} s", stacklevel=1)
                sleep(wait)
        message = f"{url}: {failure}; gave up after {ATTEMPTS} attempts"
        raise _Throttled(message, failure.wait) if failure.throttled else _Broken(message)

    def _get(self, url: str, parameters: dict[str, Any] | None) -> tuple[bytes, float]:
        """The body, and the seconds of any Retry-After."""
        sleep(max(0, self._next_request - monotonic()))
        start = monotonic()
        self._next_request = start + PAUSE
        try:
            with self._session.get(url, params=parameters, stream=True, timeout=TIMEOUT) as reply:
                status, wait = reply.status_code, _retry_after(reply)
                if status in (429, 503):
                    raise _Busy(f"HTTP {status}", wait or LAG_WAIT, throttled=status == 429)
                if status >= 500 or status == 408:
                    raise _Busy(f"HTTP {status}", wait)
                if status in (401, 403) or (parameters is not None and status not in (200, 414)):
                    raise _Broken(f"{url}: HTTP {status}")
                if status != 200:
                    raise Refused(f"HTTP {status}")
                return _read_bounded(reply), wait
        except (ValueError, requests.TooManyRedirects) as error:
            raise Refused(f"{url!r} is not a usable address ({error})") from error
        except requests.exceptions.SSLError as error:
            raise _Broken(f"{url}: no trusted connection ({error})") from error
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise _Busy(f"no complete reply ({type(error).__name__})") from error
        finally:
            if parameters is not None and monotonic() - start > SLOW_REPLY:
                self._next_request = monotonic() + PAUSE_AFTER_SLOW


def _retry_after(reply: requests.Response) -> float:
    try:
        return urllib3.Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 0


def _read_bounded(reply: requests.Response) -> bytes:
    content, deadline = bytearray(), monotonic() + LONGEST_TRANSFER
    # Unlike `iter_content`, `read1` returns what has come, so a trickle meets the deadline.
    while chunk := reply.raw.read1(1 << 16, decode_content=True):
        content += chunk
        if len(content) + (reply.raw.length_remaining or 0) > MAX_BYTES:
            raise Refused(f"larger than {MAX_BYTES / 1e6:g} MB")
        if monotonic() > deadline:
            raise _Broken(f"{reply.url}: still arriving after {LONGEST_TRANSFER:g} s")
    return bytes(content)


def _decode(content: bytes, retry_after: float) -> dict[str, Any]:
    try:
        reply = json.loads(content)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise _Busy("the reply is not that of a MediaWiki API")
    if "error" not in reply:
        return reply
    code = field(reply, "error", "code", default="error")
    reason = plain_text(f"{code}: {field(reply, 'error', 'info', default='no reason given')}")
    if re.match(r"maxlag|ratelimited|cirrussearch-(too-busy|backend)|internal_api_error", code):
        raise _Busy(reason, max(retry_after, LAG_WAIT), throttled=True)
    raise Refused(reason)
