"""Decode a photo, whatever its format, into upright 8-bit RGB."""

import io
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from facelib.errors import InputError

MAX_PIXELS = 120_000_000

# Listed, because some of Pillow's other formats hand the file to an outside program.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "PPM", "JPEG2000")
_TOO_LARGE = f"larger than {MAX_PIXELS // 1_000_000} megapixels"
_MOST_ROWS_LOST = 0.25
_PILLOWS_SWITCH = threading.Lock()
_PNG = b"\x89PNG\r\n\x1a\n"
_EXIF_AS_TEXT = "Raw profile type exif"
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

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
            return np.asarray(_as_rgb(_upright(image)))
        except UnidentifiedImageError as error:
            raise InputError("not an image") from error
        except Image.DecompressionBombError as error:
            raise InputError(_TOO_LARGE) from error
        except MemoryError:
            raise
        except Exception as error:  # Each decoder has exceptions of its own for broken bytes.
            raise InputError(f"damaged image ({error})") from error


def _open(stream: IO[bytes]) -> ImageFile.ImageFile:
    stream.seek(0)
    if stream.read(len(_PNG)) == _PNG:
        stream = _without_notes(stream)
    try:
        image = Image.open(stream, formats=_FORMATS)
    except UnidentifiedImageError:
        # Pillow disowns a JPEG whose EXIF block has a malformed resolution, so hide that block.
        stream.seek(0)
        if stream.read(2) != b"\xff\xd8":
            raise
        hidden = b"\xff\xd8" + stream.read().replace(b"Exif\0\0", b"None\0\0")
        image = Image.open(io.BytesIO(hidden), formats=["JPEG"])
    image.info.pop("xmp", None)  # A TIFF would follow its orientation while it loads.
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    return image


def _without_notes(chunks: IO[bytes]) -> IO[bytes]:
    """A PNG without its colour profile and texts, which Pillow refuses when they are large."""
    kept = [_PNG]
    while head := chunks.read(8):
        body = chunks.read(int.from_bytes(head[:4]) + 4)
        is_note = head[4:] in (b"iCCP", b"tEXt", b"zTXt", b"iTXt")
        if not is_note or body.startswith(_EXIF_AS_TEXT.encode()):
            kept += [head, body]
        if head[4:] == b"IEND":
            break
    return io.BytesIO(b"".join(kept))


def _upright(image: Image.Image) -> Image.Image:
    """Follow EXIF alone, as browsers do. Pillow also follows XMP, which editors leave stale."""
    tags = Image.Image()
    tags.info = {key: image.info[key] for key in ("exif", _EXIF_AS_TEXT) if key in image.info}
    turn = None
    with suppress(Exception):  # A malformed EXIF block says nothing about the pixels.
        turn = _TURNS.get(tags.getexif().get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def _without_its_end(stream: IO[bytes]) -> ImageFile.ImageFile:
    image = _open(stream)
    with _PILLOWS_SWITCH:
        before, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
        try:
            image.load()
        finally:
            ImageFile.LOAD_TRUNCATED_IMAGES = before
    # The rows that a decoder never reached are mid-grey in a JPEG, and otherwise black.
    samples = np.asarray(image)[:, :: 1 + image.width // 64].reshape(image.height, -1)
    filler = (127, 128) if image.format in ("JPEG", "MPO") else 0
    blank = np.asarray(np.isin(samples, filler).all(axis=1))
    letterbox = 2 * min(blank.argmin(), blank[::-1].argmin())
    lost = (blank.sum() - letterbox) / image.height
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
