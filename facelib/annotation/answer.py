"""The answer to a query, and the work behind it (Figure 1c)."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from facelib.annotation.inputs import Described
from facelib.display import html_template, jpeg_uri
from facelib.refine.labels import decode_labels

_QUERIES_SHOWN, _FACES_SHOWN = 10, 40


@dataclass(frozen=True, eq=False)
class Ballot:
    """The search and the vote for q faces. Rows that run out of names end in -1."""

    matches: np.ndarray
    """(q, K) rows of the database, nearest first."""
    distances: np.ndarray
    names: np.ndarray
    """(q, T) numbered names, best first."""
    votes: np.ndarray
    listed: np.ndarray
    """(q,) False for a face of nobody listed."""

    def won_by(self, winner: np.ndarray, top: int) -> Self:
        """The `top` names from each face's winning column on. With -1, nobody is listed."""
        width = min(top, self.names.shape[1])
        columns = winner.clip(0)[:, None] + np.arange(width)
        names, votes = (
            np.take_along_axis(np.pad(table, [(0, 0), (0, width)], constant_values=end), columns, 1)
            for table, end in ((self.names, -1), (self.votes, 0))
        )
        return replace(self, names=names, votes=votes, listed=winner >= 0)


@dataclass(frozen=True, eq=False, repr=False)
class Answer:
    """The names of some faces. A notebook draws each query, its retrieved faces and the vote."""

    _queries: Described
    _ballot: Ballot
    _classes: np.ndarray
    _database: pd.DataFrame
    _thumbnails: list[bytes]

    @cached_property
    def names(self) -> pd.DataFrame:
        """A row per face and rank: ``photo``, its box, ``rank``, ``name``, ``votes``, ``note``.

        A face of nobody listed, and a photo without a face, have one row without a name, whose
        ``note`` says so. For embeddings, ``face`` stands in place of the photo and its box.
        """
        ballot, queries = self._ballot, self._queries
        named = (ballot.names >= 0) & ballot.listed[:, None]
        face, rank = np.nonzero(named | (np.arange(named.shape[1]) == 0))
        has_name = named[face, rank]
        rows = queries.faces.iloc[face].assign(
            rank=rank + 1,
            name=decode_labels(self._classes, np.where(has_name, ballot.names[face, rank], -1)),
            votes=np.where(has_name, ballot.votes[face, rank], 0.0),
            note=np.where(has_name, "", "nobody listed"),
        )
        if len(queries.faceless):
            nobody = decode_labels(self._classes, np.array([-1]))[0]
            faceless = queries.faceless.assign(rank=1, name=nobody, votes=0.0)
            rows = rows.astype(dict.fromkeys(queries.faces.columns[1:], "Int64"))
            rows = pd.concat([rows.set_axis(queries.item[face]), faceless])
            rows = rows.sort_index(kind="stable")
        return rows.reset_index(drop=True)

    @cached_property
    def retrieved(self) -> pd.DataFrame:
        """A row for each face and each of its K nearest faces, which voted.

        After the query's columns come ``rank``, ``match`` (a row of the annotator's ``faces_``),
        ``match_photo``, ``distance``, and the match's ``given_name`` and refined ``name``.
        """
        face, rank = np.nonzero(self._ballot.matches >= 0)
        found = self._database.iloc[self._ballot.matches[face, rank]]
        rows = self._queries.faces.iloc[face].assign(rank=rank + 1, match=found.index)
        if "photo" in found:
            rows["match_photo"] = found["photo"].to_numpy()
        return rows.reset_index(drop=True).assign(
            distance=self._ballot.distances[face, rank],
            given_name=found["given_name"].to_numpy(),
            name=found["name"].to_numpy(),
        )

    def __repr__(self) -> str:
        return repr(self.names)

    def _repr_html_(self) -> str:
        faces, faceless = self._queries.faces, self._queries.faceless
        return html_template(__file__).render(
            queries=[self._drawn(face) for face in range(min(len(faces), _QUERIES_SHOWN))],
            faceless=[
                {"photo": Path(photo).name, "note": note}
                for photo, note in faceless[:_QUERIES_SHOWN].to_numpy()
            ],
            more=sum(max(len(rows) - _QUERIES_SHOWN, 0) for rows in (faces, faceless)),
        )

    def _drawn(self, face: int) -> dict[str, Any]:
        ballot, query = self._ballot, self._queries.faces.iloc[face]
        matches = [
            self._database.iloc[row].to_dict()
            | {"distance": distance, "jpeg": _inline(self._thumbnails, row)}
            for row, distance in zip(ballot.matches[face], ballot.distances[face], strict=True)
        ]
        elected = ballot.names[face] >= 0
        names = self._classes[ballot.names[face, elected]]
        return {
            "title": Path(query["photo"]).name if "photo" in query else f"Face {face}",
            "jpeg": _inline(self._queries.thumbnails, face),
            "matches": matches[:_FACES_SHOWN],
            "K": len(matches),
            "votes": list(zip(names, ballot.votes[face, elected], strict=True)),
            "listed": ballot.listed[face],
        }


def _inline(thumbnails: list[bytes], row: int) -> str:
    return jpeg_uri(thumbnails[row]) if thumbnails else ""
