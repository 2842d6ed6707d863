"""Whole photos as cameras and the web store them, made fit to share."""

import io

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from facelib.faces.photo import read_photo
from facelib.faces.untagged import untagged

SECRET = "serial-4711"


def saved(kind, orientation=1, **options):
    image = Image.merge("RGB", [Image.radial_gradient("L").crop((0, 0, 200, 256))] * 3)
    exif = Image.Exif()
    exif[0x0112] = orientation
    exif.get_ifd(0x8769)[0xA431] = SECRET
    exif.get_ifd(0x8825)[0x1B] = SECRET.encode()
    image.save(stream := io.BytesIO(), kind, exif=exif.tobytes(), **options)
    return stream.getvalue()


def png_with_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Source", SECRET)
    return saved("PNG", pnginfo=text)


@pytest.mark.parametrize(
    ("make", "suffix", "ending", "exact"),
    [
        (lambda: saved("JPEG", comment=SECRET, xmp=SECRET.encode()), ".JPEG", ".JPEG", True),
        (lambda: saved("JPEG", progressive=True) + saved("JPEG"), ".jfif", ".jpg", True),
        (lambda: saved("JPEG", orientation=6), ".jpg", ".jpg", False),
        (lambda: saved("JPEG")[:-40], ".jpg", ".jpg", False),
        (lambda: saved("HEIF"), ".jpg", ".jpg", False),
        (lambda: saved("WEBP"), ".webp", ".jpg", False),
        (png_with_text, ".jpg", ".png", True),
        (lambda: saved("TIFF"), ".tif", ".png", True),
    ],
)
def test_no_tag_travels_and_a_plain_loader_sees_the_picture(make, suffix, ending, exact):
    content = make()
    shared, found = untagged(content, suffix)
    assert SECRET.encode() in content and SECRET.encode() not in shared and found == ending
    image = Image.open(io.BytesIO(shared), formats=["JPEG", "PNG"])
    error = np.abs(np.asarray(image, float) - read_photo(content)).mean()
    assert not image.getexif() and (error == 0 if exact else error < 1)
