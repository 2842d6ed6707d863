"""Nothing private travels: who may read a file, and what a shared path says."""

import re
from contextlib import suppress
from pathlib import Path

_WHOLE_PATH = re.compile(r"[/\\]|~\w*[/\\]|\.\.[/\\]|[a-z]:[/\\]|file:/", re.IGNORECASE)


def owner_only(path: Path) -> None:
    """Take a file or a folder away from every other account, where the disk allows it."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


def shared_path(path: str) -> str:
    """A path as it may stand in what is shared: one that leaves its folder keeps its last part.

    Relative paths, web addresses and other text come back as they are.
    """
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1] if _WHOLE_PATH.match(path) else path
