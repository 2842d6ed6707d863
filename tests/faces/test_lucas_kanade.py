import cv2
import numpy as np
import pytest

from facelib.faces.lucas_kanade import (
    PATCH,
    MeshFitter,
    cut_patch,
    deform,
    learn_template,
    rest_mesh,
)

CENTRE = (PATCH - 1) / 2
PIXELS = np.stack(np.meshgrid(np.arange(PATCH), np.arange(PATCH)), axis=-1).astype(np.float32)


def texture():
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(PATCH, PATCH)), (0, 0), 4)
    noise += noise[:, ::-1]
    return (128 + 35 * noise / noise.std()).clip(0, 255).astype(np.uint8)


def distort(patch, source_of):
    """The patch whose point p shows what ``patch`` has at source_of(p), in boxes."""
    source = (source_of((PIXELS - CENTRE) / (PATCH / 2)) * (PATCH / 2) + CENTRE).astype("f4")
    return cv2.remap(patch, source, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def turn(points, angle=0.15):
    cos, sin = np.cos(angle), np.sin(angle)
    return 1.05 * points @ np.array([[cos, sin], [-sin, cos]]) + [0.04, -0.03]


def bend(points):
    return points + np.stack([0.3 * points[..., 1] ** 2, 0 * points[..., 0]], axis=-1)


@pytest.fixture(scope="module")
def aligner():
    return MeshFitter(learn_template([texture()]))


def test_a_known_similarity_is_recovered_under_uneven_light(aligner):
    lit = distort(texture(), turn) * np.linspace(0.4, 1.0, PATCH) + 10
    mesh = aligner.fit(lit.astype(np.uint8))
    before, after = (np.abs(turn(points) - rest_mesh()).max() for points in (rest_mesh(), mesh))
    assert after < 0.2 * before  # The tether holds a little back.


def test_the_mesh_bends_where_no_affine_map_fits(aligner):
    rest = rest_mesh()
    design = np.column_stack([rest, np.ones(len(rest))])
    affine_error = bend(rest) - design @ np.linalg.lstsq(design, bend(rest))[0]
    error = bend(aligner.fit(distort(texture(), bend))) - rest
    assert np.linalg.norm(error) < 0.7 * np.linalg.norm(affine_error)


def test_the_template_is_learnt_from_misaligned_patches_alone():
    shifts = np.random.default_rng(1).normal(0, 0.04, (6, 2))
    patches = [distort(texture(), lambda p, s=s: p + s) for s in np.vstack([shifts, -shifts])]
    learnt, truth = learn_template(patches), learn_template([texture()])
    assert np.corrcoef(learnt.ravel(), truth.ravel())[0, 1] > 0.98


def test_a_blank_patch_stays_where_it_was(aligner):
    mesh = aligner.fit(np.full((PATCH, PATCH), 90, np.uint8))
    assert np.abs(mesh - rest_mesh()).max() < 0.1


def test_the_mesh_at_rest_shows_the_box():
    photo = np.random.default_rng(0).integers(0, 256, (200, 300), dtype=np.uint8)
    patch = cut_patch(photo, np.array([0, 20, 64, 64]))
    np.testing.assert_array_equal(deform(patch, rest_mesh(), 64, 1.0), photo[20:84, :64])
