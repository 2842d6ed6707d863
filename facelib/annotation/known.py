"""The right answers for test photos, as numbers of the database's names."""

import numpy as np

from facelib.errors import InputError
from facelib.refine.labels import encode_labels
from facelib.spelling import name_key


def known_answers(names: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which items have a name, and its position in `classes`; past their end if it is not there.

    A name that is spelt in another way, as "ann_lee" for "Ann Lee", is the same name.
    """
    distinct, codes = encode_labels(names)
    if not len(distinct):
        raise InputError(
            "the right names are missing: give a folder for each name, a table with the columns "
            "photo and name, or `names`"
        )
    exact = {name: position for position, name in enumerate(classes.tolist())}
    alike = {name_key(str(name)): position for name, position in exact.items()}
    positions = [
        exact.get(name, alike.get(name_key(str(name)), len(classes))) for name in distinct.tolist()
    ]
    return codes >= 0, np.array([*positions, len(classes)])[codes]
