"""Between names and the label matrix Y. "No name" is -1 among numbers and "" among strings."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.errors import InputError


def encode_labels(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct names, and each face's position among them (-1 for no name).

    A gap is no name too: None, NaN, `pandas.NA` or a masked entry. So is -1 among strings.
    Bytes are read as UTF-8.
    """
    # As objects, since among strings NumPy would spell NaN and -1 out as names.
    cells = np.asarray(y, dtype=object)
    kinds = set(map(type, cells.flat))
    if any(issubclass(kind, list | tuple | set | np.ndarray) for kind in kinds):
        raise InputError("y holds lists; give a face one name, and repeat its row for another")
    if cells.ndim != 1:
        raise InputError(f"y must hold one label per face, but has shape {cells.shape}")
    labels, gaps = np.asarray(y), pd.isna(cells) | np.ma.getmask(y)
    if any(issubclass(kind, bytes) for kind in kinds):
        labels = cells = np.array([_decoded(cell) for cell in cells], object)
    if any(issubclass(kind, str | bytes) for kind in kinds):
        gaps[~gaps] = cells[~gaps] == -1
    present = np.flatnonzero(~gaps)
    if gaps.any():
        labels = cells[present]
        if _no_name(labels) == -1:
            labels = np.array(labels.tolist())
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise InputError("y contains infinity; mark a face without a name by -1")
    named = labels != _no_name(labels)
    try:
        classes, positions = np.unique(labels[named], return_inverse=True)
    except TypeError as error:
        raise InputError(
            'y must be all numbers or all strings; mark a face without a name by -1 or ""'
        ) from error
    codes = np.full(len(cells), -1)
    codes[present[named]] = positions
    return classes, codes


def decode_labels(classes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The names at the given positions, with "no name" for -1."""
    if (codes >= 0).all():
        return classes[codes]
    if classes.dtype.kind in "ub":
        classes = classes.astype(np.int64)
    return np.append(classes, np.array([_no_name(classes)], classes.dtype))[codes]


def label_matrix(codes: np.ndarray, n_names: int) -> sparse.csr_array:
    """The (n, n_names) matrix Y with a 1 for each face's name, and an empty row for -1."""
    named = codes >= 0
    indptr = np.concatenate([[0], np.cumsum(named)]).astype(np.int32)
    entries = (np.ones(indptr[-1]), codes[named].astype(np.int32), indptr)
    return sparse.csr_array(entries, shape=(len(codes), n_names))


def _decoded(label: object) -> object:
    try:
        return label.decode() if isinstance(label, bytes) else label
    except UnicodeDecodeError as error:
        raise InputError(f"y holds {label!r}, which is not UTF-8; give names as text") from error


def _no_name(labels: np.ndarray) -> str | int:
    if labels.dtype.kind == "O":
        return "" if not len(labels) or any(isinstance(label, str) for label in labels) else -1
    return "" if labels.dtype.kind in "UT" else -1
