"""A disk that fills up, or a process that is killed, at a chosen step of writing."""

import errno
import io
import os
from contextlib import contextmanager, suppress

import pytest

from facelib import outputs


class Killed(BaseException):
    pass


@contextmanager
def failing_at(stop, fault, *, swaps=True):
    """Yield the list of the steps taken. From step ``stop`` on, ``fault`` strikes.

    After a "kill" every step fails, even those that would clear up. A "full disk" can still rename
    and delete.
    """
    steps, real_open = [], io.open

    def failing(function, needs_room):
        def call(*arguments, **keywords):
            steps.append(function)
            if len(steps) > stop and fault == "kill":
                raise Killed
            if len(steps) > stop and needs_room:
                raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments, **keywords)

        return call

    def opened(file, mode="r", *arguments, **keywords):
        function = failing(real_open, True) if mode[0] in "wa" else real_open
        return function(file, mode, *arguments, **keywords)

    with pytest.MonkeyPatch.context() as patch, suppress(Killed, OSError):
        for name in ("replace", "unlink", "rmdir"):
            patch.setattr(os, name, failing(getattr(os, name), False))
        for name in ("mkdir", "link", "fsync"):
            patch.setattr(os, name, failing(getattr(os, name), True))
        patch.setattr(io, "open", opened)
        patch.setattr(outputs, "swap", failing(outputs.swap if swaps else lambda *_: False, False))
        yield steps
