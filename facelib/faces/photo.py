"""Decode a photo, whatever its format, into upright 8-bit RGB."""

import io
import warnings
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from facelib.errors import InputError

MAX_PIXELS = 120_000_000

# Listed, because some of Pillow's other formats hand the file to an outside program.
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "PPM", "JPEG2000")
_TOO_LARGE = f"larger than {MAX_PIXELS // 1_000_000} megapixels"

pillow_heif.register_heif_opener()


def read_photo(source: Path | bytes) -> np.ndarray:
    """Return (height, width, 3) RGB. The message of an InputError is the reason alone."""
    stream = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    with stream, warnings.catch_warnings(action="ignore"):
        if not stream.read(1):
            raise InputError("empty file")
        try:
            with Image.open(stream, formats=_FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise Image.DecompressionBombError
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


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip deep grey values to white. They may fill 10, 12 or 16 bits.
        grey = np.asarray(image, dtype=np.float32).clip(0)
        image = Image.fromarray((grey * (255 / (grey.max() or 1))).round().astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
