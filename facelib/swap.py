"""Exchange two folders in one step, which Linux and macOS offer and Python does not wrap."""

import ctypes
import os
import shutil
import sys
from collections.abc import Set
from pathlib import Path

_WORKING_DIRECTORY = -100  # AT_FDCWD
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, and RENAME_SWAP on macOS.


def link_rest(old: Path, new: Path, leave: Set[Path]) -> bool:
    """Give ``new`` all that ``old`` holds but the files to ``leave``. False if the disk cannot.

    Files become hard links, so nothing is copied and the folder ``old`` can be deleted. What
    is in both keeps its permissions.
    """
    homes = {home for file in leave for home in file.parents}

    def link(part: Path) -> None:
        if (old / part).is_symlink() or not (old / part).is_dir():
            (new / part).parent.mkdir(parents=True, exist_ok=True)
            os.link(old / part, new / part, follow_symlinks=False)
            return
        if part not in homes:
            (new / part).mkdir(parents=True, exist_ok=True)
        for name in (entry.name for entry in (old / part).iterdir()):
            if part / name not in leave:
                link(part / name)
            elif (new / part / name).exists():
                shutil.copymode(old / part / name, new / part / name)
        if (new / part).exists():
            shutil.copymode(old / part, new / part)

    try:
        link(Path())
    except (OSError, NotImplementedError):
        return False
    return True


def swap(first: Path, second: Path) -> bool:
    """False, with nothing changed, if the system or the disk cannot do it."""
    if sys.platform == "win32" or Path.cwd().is_relative_to(first):
        return False  # A program that stands in the folder would be left in the old one.
    system, a, b = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
    if hasattr(system, "renameat2"):
        return not system.renameat2(_WORKING_DIRECTORY, a, _WORKING_DIRECTORY, b, _EXCHANGE)
    return hasattr(system, "renamex_np") and not system.renamex_np(a, b, _EXCHANGE)
