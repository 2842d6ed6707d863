import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import nnls

from experiments.gaussian import gaussian_faces
from facelib.errors import InputError
from facelib.refine.graph import knn_graph
from facelib.refine.paper import ulr
from facelib.refine.solve import refine_labels


@pytest.mark.filterwarnings("error")
def test_ulr_is_ten_sweeps_of_exact_rows_from_the_previous_sweep():
    faces = gaussian_faces(3, 10, scale=0.5)
    y = np.where(np.arange(30) < 25, faces.given, -1)
    W, Y = knn_graph(faces.X).toarray(), (y[:, None] == np.arange(3)).astype(float)
    sweeps = [Y]
    for _ in range(11):
        rows = []
        for weights, labels in zip(W, Y, strict=True):
            root = np.linalg.cholesky(np.diag(weights.sum() + 0.3 * labels) + 0.1)
            rows.append(nnls(root.T, np.linalg.solve(root, weights @ sweeps[-1] + 0.3 * labels))[0])
        sweeps.append(np.array(rows))
    errors = np.abs(sweeps - ulr(faces.X, y).toarray()).max(axis=(1, 2))
    assert errors[10] < 1e-6 < 1e-3 < min(errors[9], errors[11])


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((40_000, 400), {"solver": "cvxpy"}),
        ((66_000, 33_000), {"solver": "mga"}),
        ((66_000, 33_000), {"solver": "cda"}),
        ((66_000, 33_000), {"formulation": "ccf"}),
    ],
)
def test_dense_methods_refuse_what_they_cannot_hold(shape, options):
    W, Y = sparse.csr_array((shape[0], shape[0])), sparse.eye_array(*shape)
    with pytest.raises(InputError, match=r"at most [\d,]+ faces times names.*sparse-cda"):
        refine_labels(W, Y, **options)
