"""The flags of every command that may ask Wikimedia."""

import argparse


def add_wikimedia_arguments(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    """Add --contact and --api-url. `required` is for a command that always downloads."""
    parser.add_argument(
        "--contact",
        metavar="EMAIL",
        required=required,
        help="your own e-mail address or URL, which Wikimedia asks to see with every request",
    )
    parser.add_argument(
        "--api-url", metavar="URL", help="the api.php of a wiki or mirror to ask instead"
    )
