"""The counts of the paper's Table 1, and of the foot of its Table 2."""

import numpy as np
import pandas as pd

COUNTED = ["page", "name", "is_subject", "file"]
EVERYONE, TWO_OR_MORE = "all people", "people with 2 or more faces"
GROUPS = ("1", "2", "3", "4", "5-7", "≥8")
"""The paper's groups of pages, by their number of faces."""
_GROUP_STARTS = (1, 2, 3, 4, 5, 8)


def groups_of(faces: pd.DataFrame) -> pd.Series:
    """The group of each face's page."""
    sizes = faces.groupby("page", sort=False)["page"].transform("size")
    return pd.Series(np.array(GROUPS)[np.digitize(sizes, _GROUP_STARTS) - 1], faces.index)


def statistics(faces: pd.DataFrame) -> pd.DataFrame:
    """`identities` and `faces` count crops, and the other columns every face that was found."""
    crops = faces["file"].where((faces["is_subject"] == 1) & (faces["file"] != ""))
    per_person, groups = crops.groupby(faces["name"]).transform("nunique"), groups_of(faces)
    parts = {EVERYONE: per_person >= 0, TWO_OR_MORE: per_person >= 2}
    for group in GROUPS:
        parts[f"pages with {group} {'face' if group == '1' else 'faces'}"] = groups == group
    rows = {
        label: {
            "identities": faces["name"][chosen & crops.notna()].nunique(),
            "faces": crops[chosen].nunique(),
            "pages": faces["page"][chosen].nunique(),
            "faces_found": int(chosen.sum()),
            "subject_share": faces["is_subject"][chosen].astype(float).mean(),
        }
        for label, chosen in parts.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index")
