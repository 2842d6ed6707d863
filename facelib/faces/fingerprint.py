"""Whether two faces come from one photograph, told from a short text that is kept for each."""

import base64
import struct

import numpy as np

from facelib.faces.pixels import Picture, are_copies, compare, decode, signature
from facelib.faces.thumbnail import thumbnail, thumbnail_points

_HEADER = struct.Struct("<I10f")
_WORTH_A_LOOK = 0.4


def fingerprint(image: np.ndarray, box: np.ndarray, points: np.ndarray) -> str:
    """About 2 kB of text, from a photo's RGB pixels and a face's box and five points.

    It holds the face's thumbnail, so it is as private as the face.
    """
    inside = thumbnail_points(box, points, (image.shape[1], image.shape[0]))
    header = _HEADER.pack(int(max(box[2:])), *inside.ravel())
    return base64.b64encode(header + thumbnail(image, box, points)).decode()


def same_photograph(first: str, second: str) -> bool:
    """True for copies, even if resized, recompressed, cropped, mirrored, grey or watermarked."""
    if first == second:
        return True
    a, b = _picture(first), _picture(second)
    alike = signature(a) * signature(b)
    even, odd = alike[:, ::2].sum(), alike[:, 1::2].sum()
    if even + abs(odd) < _WORTH_A_LOOK:
        return False
    return are_copies(compare(a, b.mirrored() if odd < 0 else b))


def _picture(text: str) -> Picture:
    content = base64.b64decode(text)
    size, *points = _HEADER.unpack_from(content)
    return Picture(decode(content[_HEADER.size :]), np.reshape(points, (5, 2)), size)
