"""What the cleaner tells a user about the names."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from facelib.refine.labels import decode_labels

_DETAILS = {
    "two_people": "A second person has {faces} distinct photos under this name. The larger group "
    "has the name, or neither if they are level. Check that it is the right one.",
    "same_person": "{faces} distinct photos under this name show the person of the other name. "
    "Both names keep their faces. Merge them, or reject the wrong one.",
    "outnumbered": "The person of the other name has {faces} distinct photos here, more than this "
    "name's own. If both names are one person, merge them.",
    "too_little_evidence": "Too few distinct photos agree on who this is. Check them, or add more.",
    "weak_features": "These features, or so few faces, do not tell people apart well enough to "
    "reject anyone. Names were kept unless the evidence against them was plain.",
}


class Finding(NamedTuple):
    """Names are positions among the sorted names; -1 for none."""

    kind: str
    name: int
    faces: int
    other_name: int = -1


def findings_table(findings: list[Finding], names: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(findings, columns=Finding._fields).astype({"faces": int})
    for column in ("name", "other_name"):
        table[column] = decode_labels(names, table[column].to_numpy(int))
    table["detail"] = [_DETAILS[found.kind].format(faces=found.faces) for found in findings]
    return table[["kind", "name", "other_name", "faces", "detail"]]
