"""A whole photo that is fit to share: it loads everywhere, and no tag of its file travels."""

import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from facelib.faces.photo import read_photo

JPEG_OPTIONS: dict[str, Any] = {"quality": 95, "subsampling": 0}

_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# Of a JPEG's comments and application segments, only these bear on its colours.
_JPEG_COLOUR = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
_PNG_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"IDAT", b"IEND")
_BARE_NETPBM = re.compile(rb"P[56]\s+\d+\s+\d+\s+255\s")


def untagged(content: bytes, suffix: str) -> tuple[bytes, str]:
    """The file to share, and its ending, which stays ``suffix`` if that suits the format.

    A file keeps its own compressed picture if a plain loader sees in it what facelib saw.
    Any other, such as one that is stored sideways, cut short or in HEIC, is saved anew.
    """
    pixels = read_photo(content)
    bare, endings = _without_tags(content)
    if bare and _shows(bare, pixels):
        return bare, suffix if suffix.lower() in endings else endings[0]
    stream = io.BytesIO()
    # JPEG, and the formats of cameras and web pages that loaders lack.
    if content.startswith((b"\xff\xd8", b"RIFF")) or content[4:8] == b"ftyp":
        Image.fromarray(pixels).save(stream, "JPEG", **JPEG_OPTIONS)
        return stream.getvalue(), ".jpg"
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue(), ".png"


def _without_tags(content: bytes) -> tuple[bytes, tuple[str, ...]]:
    """The picture alone and its format's endings, or nothing if the format is not known here."""
    if content.startswith(b"\xff\xd8"):
        return b"".join(_jpeg_picture(content)), (".jpg", ".jpeg")
    if content.startswith(b"\x89PNG"):
        return b"".join(_png_picture(content)), (".png",)
    if _BARE_NETPBM.match(content):
        return content, (".ppm", ".pgm")
    return b"", ()


def _jpeg_picture(content: bytes) -> Iterator[bytes]:
    """What follows the picture's end goes too: phones put further pictures and films there."""
    yield content[:2]
    at, in_scan = 2, False
    while marker := _JPEG_MARKER.search(content, at):
        start, kind = marker.start(), marker[0][1]
        if in_scan:
            yield content[at:start]
        if kind == 0xD9:
            yield marker[0]
            return
        at, in_scan = start + 2 + int.from_bytes(content[start + 2 : start + 4]), kind == 0xDA
        if kind < 0xE0 or content.startswith(_JPEG_COLOUR, start + 4):
            yield content[start:at]


def _png_picture(content: bytes) -> Iterator[bytes]:
    yield content[:8]
    at, kind = 8, b""
    while kind != b"IEND" and at + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, at)
        if kind in _PNG_PICTURE:
            yield content[at : at + length + 12]
        at += length + 12


def _shows(content: bytes, pixels: np.ndarray) -> bool:
    try:
        with Image.open(io.BytesIO(content)) as image:
            return np.array_equal(np.asarray(image.convert("RGB")), pixels)
    except (OSError, ValueError, SyntaxError):
        return False
