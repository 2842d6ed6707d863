"""Local binary patterns (Ojala, Pietikäinen and Mäenpää), counted in blocks of a patch."""

import numpy as np

from facelib.search.compiled import kernel

BLOCK = 10
LEVELS = 3
BINS = 59


def _uniform_bins() -> np.ndarray:
    """One bin for each of the 58 patterns with at most two changes, and one for all others."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes << 1 | codes >> 7)) <= 2
    return np.where(uniform, np.cumsum(uniform) - 1, BINS - 1).astype(np.uint8)


def patterns(patches: np.ndarray, radius: int) -> np.ndarray:
    """The uniform pattern, 0 to 58, of each pixel of `patches` (n, height, width).

    A bit is set where one of eight points on a circle, interpolated bilinearly, is at least as
    bright as the pixel. Beyond its edge a patch repeats its last pixel.
    """
    angles = np.arange(8) * np.pi / 4
    # Whole sixteenths of a pixel keep the comparison exact: ties are ties on every machine.
    offsets = np.rint(16 * radius * np.c_[np.sin(angles), np.cos(angles)]).astype(np.int64)
    margin = radius + 1
    padded = np.pad(patches, ((0, 0), (margin, margin), (margin, margin)), mode="edge")
    return _patterns(padded, margin, offsets, _uniform_bins())


def block_histograms(codes: np.ndarray, *, soft: bool = False) -> np.ndarray:
    """Counts of `codes` (n, height, width) in blocks of 10 x 10 pixels: (n, 59 * blocks).

    If `soft`, a pixel's vote is shared bilinearly among the four nearest blocks.
    """
    rows, columns = (_shares(size, size // BLOCK, soft) for size in codes.shape[1:])
    return _histograms(codes, *rows, *columns)


def hierarchical_histograms(codes: np.ndarray, *, soft: bool = False) -> np.ndarray:
    """Counts in the whole patch, its quarters and their quarters: (n, 59 * 21)."""
    grids = [[_shares(size, 2**k, soft) for size in codes.shape[1:]] for k in range(LEVELS)]
    return np.hstack([_histograms(codes, *rows, *columns) for rows, columns in grids])


def _shares(pixels: int, blocks: int, soft: bool) -> tuple[np.ndarray, np.ndarray]:
    """Along one axis: each pixel's block, and the share of its vote that goes to the next."""
    place = (np.arange(pixels) + 0.5) * blocks / pixels
    share, block = np.modf(np.clip(place - 0.5, 0, blocks - 1) if soft else np.floor(place))
    return block.astype(np.int64), share.astype(np.float32)


@kernel
def _patterns(padded: np.ndarray, margin: int, offsets: np.ndarray, bins: np.ndarray) -> np.ndarray:
    height, width = padded.shape[1] - 2 * margin, padded.shape[2] - 2 * margin
    codes = np.zeros((len(padded), height, width), np.uint8)
    for i in range(len(padded)):
        for y in range(height):
            row, centre = codes[i, y], padded[i, y + margin, margin:]
            for bit in range(8):
                top, down = divmod(16 * (y + margin) + offsets[bit, 0], 16)
                left, right = divmod(16 * margin + offsets[bit, 1], 16)
                above, below = padded[i, top, left:], padded[i, top + 1, left:]
                for x in range(width):
                    upper = (16 - right) * above[x] + right * above[x + 1]
                    lower = (16 - right) * below[x] + right * below[x + 1]
                    row[x] |= ((16 - down) * upper + down * lower >= 256 * centre[x]) << bit
            for x in range(width):
                row[x] = bins[row[x]]
    return codes


@kernel
def _histograms(
    codes: np.ndarray, row: np.ndarray, down: np.ndarray, column: np.ndarray, right: np.ndarray
) -> np.ndarray:
    n, height, width = codes.shape
    size = (column[-1] + 1) * BINS
    counts = np.zeros((n, (row[-1] + 1) * size), np.float32)
    for i in range(n):
        for y in range(height):
            line = np.zeros(size + BINS, np.float32)
            for x in range(width):
                line[column[x] * BINS + codes[i, y, x]] += 1 - right[x]
                line[(column[x] + 1) * BINS + codes[i, y, x]] += right[x]
            here, below = counts[i, row[y] * size :], counts[i, min(row[y] + 1, row[-1]) * size :]
            for j in range(size):
                here[j] += (1 - down[y]) * line[j]
                below[j] += down[y] * line[j]
    return counts
