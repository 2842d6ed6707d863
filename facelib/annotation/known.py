"""The right answers for test photos, as numbers of the database's names."""

import warnings

import numpy as np

from facelib.annotation.inputs import Described
from facelib.errors import InputError
from facelib.refine.labels import encode_labels
from facelib.spelling import name_key


def known_answers(queries: Described, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which items count, and each name's position in `classes`; past their end if it is not there.

    An item counts if it has a name and could be read. A name that is spelt in another way, as
    "ann_lee" for "Ann Lee", is the same name.
    """
    distinct, codes = encode_labels(queries.names)
    if not len(distinct):
        raise InputError(
            "the right names are missing: give a folder for each name, a table with the columns "
            "photo and name, or `names`"
        )
    counts = (codes >= 0) & queries.readable
    if len(unread := np.flatnonzero((codes >= 0) & ~queries.readable)):
        photo, note = queries.faceless.loc[unread[0]]
        cause = f"{photo}: {note}. Named files that cannot be read: {len(unread):,}"
        if not counts.any():
            raise InputError(cause)
        warnings.warn(f"{cause}; they are left out", stacklevel=1)
    exact = {name: position for position, name in enumerate(classes.tolist())}
    alike = {name_key(str(name)): position for name, position in exact.items()}
    positions = [
        exact.get(name, alike.get(name_key(str(name)), len(classes))) for name in distinct.tolist()
    ]
    return counts, np.array([*positions, len(classes)])[codes]
