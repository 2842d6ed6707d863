"""Photos or embeddings, as one record of faces for the database or for the queries."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from facelib.errors import InputError
from facelib.faces.crawl import BOX, list_photos, read_crawl
from facelib.faces.pipelines import Prepared, prepare
from facelib.faces.table import face_table
from facelib.search.features import as_features


@dataclass(frozen=True, eq=False)
class Described:
    """The n faces of p items. An item is a photo, or one embedding."""

    X: np.ndarray
    """The (n, d) embeddings, item by item, with each photo's largest face first."""
    faces: pd.DataFrame
    """Which face each is: ``photo`` and its box, or the number ``face``."""
    item: np.ndarray
    """(n,) each face's item."""
    names: np.ndarray
    """(p,) the name that came with each item."""
    readable: np.ndarray
    """(p,) False for a file that is absent, damaged or no photo."""
    faceless: pd.DataFrame
    """The ``photo`` and ``note`` of each item without a face, indexed by item."""
    thumbnails: list[bytes]

    @cached_property
    def largest(self) -> np.ndarray:
        """The row of each item's largest face, for the items that have one."""
        return np.unique(self.item, return_index=True)[1]


def read_database(
    source: Any, names: ArrayLike | None, features: str
) -> tuple[Described, Prepared | None]:
    """The weakly labelled faces and, for photos, the pipeline as it was fitted on them."""
    if _holds_numbers(source):
        if names is None:
            raise InputError("embeddings need their names: call fit(X, names)")
        return _from_embeddings(source, names), None
    skipped: list[tuple[str, str]] = []
    if names is None and (isinstance(source, str | os.PathLike) or hasattr(source, "columns")):
        crawl = read_crawl(source)
        listed, skipped = list(zip(crawl.paths, crawl.names, strict=True)), crawl.skipped
    else:
        listed = list_photos(source, named=names is None)
    given = _names_of(listed, names)
    need_two_names(set(given.tolist()) - {""})
    prepared = prepare(features, [path for path, _ in listed], {})
    database = _from_photos(listed, given, prepared)
    if not len(database.X):
        photo, note = database.faceless.iloc[0]
        raise InputError(f"no photo has a face. The first is {photo}: {note}")
    for row, entry in enumerate(skipped, len(listed)):
        database.faceless.loc[row] = entry
    return database, prepared


def read_queries(
    source: Any, names: ArrayLike | None, prepared: Prepared | None, width: int
) -> Described:
    """New faces, described as those of the database were."""
    if not _holds_numbers(source):
        if prepared is None:
            raise InputError(
                "this annotator was fitted on embeddings, so it cannot describe photos. "
                "Pass embeddings made in the same way, or fit it on photos"
            )
        listed = list_photos(source)
        return _from_photos(listed, _names_of(listed, names), prepared)
    queries = _from_embeddings(source, names)
    if queries.X.shape[1] != width:
        raise InputError(
            f"the embeddings have the wrong width: {queries.X.shape[1]} features per face, "
            f"where the database has {width}"
        )
    if prepared and prepared.fitted:
        raise InputError(
            "this annotator fitted its features to its own photos, so embeddings from elsewhere "
            "do not compare. Pass the photos"
        )
    return queries


def need_two_names(names: Any) -> None:
    if len(names) < 2:
        found = f"a single name, {next(iter(names))}" if len(names) else "no name"
        raise InputError(
            f"the database has {found}, and a vote needs at least two names with a face. "
            "Give a folder for each name, or a table with the columns photo and name"
        )


def _holds_numbers(source: Any) -> bool:
    if isinstance(source, pd.DataFrame):
        return not any(isinstance(cell, str | os.PathLike) for cell in source[:1].to_numpy().flat)
    if sparse.issparse(source):
        return True
    if getattr(source, "ndim", 2) > 2:  # A photo's pixels, in place of its path.
        return False
    if isinstance(source, list | tuple | pd.Series | np.ndarray):
        if not len(source):
            return np.ndim(source) == 2
        return not isinstance(next(iter(source)), str | os.PathLike)
    return hasattr(source, "__array__")


def _from_embeddings(source: Any, names: ArrayLike | None) -> Described:
    X = as_features(source, "X")
    rows = np.arange(len(X))
    given = np.full(len(X), "") if names is None else _one_each(names, len(X), "embeddings")
    faceless = pd.DataFrame(columns=["photo", "note"])
    readable = np.full(len(X), True)
    return Described(X, pd.DataFrame({"face": rows}), rows, given, readable, faceless, [])


def _from_photos(
    listed: list[tuple[Path, str]], names: np.ndarray, prepared: Prepared
) -> Described:
    table = face_table(listed, prepared)
    counts = table.photos["n_faces"]
    faceless = table.photos.loc[counts == 0, ["photo", "problem"]]
    return Described(
        X=table.X,
        faces=table.faces[["photo", *BOX]],
        item=np.repeat(np.arange(len(listed)), counts),
        names=names,
        readable=table.photos["readable"].to_numpy(),
        faceless=faceless.rename(columns={"problem": "note"}),
        thumbnails=table.thumbnails,
    )


def _names_of(listed: list[tuple[Path, str]], names: ArrayLike | None) -> np.ndarray:
    if names is not None:
        return _one_each(names, len(listed), "photos")
    return np.array([name for _, name in listed], dtype=object)


def _one_each(names: ArrayLike, count: int, items: str) -> np.ndarray:
    # Among strings, NumPy would spell a NaN out as the name "nan".
    labels = np.asanyarray(names, dtype=object if np.asarray(names).dtype.kind == "U" else None)
    if labels.shape != (count,):
        raise InputError(
            f"`names` must hold one name for each of the {count} {items}, "
            f"but has shape {labels.shape}"
        )
    return labels
