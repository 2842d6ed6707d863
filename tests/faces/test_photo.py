import io
import struct
import zlib
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, PngImagePlugin

from facelib.errors import InputError
from facelib.faces.photo import read_photo


def saved(image, format, **options):
    stream = io.BytesIO()
    image.save(stream, format, **options)
    return stream.getvalue()


@pytest.fixture(scope="module")
def portrait(orl):
    grey = np.asarray(Image.open(orl.paths[0]), float)
    return Image.fromarray((grey * 255 / grey.max()).astype(np.uint8)).convert("RGB")


def sideways(image, format):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.rotate(90, expand=True), format, exif=exif, quality=95)


def deep(image, bits):
    grey = np.asarray(image.convert("L"), float) / 255
    return Image.fromarray((grey * (2**bits - 1)).astype(np.uint16))


FORMS = {
    "sideways JPEG": lambda image: sideways(image, "JPEG"),
    "sideways WebP": lambda image: sideways(image, "WEBP"),
    "sideways AVIF": lambda image: sideways(image, "AVIF"),
    "grey": lambda image: saved(image.convert("L"), "PNG"),
    "palette": lambda image: saved(image.quantize(256), "GIF"),
    "alpha": lambda image: saved(image.convert("RGBA"), "PNG"),
    "CMYK": lambda image: saved(image.convert("CMYK"), "JPEG", quality=95),
    "16-bit PNG": lambda image: saved(deep(image, 16), "PNG"),
    "12 bits in a 16-bit TIFF": lambda image: saved(deep(image, 12), "TIFF"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pixels(portrait, form, tmp_path):
    (tmp_path / "a.JPG").write_bytes(FORMS[form](portrait))
    image = read_photo(tmp_path / "a.JPG")
    assert (image.shape, image.dtype) == ((112, 92, 3), np.uint8)
    assert np.abs(image - np.asarray(portrait, float)).mean() < 2


def test_a_sideways_heic_is_turned_once(orl):
    image = read_photo(Path(__file__).with_name("orl_sideways.heic"))
    assert np.abs(image - read_photo(orl.paths[0]).astype(float)).mean() < 2


def test_what_is_hidden_under_transparency_stays_hidden():
    assert (read_photo(saved(Image.new("RGBA", (4, 4), (9, 9, 9, 0)), "PNG")) == 255).all()


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_huge_image_is_refused_from_its_header(side):
    png = saved(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(InputError, match="120 megapixels"):
        read_photo(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_what_is_no_photo_says_why(portrait):
    cases = {
        "empty": b"",
        "not an image": b"<html>404</html>",
        "damaged": saved(portrait, "JPEG")[:1200],
    }
    for reason, content in cases.items():
        with pytest.raises(InputError, match=reason):
            read_photo(content)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "BMP"])
def test_a_file_without_its_last_bytes_is_read_but_not_half_a_file(portrait, format):
    content = saved(portrait, format)
    for lost in (1, 2, 40):
        assert (read_photo(content[:-lost]) == read_photo(content))[9:90].all()
    with pytest.raises(InputError, match="of the picture is missing"):
        read_photo(content[: len(content) // 2])
    with pytest.raises(InputError, match="truncated"):
        read_photo(content[:-40], whole=True)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "BMP"])
def test_a_letterbox_is_not_taken_for_a_missing_part(portrait, format):
    content = saved(ImageOps.expand(portrait, (0, 80)), format)
    assert (read_photo(content[:-2]) == read_photo(content))[80:192].all()
    with pytest.raises(InputError, match="of the picture is missing"):
        read_photo(content[: len(content) // 3 + 200])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_an_orientation_in_xmp_is_ignored(portrait, format):
    xmp = b'<rdf:Description tiff:Orientation="6"/>'
    notes, exif = PngImagePlugin.PngInfo(), Image.Exif()
    notes.add_itxt("XML:com.adobe.xmp", xmp.decode())
    exif[0x010F] = "A camera"
    content = saved(portrait, format, xmp=xmp, pnginfo=notes, tiffinfo={700: xmp}, exif=exif)
    assert xmp in content
    assert (read_photo(content) == read_photo(saved(portrait, format))).all()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF"])
def test_every_exif_orientation_is_followed_as_pillow_does(portrait, format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = saved(portrait, format, exif=exif)
    assert np.array_equal(
        read_photo(content), ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    )


def test_a_png_with_a_very_large_profile_and_text_is_read(portrait):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("history", "edited " * 500_000, zip=True)
    content = saved(portrait, "PNG", pnginfo=notes, icc_profile=bytes(3_000_000))
    assert (read_photo(content) == np.asarray(portrait)).all()


def test_no_bad_byte_in_an_exif_block_costs_the_pixels(portrait):
    exif = Image.Exif()
    exif.update({0x0112: 3, 0x010F: "A camera", 0x011A: 72.0, 0x0128: 2})
    block, upright = exif.tobytes(), read_photo(saved(portrait, "JPEG"))
    turned = 0
    for place, value in product(range(6, len(block)), (0, 1, 2, 7, 255)):
        bad = block[:place] + bytes([value]) + block[place + 1 :]
        image = read_photo(saved(portrait, "JPEG", exif=bad))
        assert (np.sort(image, axis=None) == np.sort(upright, axis=None)).all()
        turned += np.array_equal(image, upright[::-1, ::-1])
    assert turned > 3 * len(block)  # Most bytes have no bearing on the turn.


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]), st.integers(0, 300), st.binary(max_size=4))
def test_damaged_bytes_give_pixels_or_a_reason(portrait, format, position, noise):
    content = saved(portrait, format)
    try:
        image = read_photo(content[:position] + noise + content[position + len(noise) :])
    except InputError as error:
        assert str(error)
    else:
        assert image.shape[2] == 3
