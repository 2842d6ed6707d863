"""The most probable explanation of a page: by brute force, by chunks, and by branch and bound."""

from dataclasses import dataclass

import numpy as np

from facelib.biography.network import Network

CHUNK = 7
_PIVOTS = 2
_BRUTE_FORCE_BLOCK = 2**14
_BATCH = 512
_WORK = 1.5e8
_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Explanation:
    is_subject: np.ndarray
    proven: bool
    """Whether no other assignment is more probable."""


def brute_force(network: Network) -> np.ndarray:
    """The best of all 2^n assignments."""
    n = len(network)
    winners = []
    for start in range(0, 2**n, _BRUTE_FORCE_BLOCK):
        codes = np.arange(start, min(start + _BRUTE_FORCE_BLOCK, 2**n))
        Y = (codes[:, None] >> np.arange(n) & 1).astype(bool)
        scores = network.score(Y)
        winners.append((scores.max(), Y[scores.argmax()]))
    return max(winners, key=lambda winner: winner[0])[1]


def by_chunks(network: Network) -> np.ndarray:
    """The paper's search: seven faces at a time, two of them pivots that tie the chunks together.

    The first pivots are the local model's two likeliest subject faces. After that they are the two
    likeliest of the faces resolved so far, and keep their labels.
    """
    n = len(network)
    pivots = np.argsort(-network.local, kind="stable")[:_PIVOTS]
    waiting = np.setdiff1d(np.arange(n), pivots)
    y, odds = np.zeros(n, bool), np.full(n, -np.inf)
    settled = 0
    for start in range(0, max(len(waiting), 1), CHUNK - _PIVOTS):
        rows = np.concatenate([pivots, waiting[start : start + CHUNK - _PIVOTS]])
        chunk = network.take(rows)
        Y = (np.arange(2 ** len(rows))[:, None] >> np.arange(len(rows)) & 1).astype(bool)
        Y = Y[(Y[:, :settled] == y[rows[:settled]]).all(axis=1)]
        y[rows] = Y[chunk.score(Y).argmax()]
        odds[rows[settled:]] = chunk.margins(y[rows])[settled:]
        pivots, settled = np.argsort(-odds, kind="stable")[:_PIVOTS], _PIVOTS
    return y


def branch_and_bound(network: Network, work: float = _WORK) -> Explanation:
    """The best assignment, or the best found when ``work`` runs out; never worse than the chunks'.

    The search is depth first, over batches of partial assignments. ``work`` counts faces times
    partial assignments, not seconds, so the answer is the same on every machine.
    """
    if not len(network):
        return Explanation(np.zeros(0, bool), proven=True)
    guess = _climb(network, by_chunks(network))
    order = _clearest_images_first(network, guess)
    found = _search(network.take(order), guess[order], work)
    return Explanation(_climb(network, found.is_subject[np.argsort(order)]), found.proven)


def most_probable(network: Network) -> Explanation:
    if len(network) <= CHUNK:
        return Explanation(brute_force(network), proven=True)
    return branch_and_bound(network)


def _climb(network: Network, y: np.ndarray) -> np.ndarray:
    """Relabel one image at a time, for as long as that makes the page more probable."""
    y = y.copy()
    images = [np.flatnonzero(network.image == image) for image in np.unique(network.image)]
    gain = network.local + network.likeness(y)
    settled = False
    while not settled:
        settled = True
        for rows in images:
            wanted = gain[rows] > 0
            one = wanted & (np.arange(len(rows)) == gain[rows].argmax())
            options = np.array([y[rows], one, wanted])
            values = options @ gain[rows] - network.penalty * (options.sum(axis=1) > 1)
            if values.max() > values[0] + _TIE:
                y[rows], settled = options[values.argmax()], False
                gain = network.local + network.likeness(y)
    return y


def _clearest_images_first(network: Network, y: np.ndarray) -> np.ndarray:
    """Fixing the clearest subject faces first settles most of the others."""
    gain = network.local + network.likeness(y)
    clearest = np.full(network.image.max() + 1, -np.inf)
    np.maximum.at(clearest, network.image, gain)
    return np.lexsort((-gain, network.image, -clearest[network.image]))


def _search(network: Network, best: np.ndarray, work: float) -> Explanation:
    """Branch on the faces in order. Those of one image must be next to each other."""
    n, penalty = len(network), network.penalty
    # Up to a constant, the score is u.y + y.J.y / 2, less the penalties.
    J, u = network.both + network.neither, network.local - network.neither.sum(axis=1)
    # Of what two open faces could gain together, each is credited with half.
    hope = J.clip(0)[::-1].cumsum(axis=0)[::-1] / 2
    starts = np.flatnonzero(np.diff(network.image, prepend=-1))
    start_of = np.repeat(starts, np.diff(starts, append=n))
    record = float(network.score(best) - network.score(np.zeros(n)))

    stack = [(np.zeros((1, 0), bool), np.zeros(1))]
    while stack and work > 0:
        Y, value = stack.pop()
        d = Y.shape[1]
        work -= (len(Y) + _BATCH / 8) * n
        if d == n:
            if value.max() > record:
                best, record = Y[value.argmax()], value.max()
            continue
        gain = u[d:] + Y @ J[:d, d:]
        taken = Y[:, start_of[d] :].sum(axis=1)
        most = (gain + hope[d, d:]).clip(0)
        edges = np.append(0, starts[starts > d] - d)
        many = np.add.reduceat(most, edges, axis=1) - penalty
        one = np.maximum.reduceat(most, edges, axis=1)
        one[taken > 0, 0] = 0
        many[taken > 1, 0] += penalty
        bound = value + np.maximum(one, many).sum(axis=1)

        alive = np.flatnonzero(bound > record + _TIE)
        alive = alive[np.argsort(bound[alive], kind="stable")]
        step = gain[alive, 0] - penalty * (taken[alive] == 1)
        choice = np.tile([False, True], len(alive))
        Y = np.column_stack([Y[alive].repeat(2, axis=0), choice])
        value = value[alive].repeat(2) + choice * step.repeat(2)
        for part in np.array_split(np.arange(len(Y)), 1 + (len(Y) > _BATCH)):
            if len(part):
                stack.append((Y[part], value[part]))
    return Explanation(best, proven=not stack)
