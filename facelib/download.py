"""The one checked download. It tries again, and continues where it broke off."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from facelib import settings
from facelib.errors import Unavailable
from facelib.files import sha256_of
from facelib.workers import progress

if TYPE_CHECKING:
    import requests

# Short, so that a machine behind a silent firewall soon learns that it has no network.
_CONNECT_SECONDS = 4
_READ_SECONDS = 15
_MAY_PASS = (403, 408, 429, 500, 502, 503, 504)  # Some hosts turn a busy client away with 403.
_FRUITLESS_TRANSFERS = 3
_CHUNK_KILOBYTES = 16


class _Failed(Exception):
    """Why an address did not give the file."""


def fetch(urls: str | Sequence[str], sha256: str | None, path: Path) -> Path:
    """Return ``path``, first downloading it unless it already has that checksum.

    The addresses are tried in turn. Pass None only for an archive whose files will be checked.
    """

    def is_here() -> bool:
        return path.is_file() and sha256_of(path) == sha256

    if is_here():
        return path
    if settings.offline():
        state = "is damaged" if path.is_file() else "is not here"
        raise Unavailable(f"{path.name} {state} and FACELIB_OFFLINE forbids downloading it")
    causes = []
    for url in [urls] if isinstance(urls, str) else urls:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_name(f".{path.name}.lock")):
                if not is_here():  # Another run may have held the lock.
                    _download(url, sha256, path)
            return path
        except _Failed as failure:
            causes.append(f"{url} ({failure})")
        except OSError as error:
            raise Unavailable(f"could not write {path} ({error.strerror})") from error
    raise Unavailable(f"could not download; running again resumes. Tried {' and '.join(causes)}")


def _download(url: str, sha256: str | None, path: Path) -> None:
    part = path.with_name(f".{path.name}.part")
    resumed = _size(part) > 0
    furthest, fruitless = _size(part), 0
    while not _transfer(url, part, path.name):
        fruitless = 0 if _size(part) > furthest else fruitless + 1
        furthest = max(furthest, _size(part))
        if fruitless == _FRUITLESS_TRANSFERS:
            raise _Failed("the transfer broke off")
    if _size(part) and sha256 in (None, sha256_of(part)):
        part.replace(path)
        return
    cause = "it does not have the expected SHA-256" if _size(part) else "the reply is empty"
    part.unlink(missing_ok=True)
    if not resumed:
        raise _Failed(cause)
    _download(url, sha256, path)  # What an earlier run left may have been the wrong part.


def _size(part: Path) -> int:
    return part.stat().st_size if part.exists() else 0


def _transfer(url: str, part: Path, label: str) -> bool:
    """Ask for what ``part`` lacks, and add it. Return False if the reply broke off."""
    import requests

    rest = {"Range": f"bytes={_size(part)}-"} if _size(part) else {}
    try:
        timeout = (_CONNECT_SECONDS, _READ_SECONDS)
        reply = _session().get(url, headers=rest, stream=True, timeout=timeout)
    except requests.RequestException as error:
        cause: BaseException = error
        while cause.__context__:  # The system's own words are the innermost.
            cause = cause.__context__
        raise _Failed(f"no connection: {cause}") from error
    with reply:
        if rest and reply.status_code == requests.codes.range_not_satisfiable:
            return True
        if not reply.ok:
            raise _Failed(f"HTTP {reply.status_code} {reply.reason}")
        length, chunk = reply.headers.get("Content-Length", ""), 1024 * _CHUNK_KILOBYTES
        count = math.ceil(int(length) / chunk) if length.isdecimal() else None
        chunks = reply.iter_content(chunk)
        with part.open("ab" if reply.status_code == requests.codes.partial else "wb") as file:
            try:
                file.writelines(
                    progress(chunks, label, count, unit="kB", unit_scale=_CHUNK_KILOBYTES)
                )
            except requests.RequestException:
                return False
    return True


@cache
def _session() -> "requests.Session":
    """One for all downloads, since hosts throttle a client that connects anew for each file."""
    import requests  # Only here, since a run that downloads nothing should start quickly.
    from urllib3 import Retry

    retry = Retry(
        total=6,
        connect=2,
        read=2,
        other=0,
        status_forcelist=_MAY_PASS,
        backoff_factor=0.5,
        retry_after_max=60,
        raise_on_status=False,
    )
    session = requests.Session()
    session.headers["Accept-Encoding"] = "identity"  # A range must count the file's own bytes.
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
    return session
