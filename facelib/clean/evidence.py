"""How strongly two sets of faces suggest one person, from their sums alone."""

import numpy as np

from facelib.search.compiled import kernel

Curves = tuple[float, float, float, float]
"""Mean and deviation of the cosine of two people's faces, then of one person's."""

# Chosen on the validation people of the cleaning notebook. Hard views of a person, and
# look-alikes, are commoner than a normal curve allows; the tails are Student's degrees of freedom.
_SAME_TAIL = 12.0
_OTHER_TAIL = 30.0
_LOOK_ALIKES = 1.3  # The people compared are the nearest ones, who vary more than random ones.
_LASTING_SHARE = 0.2  # Of the variance among one person's pairs: what averaging does not remove.
_PRIOR_FACES = 2.0  # How much a set's own likeness is drawn towards everyone's.


@kernel
def evidence(
    cross: float, a: float, square_a: float, b: float, square_b: float, curves: Curves
) -> float:
    """Log-likelihood ratio of one person against two, for sets of a and b unit rows.

    ``cross`` is the dot product of the sets' sums, and ``square_a`` that of a's sum with itself.
    """
    other_mean, other_sd, same_mean, same_sd = curves
    cosine = cross / (a * b)
    # One person's sets are as like each other as each is within itself.
    within = a * _likeness(a, square_a, same_mean) + b * _likeness(b, square_b, same_mean)
    same_var = same_sd**2 * (_LASTING_SHARE + (1 - _LASTING_SHARE) * (1 / a + 1 / b) / 2)
    # Averaging shortens a mean face, and with it the chance likeness to others.
    length_a = max((square_a / a**2 - other_mean) / (1 - other_mean), 0.05)
    length_b = max((square_b / b**2 - other_mean) / (1 - other_mean), 0.05)
    other_var = _LOOK_ALIKES * other_sd**2 * length_a * length_b
    # One-sided, so that a higher cosine is never less evidence.
    above = max(cosine - other_mean, 0.0) ** 2 / other_var
    below = min(cosine - within / (a + b), 0.0) ** 2 / same_var
    return (
        (_OTHER_TAIL + 1) * np.log1p(above / _OTHER_TAIL)
        - (_SAME_TAIL + 1) * np.log1p(below / _SAME_TAIL)
        + np.log(other_var / same_var)
    ) / 2


@kernel
def _likeness(size: float, square: float, usual: float) -> float:
    """The mean cosine of the pairs within a set."""
    imagined = _PRIOR_FACES * (size + _PRIOR_FACES)
    return (square - size + imagined * usual) / (size * (size - 1) + imagined)


@kernel
def evidence_for(
    Z: np.ndarray,
    rows: np.ndarray,
    own: np.ndarray,
    candidates: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
    curves: Curves,
) -> np.ndarray:
    """`evidence` of those rows of Z for their candidates, each left out of its ``own`` person."""
    result = np.full(candidates.shape, -np.inf)
    for i, row in enumerate(rows):
        for slot, person in enumerate(candidates[i]):
            inside = 1.0 if person == own[i] else 0.0
            if person >= 0 and sizes[person] > inside:
                cross = dot(Z[row], sums[person]) - inside
                square = dot(sums[person], sums[person]) - inside * (2 * cross + 1)
                result[i, slot] = evidence(cross, 1.0, 1.0, sizes[person] - inside, square, curves)
    return result


@kernel
def cosines(Z: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    result = np.zeros(len(first))
    for pair in range(len(first)):
        result[pair] = dot(Z[first[pair]], Z[second[pair]])
    return result


@kernel
def dot(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for c in range(len(x)):
        total += np.float64(x[c]) * y[c]
    return total
