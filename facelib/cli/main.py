"""The ``facelib`` command: choose a subcommand, and turn what a user can mend into a message."""

import argparse
import importlib
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence

from facelib import __version__
from facelib.errors import InputError, Unavailable

_COMMANDS = {
    "mine": "mine a Wikipedia dump, or other biographies, into a data set of faces",
    "clean": "put the right names on a folder of photos, and store them as a gallery",
    "name": "name the faces in new photos from a gallery",
    "correct": "give faces their right name, or merge a name into another",
    "withdraw": "take corrections back",
    "corrections": "print a gallery's corrections",
    "changes": "print the faces whose name the last run or correction changed",
    "export": "write a gallery's faces or photos into a folder per name",
    "overlap": "list the people and the photos that two galleries share",
    "subject": "mark the faces on a Wikipedia biography that show its subject",
    "collect": "download photos for a list of names from Wikimedia Commons",
}
_MODULES = {"corrections": "table", "changes": "table"}
# The library's messages put Python's names in backticks. Each command adds its own flags to these.
_SHELL_WORDS = {
    "clean_photos": "`facelib clean`",
    **{name: f"--{name}" for name in ("features", "embeddings", "corrections")},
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
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        # Only the chosen command is imported, which keeps the start short.
        if name in argv[:1]:
            module = importlib.import_module(f"facelib.cli.{_MODULES.get(name, name)}")
            module.add_arguments(command)
            flags = {a.dest: (a.option_strings or [str(a.metavar)])[-1] for a in command._actions}
            command.set_defaults(run=module.run, shell_words=_SHELL_WORDS | flags)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    # Where pandas finds pyarrow, its allocator reserves a gigabyte, which a memory cap counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows could not carry every name.
    words: dict[str, str] = {}

    def say(message: str) -> None:
        print(f"facelib: {_in_shell_words(message, words)}", file=sys.stderr)

    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        words.update(args.shell_words)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # As with `| head`. Python flushes standard output once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (InputError, Unavailable) as error:
        say(str(error))
        return _BAD_INPUT
    except OSError as error:
        say(f"{error.filename}: {error.strerror or error}" if error.filename else str(error))
        return _BAD_INPUT
    except MemoryError:
        say("out of memory; finished work is kept")
        return _BAD_INPUT
    except KeyboardInterrupt:
        say("interrupted; finished work is kept")
        return _INTERRUPTED
    return 0


def _in_shell_words(message: str, words: dict[str, str]) -> str:
    """For example, `kind="aligned"` becomes --as aligned."""

    def translate(found: re.Match[str]) -> str:
        if found[1] not in words:
            return found[0]
        value = (found[2] or "").strip("\"'")
        return words[found[1]] + ("" if value in ("", "True") else f" {value}")

    return re.sub(r"`(\w+)(?:=([^`]+))?`", translate, message)
