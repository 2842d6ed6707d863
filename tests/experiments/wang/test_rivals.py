import numpy as np
import pytest

from experiments.wang import rivals


@pytest.mark.parametrize(
    "method",
    [rivals.label_spreading, rivals.cleanlab, rivals.shrunk_lda, rivals.logistic_regression],
)
def test_a_rival_mends_swapped_names_and_skips_unused_numbers(method):
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 3, 4], 40)
    X = 4 * np.eye(8)[truth] + rng.normal(size=(160, 8))
    given = np.where(rng.random(160) < 0.4, rng.permutation(truth), truth)
    given[:3] = -1

    settings = method(X, given).values()

    labels = [one.predict(X) if hasattr(one, "predict") else one for one in settings]
    assert np.mean(given == truth) < 0.75 < 0.93 < max(np.mean(y == truth) for y in labels)
