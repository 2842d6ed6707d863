import cv2
import numpy as np
import pytest

from experiments.verification.benchmark import ORL_BOX
from experiments.verification.fit_aligner import fit_aligner, save_aligner
from facelib.faces.aligner import load_aligner
from facelib.faces.five_points import MIRRORED_ORDER
from facelib.faces.frames import Frame, aligned_patch, box_patch
from facelib.faces.pose import CENTRE, LEFT, RIGHT
from facelib.verify.photos import read_grey


def drawn_faces(count, seed):
    """Five dark spots on noise, whose places are known exactly."""
    rng = np.random.default_rng(seed)
    poses = np.arange(count) % 3
    points = np.tile([35 + 40j, 60 + 40j, 47.5 + 54j, 37 + 65j, 58 + 65j], (count, 1))
    points[:, 2] += 8 * (poses - CENTRE)
    points += rng.normal(0, 2, (count, 1, 2)) @ [1, 1j]
    y, x = np.indices((96, 96))
    spots = np.exp(-(abs(x + 1j * y - points[:, :, None, None]) ** 2) / 12).sum(axis=1)
    return (200 - 150 * spots + rng.normal(0, 2, spots.shape)).astype(np.uint8), points, poses


def test_a_fitted_aligner_finds_drawn_points_and_poses_after_saving(tmp_path):
    box = [16, 16, 64, 64]
    greys, points, _ = drawn_faces(60, seed=0)
    save_aligner(fit_aligner(greys, np.tile(box, (60, 1, 1)), points), tmp_path / "aligner.npz")
    aligner = load_aligner(tmp_path / "aligner.npz")
    for grey, truth, pose in zip(*drawn_faces(9, seed=1), strict=True):
        face = aligner.locate(grey, box)
        assert face.pose == pose
        assert abs(face.points - truth).max() < 1


@pytest.fixture(scope="module")
def greys(orl):
    return [read_grey(path) for path in orl.paths[::20]]


def test_points_follow_a_turned_and_enlarged_photo(greys):
    aligner, errors = load_aligner(), []
    frame = Frame(np.exp(0.2j) / 3, 46 + 64j - np.exp(0.2j) / 3 * (200 + 200j))
    for grey in greys:
        moved = aligner.locate(frame.cut(grey, 400, 400), [70, 60, 250, 290])
        errors.append(abs(frame.to_photo(moved.points) - aligner.locate(grey, ORL_BOX).points))
    assert np.median(errors) < 1


def test_a_mirror_image_has_the_mirrored_pose_and_points(orl):
    aligner, grey = load_aligner(), read_grey(orl.paths[3])
    face, mirrored = aligner.locate(grey, ORL_BOX), aligner.locate(grey[:, ::-1], ORL_BOX)
    assert {face.pose, mirrored.pose} == {LEFT, RIGHT}
    assert abs(91 - mirrored.points[MIRRORED_ORDER].conj() - face.points).max() < 3


def test_points_agree_with_yunet_on_unseen_people(greys, sface):
    errors = []
    for grey in greys:
        faces = sface.detect(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
        truth, face = faces.points[0] @ [1, 1j], load_aligner().locate(grey, faces.boxes[0])
        errors.append(abs(face.points - truth).mean() / abs(truth[1] - truth[0]))
    assert np.median(errors) < 0.09


def test_patches_have_the_papers_sizes_and_level_eyes():
    shape = load_aligner().keypoints[CENTRE].mean
    points = 2 * np.exp(0.4j) * shape + 60
    photo = np.zeros((260, 260), np.uint8)
    for eye in points[:2]:
        cv2.circle(photo, (round(eye.real), round(eye.imag)), 3, 255, -1)
    patch = aligned_patch(photo, points, shape)
    assert patch.shape == (150, 80)
    assert np.ptp(np.nonzero(patch > 127)[0]) <= 7
    assert box_patch(photo, [5, 5, 30, 40]).shape == (110, 110)
