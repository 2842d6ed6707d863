"""Decode a photo, whatever its format, into upright 8-bit RGB."""

import io
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np
import pillow_heif
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from facelib.errors import InputError

MAX_PIXELS = 120_000_000

# Listed, because some of Pillow's other formats hand the file to an outside program.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "PPM", "JPEG2000")
_TOO_LARGE = f"larger than {MAX_PIXELS // 1_000_000} megapixels"
_MOST_ROWS_LOST = 0.25
_PILLOWS_SWITCH = threading.Lock()

pillow_heif.register_heif_opener()


def read_photo(source: Path | bytes, *, whole: bool = False) -> np.ndarray:
    """Return (height, width, 3) RGB. The message of an InputError is the reason alone.

    Unless it must be ``whole``, a file that ends early is read if it has most of its picture.
    """
    stream = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    with stream, warnings.catch_warnings(action="ignore"):
        if not stream.read(1):
            raise InputError("empty file")
        try:
            image = _open(stream)
            try:
                image.load()
            except OSError as error:
                if whole or "truncated" not in str(error).lower():
                    raise
                image = _without_its_end(stream)
            with suppress(Exception):  # A malformed EXIF block says nothing about the pixels.
                ImageOps.exif_transpose(image, in_place=True)
            return np.asarray(_as_rgb(image))
        except UnidentifiedImageError as error:
            raise InputError("not an image") from error
        except Image.DecompressionBombError as error:
            raise InputError(_TOO_LARGE) from error
        except MemoryError:
            raise
        except Exception as error:  # Each decoder has exceptions of its own for broken bytes.
            raise InputError(f"damaged image ({error})") from error


def _open(stream: IO[bytes]) -> ImageFile.ImageFile:
    try:
        image = Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError:
        # Pillow disowns a JPEG whose EXIF block has a malformed resolution, so hide that block.
        stream.seek(0)
        if stream.read(2) != b"\xff\xd8":
            raise
        hidden = b"\xff\xd8" + stream.read().replace(b"Exif\0\0", b"None\0\0")
        image = Image.open(io.BytesIO(hidden), formats=["JPEG"])
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    return image


def _without_its_end(stream: IO[bytes]) -> ImageFile.ImageFile:
    image = _open(stream)
    with _PILLOWS_SWITCH:
        before, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
        try:
            image.load()
        finally:
            ImageFile.LOAD_TRUNCATED_IMAGES = before
    # The decoders leave the rows that they never reached black or mid-grey.
    samples = np.asarray(image)[:, :: 1 + image.width // 64].reshape(image.height, -1)
    lost = np.isin(samples, (0, 127, 128)).all(axis=1).mean()
    if lost > _MOST_ROWS_LOST:
        raise OSError(f"the file ends early, and {lost:.0%} of the picture is missing")
    return image


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep grey values to white. They may fill 10, 12 or 16 bits.
        grey = np.asarray(image, dtype=np.float32).clip(0)
        image = Image.fromarray((grey * (255 / (grey.max() or 1))).round().astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
