"""Copies of a face are one piece of evidence, which the rest of the cleaner calls a view."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from facelib.clean.constants import NEIGHBOURS
from facelib.search.neighbors import nearest


@dataclass(frozen=True, eq=False)
class Views:
    """The v distinct views among n faces."""

    of_face: np.ndarray
    """(n,) each face's view."""
    first_face: np.ndarray
    """(v,) the face that stands for each view."""
    Z: np.ndarray
    """(v, d) unit rows."""
    neighbours: np.ndarray
    """(v, k) the nearest other views, padded with -1."""


def distinct_views(Z: np.ndarray, copy_cosine: float, copies: np.ndarray) -> Views:
    """Join the faces closer than ``copy_cosine``, and those with one number in ``copies``."""
    distances, neighbours = nearest(Z, NEIGHBOURS)
    face, rank = np.nonzero(1 - distances**2 / 2 > copy_cosine)
    known = np.flatnonzero(copies >= 0)
    original = pd.Series(known).groupby(copies[known]).transform("first").to_numpy(int)
    ends = np.append(face, known), np.append(neighbours[face, rank], original)
    links = sparse.coo_array((np.ones(len(ends[0])), ends), (len(Z),) * 2)
    of_face = connected_components(links, directed=False)[1].astype(int)
    _, first_face, sizes = np.unique(of_face, return_index=True, return_counts=True)
    if len(first_face) < len(Z):
        Z, neighbours = Z[first_face], neighbours[first_face]
        neighbours = np.where(neighbours >= 0, of_face[neighbours], -1)
        # Copies crowd the other faces out of a list of neighbours, so those lists are made again.
        ordered = np.sort(neighbours, axis=1)
        crowded = np.flatnonzero((sizes > 1) | (ordered[:, 1:] == ordered[:, :-1]).any(axis=1))
        neighbours[crowded] = nearest(Z, NEIGHBOURS + 1, Z[crowded])[1][:, 1:]
        neighbours[neighbours == np.arange(len(Z))[:, None]] = -1
    return Views(of_face, first_face, Z, neighbours)


def recurring(numbers: np.ndarray) -> np.ndarray:
    """The numbers that occur more than once, counted anew from 0; -1 for the others."""
    again = np.bincount(numbers + 1, minlength=1) > 1
    again[0] = False
    return np.where(again, np.cumsum(again) - 1, -1)[numbers + 1]
