"""How often the paper's chunks miss the most probable explanation."""

import time
from collections.abc import Sequence

import pandas as pd

from facelib.biography.inference import branch_and_bound, brute_force, by_chunks
from facelib.biography.labels import UNKNOWN, LabelledPage
from facelib.biography.model import SubjectModel

_BRUTE_FORCE_FACES = 12
_TIE = 1e-6


def compare_searches(model: SubjectModel, pages: Sequence[LabelledPage]) -> pd.DataFrame:
    """A row for each page. Brute force checks branch and bound where it can."""
    rows = []
    for page in pages:
        network, known = model.network(page.faces), page.labels != UNKNOWN
        began = time.process_time()
        exact = branch_and_bound(network)
        seconds = time.process_time() - began
        chunks, best = by_chunks(network), network.score(exact.is_subject)
        checked = len(network) <= _BRUTE_FORCE_FACES
        rows.append(
            {
                "pages": 1,
                "faces": known.sum(),
                "proven best": exact.proven,
                "brute force ran": checked,
                "brute force better": checked and network.score(brute_force(network)) > best + _TIE,
                "chunks worse": network.score(chunks) < best - _TIE,
                "chunks better": network.score(chunks) > best + _TIE,
                "faces wrong, chunks": (chunks != page.labels)[known].sum(),
                "faces wrong, exact": (exact.is_subject != page.labels)[known].sum(),
                "seconds": seconds,
            }
        )
    return pd.DataFrame(rows)
