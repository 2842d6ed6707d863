import numpy as np

from experiments.wang.alignment import landmark_scatter
from facelib.faces.lucas_kanade import rest_mesh


def test_the_true_meshes_remove_the_scatter_of_landmarks():
    rng = np.random.default_rng(0)
    usual = np.array([[-0.2, -0.1], [0.2, -0.1], [0, 0.1], [-0.15, 0.25], [0.15, 0.25]])
    shifts, scales = rng.normal(0, 0.05, (20, 1, 2)), rng.uniform(0.9, 1.1, (20, 1, 1))
    boxes = np.tile([50, 30, 101, 101], (20, 1))
    points = (usual * scales + shifts) * 101 + [100, 80]
    assert landmark_scatter(boxes, points, rest_mesh() * scales + shifts).max() < 0.02
    assert landmark_scatter(boxes, points, np.tile(rest_mesh(), (20, 1, 1))).mean() > 0.1
