"""A photo may be filed under several names, as a caption gives them. Each face counts once."""

import numpy as np
import pandas as pd

from facelib.faces.crawl import BOX


def once_per_face(rows: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Of a table with a row per face and name: each face's first row, and the listing."""
    face = rows.groupby(["photo", *BOX], sort=False).ngroup().to_numpy()
    listing = pd.DataFrame({"face": face, "given_name": rows["given_name"].to_numpy(object)})
    return np.unique(face, return_index=True)[1], listing


def given_names(listing: pd.DataFrame) -> tuple[np.ndarray, list[tuple[int, str]]]:
    """Each face's first name, and a pair of face and name for each further one."""
    rows = listing.drop_duplicates()
    rows = rows.iloc[np.lexsort((rows["given_name"] == "", rows["face"]))]
    again = rows["face"].duplicated()
    further = rows[again & (rows["given_name"] != "")]
    pairs = list(zip(further["face"], further["given_name"], strict=True))
    return rows.loc[~again, "given_name"].to_numpy(object, copy=True), pairs


def caption_columns(listing: pd.DataFrame, names: np.ndarray) -> dict[str, np.ndarray]:
    """``caption`` has all of a face's given names, and ``given_name`` the one that it took."""
    given, further = given_names(listing)
    caption = given.copy()
    for face, name in further:
        caption[face] += f"; {name}"
        if names[face] == name:
            given[face] = name
    return {"given_name": given, "caption": caption}
