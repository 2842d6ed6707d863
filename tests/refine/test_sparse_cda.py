import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
from scipy import sparse

from experiments.gaussian import gaussian_faces
from facelib.refine.graph import knn_graph
from facelib.refine.kernels.layout import terms_of
from facelib.refine.kernels.schedule import schedule
from facelib.refine.labels import label_matrix
from facelib.refine.problem import Problem
from facelib.refine.solve import refine_labels
from facelib.refine.sparse_cda import DenseRowsWarning


def problem(n_names, per_name):
    faces = gaussian_faces(n_names, per_name)
    return knn_graph(faces.X), label_matrix(faces.given, n_names)


@pytest.mark.parametrize("n_names", [100, 10])  # With few names, F is stored densely.
def test_a_reordered_problem_is_solved_in_the_users_order(n_names):
    W, Y = problem(n_names, 5000 // n_names)
    result = refine_labels(W, Y)
    F, S = result.scores.toarray(), Y.toarray()
    G = 2 * (W.sum(1)[:, None] * F - W @ F + 0.3 * S * (F - S) + 0.1 * F.sum(1)[:, None])
    assert (G * F).sum() + np.maximum(-G, 0).sum() <= 1e-6 * result.objective
    assert (np.diff(result.history) <= 0).all()
    assert result.scores.has_canonical_format
    assert result.scores.data.min() > 0


@pytest.mark.parametrize("hubs", [0, 20])
def test_no_edge_joins_two_lanes_of_a_stage(hubs):
    W, Y = problem(100, 50)
    spokes = sparse.csr_array(np.ones((hubs, 5000)))
    spokes.resize(5000, 5000)
    W = sparse.csr_array(W + spokes + spokes.T)
    order, stages = schedule(terms_of(Problem(W, Y, 0.3, 0.1, np.inf)))
    assert sorted(order) == list(range(5000))
    stage, lane = np.full((2, 5000), -1)
    for s, cuts in enumerate(stages):
        for place in range(len(cuts) - 1):
            rows = order[cuts[place] : cuts[place + 1]]
            stage[rows], lane[rows] = s, place
    i, j = W.nonzero()
    assert lane.min() == 0 < lane.max()
    assert not ((stage[i] == stage[j]) & (lane[i] != lane[j])).any()


def test_the_result_is_the_same_on_any_number_of_threads():
    script = """
import numba
from facelib.refine.graph import neighbor_graph
from facelib.refine.labels import label_matrix
from facelib.refine.solve import refine_labels
from facelib.search.neighbors import nearest
from experiments.gaussian import gaussian_faces

faces, results = gaussian_faces(50), set()
for count in (1, 2, 3):
    numba.set_num_threads(count)
    for method, formulation in [("exact", "srf"), ("approximate", "ccf")]:
        W = neighbor_graph(*nearest(faces.X, 5, method=method))
        r = refine_labels(W, label_matrix(faces.given, 50), formulation=formulation, tol=1e-2)
        results.add((r.scores.data.tobytes(), r.history.tobytes(), r.gap))
print(len(results))
"""
    environment = os.environ | {"NUMBA_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"2"


def test_memory_does_not_follow_the_number_of_names():
    W, Y = problem(100, 50)
    expected = refine_labels(W, Y).objective
    Y.resize(5000, 200_000)  # 8 GB if dense
    assert refine_labels(W, Y).objective == pytest.approx(expected)


def test_a_long_row_is_never_cut_short():
    star = sparse.lil_array((301, 301))
    star[0, 1:] = star[1:, 0] = 0.001
    Y = label_matrix(np.arange(-1, 300), 300)
    scores = refine_labels(star, Y, beta=1e-4).scores
    assert scores[[0]].nnz == 300


@pytest.mark.parametrize("options", [{"formulation": "ccf"}, {"beta": 1e-3}])
def test_full_rows_warn_once(options):
    with pytest.warns(DenseRowsWarning, match="names a row") as caught:
        refine_labels(*problem(80, 20), tol=1e-3, **options)
    assert len(caught) == 1


@pytest.mark.parametrize("n_names", [3, 20, 100])
def test_the_defaults_do_not_warn(n_names):
    with warnings.catch_warnings(action="error"):
        assert refine_labels(*problem(n_names, 20)).converged
