"""An order of the rows that suits the cache, and that threads can share without a race.

Rows are grouped by community, so that a row's neighbours were read a moment ago. The order is
then cut into lanes, and each lane into stages, such that no edge joins two lanes within a stage.
The lanes of a stage can therefore run at once, and a sweep gives exactly the result of one
thread going through the rows in order.
"""

import numpy as np

from facelib.refine.kernels.layout import Terms
from facelib.search.compiled import kernel

# Fixed, so that the order and the result are the same for any number of threads.
LANES = 8
_STAGES = 6
# With fewer rows, waking the threads costs more than they save.
_PARALLEL_ROWS = 4096


def schedule(t: Terms) -> tuple[np.ndarray, np.ndarray]:
    """The rows in their new order, and the (stages, lanes + 1) positions at which lanes start."""
    n = len(t.edge_start) - 1
    if n < _PARALLEL_ROWS:
        return np.arange(n), np.array([[0, n]])
    order, _ = _group(_communities(t.edge_start, t.neighbor, t.weight), n)
    block = _blocks(t.edge_start, t.neighbor, order)
    stages = block.max() // LANES + 1
    within, starts = _group(block[order], stages * LANES)
    return order[within], starts[np.arange(stages)[:, None] * LANES + np.arange(LANES + 1)]


def reorder(t: Terms, order: np.ndarray) -> Terms:
    """The same problem with row `order[i]` as its row i."""
    position = np.empty(len(order), np.uint32)
    position[order] = np.arange(len(order))
    edges = _take(t.edge_start, t.neighbor, t.weight, order, position)
    labels = _take(t.label_start, t.label, t.target, order, np.arange(t.m, dtype=np.uint32))
    return Terms._make([*edges, *labels, t.m, t.alpha, t.beta, t.epsilon])


@kernel
def _communities(start: np.ndarray, neighbor: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Label propagation: each row joins the community to which it is tied most strongly."""
    n = len(start) - 1
    community = np.empty(n, np.uint32)
    # Starting from the best-connected neighbour saves several rounds.
    for i in range(n):
        hub = np.uint32(i)
        most = start[i + 1] - start[i]
        for e in range(start[i], start[i + 1]):
            j = neighbor[e]
            edges = start[j + np.uint32(1)] - start[j]
            hub = j if edges > most else hub
            most = max(most, edges)
        community[i] = hub
    tie = np.zeros(n, np.float32)
    for _ in range(2):
        for i in range(n):
            best, strongest = community[i], np.float32(0)
            for e in range(start[i], start[i + 1]):
                c = community[neighbor[e]]
                tie[c] += np.float32(weight[e])
                best = c if tie[c] > strongest else best
                strongest = max(strongest, tie[c])
            for e in range(start[i], start[i + 1]):
                tie[community[neighbor[e]]] = 0
            community[i] = best
    return community


@kernel
def _blocks(start: np.ndarray, neighbor: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Each row's ``stage * LANES + lane``, with about as many edges in every lane."""
    n = len(order)
    block = np.full(n, 255, np.uint32)
    work, done = np.int64(start[n]) + 4 * n, np.int64(0)
    for i in order:
        lane, stage = divmod(done * LANES * _STAGES // work, _STAGES)
        done += np.int64(start[i + 1] - start[i]) + 4
        taken = 0
        for e in range(start[i], start[i + 1]):
            other = np.int64(block[neighbor[e]])
            taken |= (other % LANES != lane) << (other // LANES)
        # Try the other regular stages, then extra ones, of which each lane needs one at most.
        for _ in range(_STAGES):
            if taken >> stage & 1:
                stage = (stage + 1) % _STAGES
        while taken >> stage & 1:
            stage += 1
        block[i] = stage * LANES + lane
    return block


@kernel
def _group(keys: np.ndarray, n_keys: int) -> tuple[np.ndarray, np.ndarray]:
    """A stable counting sort: the order, and where each key starts in it."""
    starts = np.zeros(n_keys + 2, np.int64)
    for key in keys:
        starts[key + 2] += 1
    for key in range(2, n_keys + 2):
        starts[key] += starts[key - 1]
    order = np.empty(len(keys), np.int64)
    for i, key in enumerate(keys):
        order[starts[key + 1]] = i
        starts[key + 1] += 1
    return order, starts[:-1]


@kernel
def _take(
    start: np.ndarray, column: np.ndarray, value: np.ndarray, rows: np.ndarray, renamed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    new_start = np.zeros(len(start), np.uint64)
    new_column, new_value = np.empty(len(column), np.uint32), np.empty(len(value))
    out = np.uint64(0)
    for i, row in enumerate(rows):
        for e in range(start[row], start[row + 1]):
            new_column[out], new_value[out] = renamed[column[e]], value[e]
            out += np.uint64(1)
        new_start[i + 1] = out
    return new_start, new_column, new_value
