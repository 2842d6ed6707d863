"""What `make reproduce` and `make sweep` call, in the root of a checkout."""

import argparse
import sys
from pathlib import Path

from experiments.parameters import PROFILES
from facelib.errors import InputError, Unavailable


def main(argv: list[str] | None = None) -> int:
    """Return 0, or 1 if a notebook failed, or 2 for bad input."""
    parser = argparse.ArgumentParser(prog="make")
    commands = parser.add_subparsers(dest="command", required=True)
    reproducing, sweeping = commands.add_parser("reproduce"), commands.add_parser("sweep")
    reproducing.add_argument("notebooks", nargs="*", help="numbers or names; by default, all")
    sweeping.add_argument("file", type=Path)
    sweeping.add_argument("--scheduler", help="the address of a Dask scheduler")
    for command in (reproducing, sweeping):
        command.add_argument("--profile", choices=PROFILES, default="full")
    args = parser.parse_args(argv)
    try:
        if args.command == "reproduce":
            from experiments.runner.reproduce import reproduce

            return 0 if reproduce(args.profile, args.notebooks) else 1
        from experiments.runner.sweep import sweep

        return 0 if sweep(args.file, args.profile, args.scheduler) else 1
    except (InputError, Unavailable, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Finished notebooks are kept for the next run.", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
