from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from experiments.verification.cosines import Experiment, prepare
from scipy.stats import ttest_rel

from experiments.datasets import lfw_pairs
from experiments.verification.benchmark import (
    Benchmark,
    lfw_benchmark,
    orl_benchmark,
    shared,
    view_1,
)
from experiments.verification.pointing import read_pointing
from experiments.verification.scores import (
    best_threshold,
    by_svm,
    by_threshold,
    gain,
    summary,
    t_test,
)
from experiments.verification.wikipedia import add_fold, subject_faces
from facelib.faces.aligner import load_aligner
from facelib.verify.csml import Csml
from facelib.verify.descriptors import Recipe


def assert_people_keep_to_one_fold(benchmark):
    people = benchmark.photos.names[benchmark.rows]
    np.testing.assert_array_equal(people[:, 0] == people[:, 1], benchmark.pairs["same"])
    assert benchmark.pairs["fold"].repeat(2).groupby(people.ravel()).nunique().max() == 1
    assert not set(benchmark.photos.names[benchmark.outside]) & set(people.ravel())


def test_lfw_has_its_ten_folds_and_outsiders(lfw):
    benchmark = lfw_benchmark()
    assert_people_keep_to_one_fold(benchmark)
    assert benchmark.pairs.groupby(["fold", "same"]).size().tolist() == [300] * 20
    assert benchmark.outside.sum() == 1549


def test_wikipedia_pairs_are_balanced_and_repeat_no_photo(wikipedia):
    faces = subject_faces()
    benchmark = add_fold(orl_benchmark(), faces, 3, seed=0)
    assert_people_keep_to_one_fold(benchmark)
    assert benchmark.pairs.query("fold == 3")["same"].mean() == 0.5
    assert len({path.read_bytes() for path in faces["path"]}) == len(faces)


def test_the_shipped_pose_classifier_agrees_with_measured_angles(pointing04):
    heads, crops = read_pointing()
    right = [load_aligner().pose.classify(crop) for crop in crops] == heads["pose"]
    assert right[~heads["yaw"].abs().isin([15, 30])].mean() > 0.97


def test_the_whole_pipeline_verifies_orl():
    benchmark = orl_benchmark()
    assert_people_keep_to_one_fold(benchmark)
    experiment = prepare(benchmark, components=30)
    cosines = experiment.cosines(Recipe(), Csml(dimensions=20))
    assert cosines.shape == (3, 360, 18)
    assert np.mean((by_svm(experiment, cosines) > 0) == benchmark.pairs["same"]) > 0.8


def test_nothing_learns_from_the_test_fold():
    """Flipping the test fold's labels and scrambling half of its faces leaves the other half be."""
    rng = np.random.default_rng(0)
    X, n = rng.normal(size=(400, 6)), np.arange(200)
    pairs = pd.DataFrame({"first": n, "second": 200 + n, "same": n % 2 == 0, "fold": n // 20})

    def scores(X, pairs):
        experiment = Experiment(Benchmark(None, None, pairs, None), np.ones(400, int), {}, 6, [3])
        cosines = experiment.learnt_cosines(X, Csml(dimensions=4))
        return np.c_[by_svm(experiment, cosines[..., None]), by_threshold(experiment, cosines)][
            60:70
        ]

    scrambled = X.copy()
    scrambled[70:80] = rng.normal(size=(10, 6))
    before = scores(X, pairs)
    assert np.isfinite(before).all()
    flipped = [pairs.assign(same=pairs["same"] ^ (pairs["fold"] == fold)) for fold in (3, 4)]
    np.testing.assert_allclose(scores(scrambled, flipped[0]), before, atol=1e-9)
    assert not np.allclose(scores(X, flipped[1]), before)


def test_pca_sees_only_outsiders():
    patches = np.random.default_rng(0).integers(0, 256, (12, 20, 20), np.uint8)
    benchmark = Benchmark(None, None, None, outside=np.arange(12) < 8)
    experiment = Experiment(benchmark, np.ones(12, int), {"per pose": patches}, 5, [0])
    changed = replace(
        experiment, patches={"per pose": patches * (np.arange(12) < 11)[:, None, None]}
    )
    before, after = (e.whitened(Recipe(), "LBP")[0] for e in (experiment, changed))
    np.testing.assert_allclose(before[:11], after[:11], atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_is_as_good_as_any(seed):
    rng = np.random.default_rng(seed)
    same = rng.random(60) < 0.5
    values = (same + rng.normal(size=60)).round(1)
    best = max(np.mean((values > level) == same) for level in values)
    assert np.mean((values > best_threshold(values, same)) == same) == best


def test_statistics_are_taken_over_folds():
    pairs = pd.DataFrame({"same": [True, False] * 3, "fold": [0, 0, 1, 1, 2, 2]})
    scores = pd.DataFrame({"a": [1, -1, 1, -1, 1, 1], "b": [1, 1, -1, 1, 1, 1]})
    row = summary(pairs, scores).loc["a"]
    assert (row["accuracy"], row["standard error"]) == pytest.approx((250 / 3, 50 / 3))
    expected = ttest_rel([100, 100, 50], [50, 0, 50]).pvalue
    assert t_test(pairs, scores, "a", "b")["p"] == pytest.approx(expected)


def test_a_pair_is_shared_in_either_order():
    pairs = pd.DataFrame({"first": [1, 2, 3], "second": [2, 3, 4]})
    others = pd.DataFrame({"first": [2, 3, 3], "second": [1, 4, 5]})
    assert shared(pairs, others).tolist() == [True, False, True]


def test_lfw_s_two_views_share_758_matched_pairs(lfw):
    matched = view_1().query("same")
    assert (shared(matched, lfw_pairs()).sum(), len(matched)) == (758, 1600)


def test_two_methods_that_agree_on_few_pairs_are_not_shown_to_be_equal():
    pairs = pd.DataFrame({"same": True, "fold": np.arange(30) % 3})
    assert gain(pairs, pd.DataFrame(1, pairs.index, ["a", "b"]), "a", "b") == (0, -10, 10)
