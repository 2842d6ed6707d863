"""Out of reach is not deleted: the one place that tells a lost drive from a removed photo."""

import os
from collections.abc import Iterable
from pathlib import Path

from facelib.errors import InputError


def obstacle(path: Path, root: Path) -> str:
    """What keeps a file out of reach, or "" if it is there or was plainly deleted.

    It was deleted if the nearest folder above it can be listed, holds something else, and is its
    own folder or lies in ``root``. An unmounted drive leaves an empty folder, or none.
    """
    if os.access(path, os.R_OK):
        return ""
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.lexists(place))
    if nearest.is_symlink() and not os.access(nearest, os.F_OK):
        return f"{nearest} is a link that leads nowhere"
    if nearest == path or not os.access(nearest, os.R_OK | os.X_OK):
        return f"{nearest} may not be read"
    if nearest != path.absolute().parent and not nearest.is_relative_to(root.absolute()):
        return f"{path.parent} is missing"
    if nearest.is_dir():
        with os.scandir(nearest) as entries:
            if next(entries, None) is None:
                return f"{nearest} is empty, as the place of an unmounted drive is"
    return ""


def check_in_reach(paths: Iterable[Path], root: Path, advice: str) -> None:
    """Stop if any of these photos is out of reach. ``advice`` is a sentence on how to go on."""
    obstacles = [why for path in paths if (why := obstacle(path, root))]
    if obstacles:
        raise InputError(
            f"{len(obstacles):,} of the photos cannot be reached: {obstacles[0]}. "
            f"Nothing was changed. {advice}"
        )
