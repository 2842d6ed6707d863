"""The one checked download."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING

from facelib import settings
from facelib.errors import Unavailable
from facelib.files import replacing, sha256_of
from facelib.workers import progress

if TYPE_CHECKING:
    import requests

# Short, so that a machine behind a silent firewall learns within seconds that it has no network.
_CONNECT_SECONDS = 4
_READ_SECONDS = 15
_PAUSES = (1, 4)  # Seconds before each further attempt at one address.
_LONGEST_PAUSE = 60
_MEGABYTE = 2**20


class _Failed(Exception):
    """One attempt's cause. `pause` is the least wait before another, or inf if none would help."""

    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


def fetch(urls: str | Sequence[str], sha256: str | None, path: Path) -> Path:
    """Return ``path``, first downloading it unless it already has that checksum.

    Each address gets three attempts at a failure that may pass, and then the next has its turn.
    Pass None only for an archive whose files will be checked one by one.
    """
    if sha256 and path.is_file() and sha256_of(path) == sha256:
        return path
    if settings.offline():
        state = "is damaged" if path.is_file() else "is not here"
        raise Unavailable(f"{path.name} {state} and FACELIB_OFFLINE forbids downloading it")
    causes = []
    for url in [urls] if isinstance(urls, str) else urls:
        for pause in (*_PAUSES, math.inf):
            try:
                _download(url, sha256, path)
                return path
            except _Failed as failure:
                if (pause := max(pause, failure.pause)) > _LONGEST_PAUSE:
                    causes.append(f"{url} ({failure})")
                    break
                sleep(pause)
    raise Unavailable(f"could not download {' or '.join(causes)}")


def _download(url: str, sha256: str | None, path: Path) -> None:
    import requests  # Only here, since a run that downloads nothing should start quickly.

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _get(url) as reply, replacing(path) as draft, draft.open("wb") as file:
            digest = hashlib.sha256()
            length = reply.headers.get("Content-Length", "")
            size = math.ceil(int(length) / _MEGABYTE) if length.isdecimal() else None
            parts = reply.iter_content(_MEGABYTE)
            for part in parts if size == 1 else progress(parts, f"{path.name}, MB", size):
                digest.update(part)
                file.write(part)
            if not file.tell():
                raise _Failed("the reply is empty")
            if sha256 and digest.hexdigest() != sha256:
                raise _Failed("it does not have the expected SHA-256", math.inf)
    except requests.RequestException as error:
        raise _Failed("the transfer broke off") from error
    except OSError as error:
        raise Unavailable(f"could not write {path} ({error.strerror})") from error


def _get(url: str) -> "requests.Response":
    import requests

    try:
        reply = requests.get(url, stream=True, timeout=(_CONNECT_SECONDS, _READ_SECONDS))
    except requests.ReadTimeout as error:
        raise _Failed(f"no answer within {_READ_SECONDS} s") from error
    except requests.RequestException as error:
        cause: BaseException = error
        while cause.__context__:  # The system's own words are the innermost.
            cause = cause.__context__
        pause = 0 if isinstance(cause, ConnectionResetError) else math.inf
        raise _Failed(f"no connection: {cause}", pause) from error
    if reply.ok:
        return reply
    reply.close()
    asked = reply.headers.get("Retry-After", "")
    # Some hosts turn a busy client away with 403.
    may_pass = reply.status_code in (403, 408, 429) or reply.status_code >= 500
    pause = (int(asked) if asked.isdecimal() else 0) if may_pass else math.inf
    raise _Failed(f"HTTP {reply.status_code} {reply.reason}", pause)
