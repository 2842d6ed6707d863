"""The edits that a photo meets as it is copied around the web, each at a random strength."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

EDITS = ("cropped", "mirrored", "grey", "watermarked", "resized", "recompressed")
SMALLEST_FACE = 28


def edited(
    photo: Image.Image, box: np.ndarray, edits: list[str], rng: np.random.Generator
) -> tuple[bytes, np.ndarray]:
    """A JPEG of the photo after these edits, and the box at which the face then lies."""
    box = box.astype(float)
    if "cropped" in edits:  # Each side loses from a third to all of its margin around the face.
        ends = box[:2] + box[2:]
        low = (box[:2] * rng.uniform(1 / 3, 1, 2)).astype(int)
        high = (ends + (photo.size - ends) * rng.uniform(0, 2 / 3, 2)).astype(int)
        photo = photo.crop((*low, *high))
        box[:2] -= low
    if "mirrored" in edits:
        photo = ImageOps.mirror(photo)
        box[0] = photo.width - box[0] - box[2]
    if "grey" in edits:
        photo = ImageOps.grayscale(photo).convert("RGB")
    if "watermarked" in edits:
        photo = watermarked(photo, box, rng)
    if "resized" in edits:
        factor = max(rng.uniform(0.25, 0.75), SMALLEST_FACE / box[2:].max())
        size = round(factor * photo.width), round(factor * photo.height)
        photo = photo.resize(
            size, rng.choice([Image.Resampling.BILINEAR, Image.Resampling.LANCZOS])
        )
        box *= factor
    stream = io.BytesIO()
    photo.save(stream, "JPEG", quality=int(rng.integers(15, 60)) if "recompressed" in edits else 88)
    return stream.getvalue(), box


def watermarked(photo: Image.Image, box: np.ndarray, rng: np.random.Generator) -> Image.Image:
    """White text, 40 to 100% opaque, that crosses the face anywhere from brow to chin."""
    layer = Image.new("RGBA", photo.size)
    place = box[:2] + box[2:] * rng.uniform([0.2, 0.15], [0.8, 1])
    font = ImageFont.load_default(max(box[3] * rng.uniform(0.12, 0.22), 8))
    ink = (255, 255, 255, int(255 * rng.uniform(0.4, 1)))
    ImageDraw.Draw(layer).text(tuple(place), "PHOTO AGENCY 2011", ink, font, anchor="mm")
    return Image.alpha_composite(photo.convert("RGBA"), layer).convert("RGB")
