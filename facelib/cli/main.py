"""The ``facelib`` command: choose a subcommand, and turn what a user can mend into a message."""

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence

from facelib import __version__
from facelib.errors import InputError, Unavailable

_COMMANDS = {
    "clean": "put the right names on a folder of photos, and store them as a gallery",
    "name": "name the faces in new photos from a gallery",
    "export": "write a gallery's faces or photos into a folder per name",
    "subject": "mark the faces on a Wikipedia biography that show its subject",
    "collect": "download photos for a list of names from Wikimedia Commons",
}
_BAD_INPUT = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="facelib", description="Put the right names on weakly labelled photos."
    )
    parser.add_argument("--version", action="version", version=f"facelib {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        # Only the chosen command is imported, which keeps the start short.
        if name in argv[:1]:
            module = importlib.import_module(f"facelib.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    # Where pandas finds pyarrow, its allocator reserves a gigabyte, which a memory cap counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows could not carry every name.
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # As with `| head`. Python flushes standard output once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (InputError, Unavailable) as error:
        _say(str(error))
        return _BAD_INPUT
    except OSError as error:
        _say(f"{error.filename}: {error.strerror or error}" if error.filename else str(error))
        return _BAD_INPUT
    except MemoryError:
        _say("out of memory; finished work is kept")
        return _BAD_INPUT
    except KeyboardInterrupt:
        _say("interrupted; finished work is kept")
        return _INTERRUPTED
    return 0


def _say(message: str) -> None:
    print(f"facelib: {message}", file=sys.stderr)
