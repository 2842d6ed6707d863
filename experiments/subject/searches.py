"""How often the paper's chunks miss the most probable explanation."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from experiments.subject.methods import PAPER_CUES, PAPER_GRID
from experiments.subject.simulate import SimulatedPage, simulate_long_page
from facelib.biography.fit import fit
from facelib.biography.inference import CHUNK, branch_and_bound, brute_force, by_chunks
from facelib.biography.labels import UNKNOWN, LabelledPage
from facelib.biography.model import SubjectModel
from facelib.biography.network import Histograms

_BRUTE_FORCE_FACES = 12
_TIE = 1e-6


def compare_searches(model: SubjectModel, pages: Sequence[LabelledPage]) -> pd.DataFrame:
    """A row for each page. Brute force checks branch and bound where it can."""
    rows = []
    for page in pages:
        network, known = model.network(page.faces), page.labels != UNKNOWN
        exact = branch_and_bound(network)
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
            }
        )
    return pd.DataFrame(rows)


def searches_by_length(
    pages: Sequence[SimulatedPage],
    names: np.ndarray,
    X: Mapping[str, np.ndarray],
    histograms: Mapping[str, Histograms],
    lengths: Sequence[int],
    seed: int,
) -> pd.DataFrame:
    """Totals over the `pages` of eight faces or more, and one page of each of `lengths`."""
    tested = {"8+": [page for page in pages if len(page.rows) > CHUNK]}
    tested |= {str(n): [simulate_long_page(names, n, seed)] for n in lengths}
    totals = {}
    for name in X:
        shorter = [page.seen_through(X[name]) for page in pages if len(page.rows) <= CHUNK]
        model = fit(SubjectModel(name, PAPER_CUES, histograms[name]), shorter, PAPER_GRID)
        for size, some in tested.items():
            seen = [page.seen_through(X[name]) for page in some]
            totals[name, size] = compare_searches(model, seen).sum()
    return pd.DataFrame(totals).T.rename_axis(["features", "faces per page"])
