"""Verification pairs in the format of LFW's pairs.txt (Huang et al. 2007)."""

import warnings

import numpy as np
import pandas as pd

from facelib.errors import InputError

PAIRS = "pairs.txt"
_FOLDS = 10
_DRAWS_PER_PAIR = 30


def pairs_text(faces: pd.DataFrame, total: int, seed: int) -> str:
    """Folds of equally many matched and mismatched pairs of the test faces, or else of all.

    No person is in two folds, and no pair shows one photo or two copies. The faces need their
    `unit`, and a `file` that is numbered.
    """
    if "split" in faces:
        faces = faces[faces["split"] == "test"]
    faces = faces.sort_values("size", ascending=False, kind="stable")
    faces = faces.drop_duplicates(["name", "unit"]).sort_values("file")
    counts = faces["name"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    folds = min(_FOLDS, len(counts) // 2, int((counts > 1).sum()), total // 2)
    rng, each = np.random.default_rng(seed), total // (2 * max(folds, 1))
    lists = [
        _draw(faces[faces["name"].isin(counts.index[fold::folds])], matched, each, rng)
        for fold in range(folds)
        for matched in (True, False)
    ]
    each = min(map(len, lists), default=0)
    if not each:
        raise InputError("`pairs` needs two people to test on, one with two different photos")
    if (written := 2 * folds * each) <= total - 2 * folds:
        warnings.warn(f"there are faces for only {written:,} of the {total:,} pairs", stacklevel=3)
    return "\n".join([f"{folds}\t{each}", *(line for lines in lists for line in lines[:each]), ""])


def _draw(faces: pd.DataFrame, matched: bool, count: int, rng: np.random.Generator) -> list[str]:
    """Up to ``count`` different lines. People are drawn evenly, so that none dominates."""
    parts = faces["file"].str.extract(r"([^/]+)_(\d+)\.jpg$")
    homes, numbers = parts[0].to_numpy(), parts[1].astype(int).to_numpy()
    _, starts, sizes = np.unique(homes, return_index=True, return_counts=True)
    if matched:
        starts, sizes = starts[sizes > 1], sizes[sizes > 1]
    people = rng.integers(len(sizes), size=(_DRAWS_PER_PAIR * (count + 10), 1 if matched else 2))
    rows = np.sort(starts[people] + rng.integers(sizes[people], size=(len(people), 2)), axis=1)
    units = faces["unit"].to_numpy()[rows]
    valid = (units[:, 0] != units[:, 1]) & (matched | (people[:, 0] != people[:, -1]))
    return [
        f"{homes[i]}\t{numbers[i]}\t" + ("" if matched else f"{homes[j]}\t") + str(numbers[j])
        for i, j in pd.DataFrame(rows[valid]).drop_duplicates().to_numpy()[:count]
    ]
