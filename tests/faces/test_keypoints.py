from itertools import product

import numpy as np
from scipy.stats import multivariate_normal

from facelib.faces.aligner import load_aligner
from facelib.faces.pose import CENTRE


def test_the_choice_is_the_best_of_all_subsets():
    model, rng = load_aligner().keypoints[CENTRE], np.random.default_rng(0)
    places = model.mean[:, None] + rng.normal(0, 5, (5, 3, 2)) @ [1, 1j]
    log_odds = rng.normal(0, 3, (5, 3))

    def score(choice):
        keep = np.array(choice) >= 0
        chosen = np.flatnonzero(keep), np.array(choice)[keep]
        covariance = model.covariance[keep.repeat(2)][:, keep.repeat(2)]
        shape = multivariate_normal(model.mean[keep].view(float), covariance)
        area = keep.sum() * np.log(34 * 34)
        return log_odds[chosen].sum() + shape.logpdf(places[chosen].view(float)) + area

    best = np.array(
        max((c for c in product(range(-1, 3), repeat=5) if c.count(-1) <= 3), key=score)
    )
    points, found = model.choose(places, log_odds)
    np.testing.assert_array_equal(found, best >= 0)
    np.testing.assert_allclose(points[found], places[found, best[found]])


def test_a_keypoint_without_a_fitting_candidate_follows_the_others():
    model = load_aligner().keypoints[CENTRE]
    truth = model.mean + 4
    places = np.tile(truth[:, None], 3)
    places[0] -= 15
    points, found = model.choose(places, np.full((5, 3), 5.0))
    assert found.tolist() == [False, True, True, True, True]
    assert abs(points[0] - truth[0]) < 1


def test_two_points_are_taken_however_poor():
    model = load_aligner().keypoints[CENTRE]
    assert model.choose(np.tile(model.mean[:, None], 3), np.full((5, 3), -99.0))[1].sum() == 2
