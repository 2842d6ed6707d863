import numpy as np

from facelib.faces.pose import CENTRE, LEFT, RIGHT
from facelib.verify.svm import POSE_PAIRS, PoseSvms, pose_pair


def test_mirror_images_of_a_pair_are_one_kind():
    poses = np.array([[CENTRE, CENTRE], [LEFT, CENTRE], [LEFT, LEFT], [LEFT, RIGHT]])
    assert POSE_PAIRS == ("centre-centre", "centre-side", "same side", "opposite sides")
    for variant in (poses, poses[:, ::-1], RIGHT - poses):
        assert pose_pair(variant).tolist() == [0, 1, 2, 3]


def test_each_kind_trusts_its_own_cosine_and_an_unseen_kind_still_gets_a_score():
    rng = np.random.default_rng(0)
    same, kinds = rng.random(600) < 0.5, np.arange(600) % 2
    cosines = rng.normal(0.5, 0.5, (600, 2))
    cosines[np.arange(600), kinds] = same + rng.normal(0, 0.1, 600)
    svms = PoseSvms.fit(cosines, same, kinds)
    scores = svms.scores(np.array([[1, 0], [1, 0], [1, 1]]), np.array([0, 1, 3]))
    assert (scores > 0).tolist() == [True, False, True]
