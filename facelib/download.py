"""The one checked download."""

import sys
from pathlib import Path

from facelib import settings
from facelib.errors import Unavailable
from facelib.files import sha256_of

# Short, so that a machine behind a silent firewall learns within seconds that it has no network.
_CONNECT_SECONDS = 4
_READ_SECONDS = 15


def fetch(url: str, sha256: str, path: Path) -> Path:
    """Return ``path``, first downloading ``url`` to it unless it already has that checksum."""
    if path.is_file() and sha256_of(path) == sha256:
        return path
    if settings.offline():
        raise Unavailable(f"{path.name} is not here and FACELIB_OFFLINE forbids downloading it")
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(), timeout=(_CONNECT_SECONDS, _READ_SECONDS)
    )
    try:
        pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent, downloader=downloader)
    except ValueError as error:
        raise Unavailable(f"the download of {url} does not have the expected SHA-256") from error
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise Unavailable(f"could not download {url} ({cause})") from error
    return path
