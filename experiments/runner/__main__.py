"""What the Makefile's targets call, in the root of a checkout."""

import argparse
import gc
import sys
from pathlib import Path

from experiments.parameters import PROFILES
from facelib.errors import InputError, Unavailable


def main(argv: list[str] | None = None) -> int:
    """Return 0, or 1 if a notebook or a download failed, or 2 for bad input."""
    from experiments.biographies import fetch_biographies
    from experiments.runner import provenance, reproduce, sweep

    args = _parser().parse_args(argv)
    try:
        match args.command:
            case "reproduce":
                return 0 if reproduce.reproduce(args.profile, args.notebooks) else 1
            case "sweep":
                return 0 if sweep.sweep(args.file, args.profile, args.scheduler) else 1
            case "data":
                return 1 if provenance.inputs("full")[1].keys() - {"wikipedia"} else 0
        print(f"The pages are in {fetch_biographies(args.contact, args.api_url)}")
        return 0
    except (InputError, Unavailable, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Finished work is kept for the next run.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="make")
    commands = parser.add_subparsers(dest="command", required=True)
    names = ("reproduce", "sweep", "biographies", "data")
    reproduce, sweep, biographies, _ = map(commands.add_parser, names)
    reproduce.add_argument("notebooks", nargs="*", help="numbers or names; by default, all")
    sweep.add_argument("file", type=Path)
    sweep.add_argument("--scheduler", help="the address of a Dask scheduler")
    for command in (reproduce, sweep):
        command.add_argument("--profile", choices=PROFILES, default="full")
    biographies.add_argument("--contact", required=True, help="your e-mail address or URL")
    biographies.add_argument("--api-url", help="the api.php of a mirror to ask instead")
    return parser


if __name__ == "__main__":
    gc.set_threshold(20_000)  # The default spends a third of the imports' time on collecting.
    sys.exit(main())
