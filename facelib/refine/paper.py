"""ULR as the paper ran it on its real database (Section 5.7.2)."""

from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.refine import cda
from facelib.refine.graph import knn_graph
from facelib.refine.labels import label_matrix
from facelib.refine.problem import make_problem
from facelib.refine.solve import check_size

SWEEPS = 10


def ulr(X: ArrayLike, y: ArrayLike) -> sparse.csr_array:
    """F (n, m) after ten sweeps of Algorithm 2 on SRF, with five neighbours.

    The names y (n,) are numbers from 0, and -1 marks a face without one.
    """
    codes = np.asarray(y)
    Y = label_matrix(codes, codes.max() + 1)
    check_size("cda", Y.shape)
    problem = make_problem(knn_graph(X, 5), Y, alpha=0.3, beta=0.1, formulation="srf", epsilon=1)
    return sparse.csr_array(next(islice(cda.iterates(problem), SWEEPS - 1, None)))
