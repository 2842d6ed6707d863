"""The solver beside cvxpy's Clarabel, OSQP and SCS, at the same accuracy."""

import warnings
from functools import partial

import numpy as np

from experiments.benchmarks.measure import Record, isolated, time_limit, timed
from experiments.benchmarks.sizes import Sizes
from experiments.benchmarks.solvers import solved, warm_up
from experiments.wang.solver_checks import gaussian_instance, refine_quietly
from facelib.refine.problem import Problem, make_problem
from facelib.refine.reference import as_programme, certified

_ACCURACY = 1e-6
_TOLERANCE_OPTIONS = {
    "SCS": ("eps_abs", "eps_rel"),
    "OSQP": ("eps_abs", "eps_rel"),
    "CLARABEL": ("tol_gap_abs", "tol_gap_rel", "tol_feas"),
}


def cvxpy(sizes: Sizes) -> Record:
    """Each peer at the first tolerance of 1e-4, 1e-5 and so on that comes within 1e-6.

    The peers need only reach that accuracy; ours must also prove it, which takes twice the sweeps.
    """
    warm_up()
    instance = gaussian_instance(sizes.small, 100, 0)
    record, solvers = {}, list(_TOLERANCE_OPTIONS)
    for formulation in ("srf", "ccf"):
        run = partial(refine_quietly, instance, formulation=formulation)
        optimum = run(tol=1e-11).objective
        ours, _ = solved(instance, 3 * sizes.repeats, formulation=formulation)
        curves: dict[str, list] = {"sparse-cda": [], "cda": [], "mga": []}
        for solver, curve in curves.items():
            run(solver=solver, max_iter=1)
            for stop in 2 ** np.arange(12):
                seconds, result = timed(partial(run, solver=solver, max_iter=stop))
                curve.append((seconds, result.objective / optimum - 1))
                if curve[-1][1] < _ACCURACY:
                    break

        problem = make_problem(*instance, alpha=0.3, beta=0.1, formulation=formulation, epsilon=1)
        peers, limit = {}, sizes.peer_seconds
        for solver in solvers:
            stopped = {"seconds": limit, "stopped": True}
            peers[solver] = isolated(_peer, problem, solver, optimum, limit) or stopped
            # Only the fastest counts.
            limit = min(limit, peers[solver]["seconds"])
        record[formulation] = {"ours": ours, "peers": peers, "curves": curves}
        # Only SRF's winner goes on to CCF, which saves most of a minute.
        solvers = [min(peers, key=lambda solver: peers[solver]["seconds"])]
    return record


def _peer(problem: Problem, solver: str, optimum: float, limit: float) -> Record:
    warnings.simplefilter("ignore")
    few = make_problem(*gaussian_instance(2, 10, 0), alpha=1, beta=1, formulation="srf", epsilon=1)
    warm, _ = timed(lambda: _solve(few, solver, 1e-3))
    for tolerance in 10.0 ** -np.arange(4, 10):
        with time_limit(limit):
            seconds, solution = timed(partial(_solve, problem, solver, tolerance))
        excess = certified(problem, solution, _ACCURACY).objective / optimum - 1
        if excess <= _ACCURACY:
            found = {"tolerance": tolerance, "excess": excess, "warm_up": warm}
            return {"seconds": seconds, "stopped": False, **found}
    raise RuntimeError(f"{solver} ended {excess:.0e} above the optimum at its tightest tolerance")


def _solve(problem: Problem, solver: str, tolerance: float) -> np.ndarray:
    programme, F = as_programme(problem)
    programme.solve(solver=solver, **dict.fromkeys(_TOLERANCE_OPTIONS[solver], tolerance))
    return F.value
