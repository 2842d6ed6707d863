"""What the Makefile's targets call, in the root of a checkout."""

import argparse
import sys
from pathlib import Path

from experiments.parameters import PROFILES
from facelib.errors import InputError, Unavailable


def main(argv: list[str] | None = None) -> int:
    """Return 0, or 1 if a notebook or a download failed, or 2 for bad input."""
    argv = sys.argv[1:] if argv is None else argv
    if argv[:1] == ["lab"]:
        from experiments.runner.lab import open_lab

        open_lab(argv[1:])
        return 0
    args = _parser().parse_args(argv)
    try:
        return 0 if _run(args) else 1
    except (InputError, Unavailable, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Finished work is kept for the next run.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="make")
    commands = parser.add_subparsers(dest="command", required=True)
    names = ("reproduce", "sweep", "biographies", "data", "lab")
    reproduce, sweep, biographies, *_ = map(commands.add_parser, names)
    reproduce.add_argument("notebooks", nargs="*", help="numbers or names; by default, all")
    sweep.add_argument("file", type=Path)
    sweep.add_argument("--scheduler", help="the address of a Dask scheduler")
    for command in (reproduce, sweep):
        command.add_argument("--profile", choices=PROFILES, default="full")
    biographies.add_argument("--contact", required=True, help="your e-mail address or URL")
    biographies.add_argument("--api-url", help="the api.php of a mirror to ask instead")
    return parser


def _run(args: argparse.Namespace) -> bool:
    match args.command:
        case "reproduce":
            from experiments.runner.reproduce import reproduce

            return reproduce(args.profile, args.notebooks)
        case "sweep":
            from experiments.runner.sweep import sweep

            return sweep(args.file, args.profile, args.scheduler)
        case "data":
            from experiments.runner.provenance import prepare

            return not prepare("full", needs_lfw=False).lacking.keys() - {"wikipedia"}
        case _:
            from experiments.biographies import fetch_biographies

            print(f"The pages are in {fetch_biographies(args.contact, args.api_url)}")
            return True


if __name__ == "__main__":
    sys.exit(main())
