"""Which person each name belongs to, and what a user should be told about that."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from facelib.clean.findings import Finding
from facelib.search.vote import vote

_CONTENDERS = 6
_TIE = 0.95  # A rival with this share of the owner's support leaves the name undecided.
_RIVAL = 0.6  # With this share of the owner's photos, a rival is reported.
_BYSTANDER = 0.25  # Below this share of another name's person, the runner-up is not the owner.
_FAMOUS = 3  # Whoever leads under this many names is crowding them, and does not bear them all.
_ENOUGH = 3  # Distinct photos.


@dataclass(frozen=True, eq=False)
class Owners:
    person: np.ndarray
    """(names,) who has the name, or -1. Two names may have one person."""
    alias: np.ndarray
    """(names,) whether that person also has another, better supported name."""
    certainty: np.ndarray
    """(names,) the probability that the name went to the right person."""
    undecided: list[tuple[int, int]]
    """Name and person, where that person may be the owner."""
    findings: list[Finding]


def choose_owners(
    support: sparse.csr_array, seen: sparse.csr_array, sizes: np.ndarray, *, compete: bool = True
) -> Owners:
    """Match names and people, one to one, for the greatest product of their support.

    ``support`` and ``seen`` are (names, people): the weight and the number of a person's
    distinct photos under a name. ``sizes`` counts each person's views under all names.
    """
    n_names = support.shape[0]
    rows = np.arange(n_names)[:, None]
    # One photo under a name is a claim only for someone who recurs, and has no home elsewhere.
    at_most = seen.max(axis=0).toarray()
    entries = seen.tocoo()
    claims = (entries.data > 1) | ((sizes[entries.col] > 1) & (at_most[entries.col] == 1))
    mask = sparse.csr_array((claims.astype(float), entries.coords), shape=seen.shape)
    # Listed people stray into other folders, where a companion keeps to one.
    support = support * np.bincount(entries.col, minlength=len(sizes)).clip(1, 4) ** 0.25
    support = sparse.csr_array(support)
    contenders, weights = vote(rows, support * mask, _CONTENDERS)
    person = _match(contenders, weights) if compete else contenders[:, 0].copy()

    taken = {p: name for name, p in enumerate(person.tolist()) if p >= 0}
    leads = Counter(contenders[:, 0].tolist())
    alias, certainty = np.zeros(n_names, bool), np.ones(n_names)
    undecided, findings = [], []
    for name in range(n_names):
        row = slice(*seen.indptr[name : name + 2])
        photos = dict(zip(seen.indices[row].tolist(), seen.data[row].astype(int), strict=True))
        weight = {p: w for p, w in zip(contenders[name], weights[name], strict=True) if p >= 0}
        owner, leader = person[name], contenders[name, 0]

        if leader != owner and leader in taken and photos[leader] > 1:
            slight = weight.get(owner, 0) < _BYSTANDER * weight[leader] and leads[leader] < _FAMOUS
            if owner < 0 or photos[owner] == 1 or slight:
                person[name], alias[name] = leader, True
                findings.append(Finding("same_person", name, photos[leader], taken[leader]))
                continue
            if photos[leader] > photos[owner]:
                # The other way round, the leader has this name and a companion the other.
                other = taken[leader]
                home = support[other, leader]
                companion = weights[other][contenders[other] != leader].max()
                odds = weight[leader] * companion / (weight[owner] * home)
                certainty[[name, other]] /= 1 + odds**4
                findings.append(Finding("outnumbered", name, photos[leader], taken[leader]))

        free = [p for p in photos if p not in taken and (p in weight or sizes[p] == 1)]
        if owner < 0:
            if len(free) == 1:
                person[name], certainty[name] = free[0], 0.6
            else:
                undecided += [(name, p) for p in free]
            findings.append(Finding("too_little_evidence", name, len(free)))
            continue

        rival = max((p for p in free if p in weight), key=weight.__getitem__, default=None)
        ratio = 0 if rival is None else weight[rival] / weight[owner]
        certainty[name] *= 1 / (1 + ratio**8)
        if rival is not None and ratio >= _TIE:
            person[name] = -1
            undecided += [(name, owner), (name, rival)]
        if rival is not None and photos[rival] >= max(2, _RIVAL * photos[owner]):
            findings.append(Finding("two_people", name, photos[rival]))
        elif photos[owner] < _ENOUGH:
            certainty[name] *= 0.9
            findings.append(Finding("too_little_evidence", name, photos[owner]))
    return Owners(person, alias, certainty, undecided, findings)


def _match(contenders: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """In logarithms, so that a name with a small group of its own leaves a large one alone."""
    n_names = len(contenders)
    name, rank = np.nonzero(contenders >= 0)
    people, column = np.unique(contenders[name, rank], return_inverse=True)
    # Whole numbers, on which the solver cannot cycle; each name may also stay unmatched.
    gain = np.round(1000 * np.log1p(weights[name, rank])) + 2
    options = sparse.csr_array((gain, (name, column)), shape=(n_names, len(people)))
    options = sparse.hstack([options, sparse.eye_array(n_names)], format="csr")
    chosen = min_weight_full_bipartite_matching(options, maximize=True)[1]
    return np.append(people, np.full(n_names, -1))[chosen]
