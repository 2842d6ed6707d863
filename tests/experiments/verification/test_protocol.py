import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from experiments.datasets import lfw_pairs
from experiments.verification.benchmark import lfw_benchmark, orl_benchmark, shared, view_1
from experiments.verification.pointing import read_pointing
from experiments.verification.scores import gain, rates, summary, t_test
from experiments.verification.wikipedia import subject_faces, wikipedia_pairs
from facelib.faces.aligner import load_aligner


def assert_people_keep_to_one_fold(benchmark):
    pairs = benchmark.pairs
    people = pairs[["first_name", "second_name"]].to_numpy()
    np.testing.assert_array_equal(people[:, 0] == people[:, 1], pairs["same"])
    assert pairs["fold"].repeat(2).groupby(people.ravel()).nunique().max() == 1
    folders = {path.parent for path in pairs[["first", "second"]].to_numpy().ravel()}
    assert not folders & {path.parent for path in benchmark.outsiders}


def test_lfw_has_its_ten_folds_and_outsiders(lfw):
    benchmark = lfw_benchmark()
    assert_people_keep_to_one_fold(benchmark)
    assert benchmark.pairs.groupby(["fold", "same"]).size().tolist() == [300] * 20
    assert len(benchmark.outsiders) == 1549


def test_wikipedia_pairs_are_balanced_and_repeat_no_photo(wikipedia, tmp_path):
    faces = subject_faces()
    pairs = wikipedia_pairs(faces, tmp_path, seed=0)
    assert pairs["same"].equals(pairs["first_name"] == pairs["second_name"])
    assert pairs["same"].mean() == 0.5
    assert len({path.read_bytes() for path in faces["path"]}) == len(faces)


def test_the_shipped_pose_classifier_agrees_with_measured_angles(pointing04):
    heads, crops = read_pointing()
    right = [load_aligner().pose.classify(crop) for crop in crops] == heads["pose"]
    assert right[~heads["yaw"].abs().isin([15, 30])].mean() > 0.97


def test_orl_s_people_keep_to_one_fold():
    assert_people_keep_to_one_fold(orl_benchmark())


def test_the_two_kinds_of_pair_count_equally():
    pairs = pd.DataFrame({"same": [True, True, True, True, False]})
    row = rates(pairs, pd.DataFrame({"a": [1, 1, 1, -1, 2]})).loc["a"]
    assert row.tolist() == [37.5, 75, 0, 0]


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
