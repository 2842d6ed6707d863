import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp

from facelib.biography.inference import branch_and_bound, brute_force, by_chunks, most_probable
from facelib.biography.network import Histograms, Network, Q, log_ratio, rarely_ratio


def random_network(n, images, seed, coupling=1.0):
    """Couplings of both signs with no structure: harder than any page."""
    rng = np.random.default_rng(seed)
    image = rng.integers(images, size=n)
    both, neither = (
        np.triu(rng.normal(0, coupling, (n, n)) * (image[:, None] != image)) for _ in range(2)
    )
    return Network(rng.normal(0, 3, n), both + both.T, neither + neither.T, image)


def test_the_score_is_equation_1_up_to_a_constant():
    rng = np.random.default_rng(0)
    same, never = rng.dirichlet(np.ones(20), 2)
    rarely = 0.1 * same + 0.9 * never
    p, image = rng.random(5), np.array([0, 1, 1, 1, 2])
    D = np.triu(rng.integers(20, size=(5, 5)), 1)
    D += D.T
    ratio, across = np.log(same / never), image[:, None] != image
    network = Network(
        np.log(p / (1 - p)), ratio[D] * across, rarely_ratio(ratio, 0.1)[D] * across, image
    )

    def probability(y):
        product = np.where(y, p, 1 - p).prod()
        for m in range(3):
            product *= Q if y[image == m].sum() <= 1 else 1 - Q
        for i, j in zip(*np.nonzero(np.triu(across)), strict=True):
            product *= (rarely, never, same)[y[i] + y[j]][D[i, j]]
        return product

    Y = np.array(list(itertools.product([0, 1], repeat=5)))
    assert np.ptp(network.score(Y) - np.log([probability(y) for y in Y])) < 1e-9


@settings(max_examples=150)
@given(st.integers(0, 12), st.integers(1, 8), st.integers(0, 10**6), st.sampled_from([0, 0.3, 3]))
def test_branch_and_bound_equals_brute_force(n, images, seed, coupling):
    network = random_network(n, images, seed, coupling)
    found = branch_and_bound(network)
    assert found.proven
    assert np.array_equal(found.is_subject, brute_force(network))


@pytest.mark.parametrize("images", [4, 30])
def test_branch_and_bound_equals_brute_force_across_batches(images):
    network = random_network(18, images, seed=1, coupling=2)
    assert np.array_equal(branch_and_bound(network).is_subject, brute_force(network))


def test_thirty_faces_reach_the_optimum_of_an_integer_program():
    rng = np.random.default_rng(2)
    n, network = 30, random_network(30, 12, seed=2, coupling=2)
    kept = np.triu(rng.random((n, n)) < 0.25)
    network = Network(
        network.local, network.both * (kept | kept.T), np.zeros((n, n)), network.image
    )
    pairs = np.argwhere(np.triu(network.both))
    gain = np.concatenate([network.local, network.both[*pairs.T], np.full(12, -network.penalty)])
    unit, rows = np.eye(len(gain)), []
    for k, (i, j) in enumerate(pairs, n):  # unit[k] stands for y_i y_j.
        rows += [(unit[k] - unit[i], 0), (unit[k] - unit[j], 0), (unit[i] + unit[j] - unit[k], 1)]
    for m in range(12):
        rows.append((unit[:n][network.image == m].sum(axis=0) - n * unit[m - 12], 1))
    limits = LinearConstraint([row for row, _ in rows], ub=[top for _, top in rows])
    best = milp(-gain, constraints=limits, integrality=1, bounds=Bounds(0, 1))

    found = branch_and_bound(network)
    assert found.proven
    assert network.score(found.is_subject) == pytest.approx(-best.fun, rel=1e-4)


def test_a_search_that_is_cut_short_says_so_and_is_no_worse_than_the_chunks():
    network = random_network(300, 120, seed=3)
    found = branch_and_bound(network, work=1e6)
    assert not found.proven
    assert network.score(found.is_subject) > network.score(by_chunks(network))


@given(st.integers(0, 7), st.integers(0, 10**6))
@settings(max_examples=30)
def test_one_chunk_is_exact(n, seed):
    network = random_network(n, 4, seed)
    assert np.array_equal(by_chunks(network), brute_force(network))


def test_pivots_carry_a_likeness_to_later_chunks_and_other_faces_do_not():
    both = np.zeros((12, 12))
    both[0, 10] = both[10, 0] = both[3, 11] = both[11, 3] = 3
    local = np.array([9.0, 8, -1, 1, -1, -1, -1, -1, -1, -1, -1, -1])
    network = Network(local, both, 0 * both, np.arange(12))
    assert np.flatnonzero(by_chunks(network)).tolist() == [0, 1, 3, 10]
    assert np.flatnonzero(most_probable(network).is_subject).tolist() == [0, 1, 3, 10, 11]


@given(st.integers(0, 10**6))
@settings(max_examples=20)
def test_a_margin_compares_the_best_labellings_of_the_face_s_image(seed):
    network = random_network(7, 3, seed)
    y, Y = brute_force(network), np.array(list(itertools.product([False, True], repeat=7)))
    for i, margin in enumerate(network.margins(y)):
        free = Y[(y == Y)[:, network.image != network.image[i]].all(axis=1)]
        scores = network.score(free)
        assert margin == pytest.approx(scores[free[:, i]].max() - scores[~free[:, i]].max())
        assert (margin > 0) == y[i]


def test_the_ratio_of_two_gaussians_is_recovered_and_never_falls():
    rng = np.random.default_rng(0)
    histograms = Histograms.of(rng.normal(0.3, 0.15, 10**5), rng.normal(0, 0.15, 10**5))
    ratio = log_ratio(histograms.same, histograms.different)
    cosines = np.array([0, 0.15, 0.3])
    assert ratio[histograms.bins(cosines)] == pytest.approx(
        (cosines - 0.15) * 0.3 / 0.15**2, abs=0.4
    )
    assert len(ratio) == 20
    assert (np.diff(ratio) >= 0).all()
    assert histograms.bins(np.array([-1.0, 1.0])).tolist() == [0, 19]
