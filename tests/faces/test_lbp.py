import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from facelib.faces import lbp


def changes(code):
    bits = f"{code:08b}"
    return sum(a != b for a, b in zip(bits, bits[1:] + bits[0], strict=True))


@pytest.mark.parametrize("radius", [1, 3])
def test_patterns_match_scipys_interpolation(radius):
    patch = np.random.default_rng(0).integers(0, 6, (20, 30), np.uint8) * 50
    y, x = np.indices(patch.shape)
    codes = np.zeros(patch.shape, int)
    for bit in range(8):
        step = np.round(16 * radius * np.exp(1j * bit * np.pi / 4)) / 16
        around = map_coordinates(
            patch * 1.0, [y + step.imag, x + step.real], order=1, mode="nearest"
        )
        codes += (around >= patch) << bit
    uniform = [code for code in range(256) if changes(code) <= 2]
    bins = np.array([uniform.index(code) if code in uniform else 58 for code in range(256)])
    np.testing.assert_array_equal(lbp.patterns(patch[None], radius)[0], bins[codes])


@given(st.integers(0, 1000), st.integers(1, 3), st.integers(0, 60))
def test_patterns_ignore_brightness_and_contrast(seed, gain, offset):
    patch = np.random.default_rng(seed).integers(0, 64, (1, 10, 10), np.uint8)
    np.testing.assert_array_equal(lbp.patterns(patch, 1), lbp.patterns(gain * patch + offset, 1))


@pytest.fixture
def codes():
    return np.random.default_rng(0).integers(0, 59, (2, 150, 80), np.uint8)


def test_each_block_counts_its_own_pixels(codes):
    blocks = codes.reshape(2, 15, 10, 8, 10).swapaxes(2, 3).reshape(-1, 100)
    expected = np.reshape([np.bincount(block, minlength=59) for block in blocks], (2, 7080))
    np.testing.assert_array_equal(lbp.block_histograms(codes), expected)


def test_soft_blocks_weigh_pixels_by_tents(codes):
    rows, columns = (
        np.array([np.interp(np.arange(10 * n), 4.5 + 10 * np.arange(n), e) for e in np.eye(n)])
        for n in (15, 8)
    )
    expected = np.einsum("ry,cx,nyxb->nrcb", rows, columns, np.eye(59)[codes], optimize=True)
    np.testing.assert_allclose(
        lbp.block_histograms(codes, soft=True), expected.reshape(2, -1), 1e-5
    )


def test_each_level_of_the_hierarchy_splits_the_one_above(codes):
    whole, quarters, sixteenths = np.split(lbp.hierarchical_histograms(codes)[0], [59, 5 * 59])
    np.testing.assert_array_equal(whole, np.bincount(codes[0].ravel()))
    np.testing.assert_array_equal(quarters[:59], np.bincount(codes[0, :75, :40].ravel()))
    np.testing.assert_array_equal(sixteenths.reshape(2, 2, 2, 2, 59).sum((1, 3)).ravel(), quarters)
