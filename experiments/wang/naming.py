"""How often `Annotator()` names a listed person rightly, and leaves anyone else unnamed."""

import numpy as np
import pandas as pd

from experiments.datasets import PhotoSet
from experiments.noise import simulate_crawl
from experiments.wang.corpus import albums
from experiments.wang.real_crawls import model_labels
from facelib import Annotator, find_faces

_MOST_HELD_OUT, _UNLISTED = 20, 400
_SAME_EVENT = 0.85


def naming_trial(
    photos: PhotoSet, *, n_names: int, per_name: int, swapped: float, seed: int
) -> dict[str, float]:
    """File photos of `n_names` people with some names swapped, and ask about other photos.

    A photo is judged by its largest face. A held-out photo is left out if that face has a cosine
    of 0.85 with a filed one. The folders' own names can be wrong, so "right" counts the photos
    whose largest face is model-labelled as the folder's person, and "as filed" counts all.
    """
    rng, paths = np.random.default_rng(seed), np.array(photos.paths)
    enough = [album for album in albums(photos.names, len(photos), seed) if len(album) > per_name]
    chosen = [enough[i] for i in rng.permutation(len(enough))[:n_names]]
    filed = np.concatenate([album[:per_name] for album in chosen])
    held_out = np.concatenate([album[per_name:][:_MOST_HELD_OUT] for album in chosen])
    others = np.flatnonzero(~np.isin(photos.names, photos.names[filed]))
    unlisted = rng.permutation(others)[:_UNLISTED]

    crawl = simulate_crawl(photos.names, filed, swapped=swapped, strangers=0, seed=seed)
    annotator = Annotator().fit(paths[crawl.rows], crawl.given)

    both = np.concatenate([filed, held_out])
    faces, X = find_faces(pd.DataFrame({"photo": paths[both], "name": photos.names[both]}))
    asked = faces["photo"].isin(map(str, paths[held_out])).to_numpy()
    faces["agrees"] = model_labels(X, faces["name"].to_numpy()) == faces["name"]
    faces["fresh"] = (X @ X[~asked].T).max(axis=1) < _SAME_EVENT
    queries = faces[asked].drop_duplicates("photo").query("fresh")
    right = annotator.predict(queries["photo"]) == queries["name"]
    return {
        "held out": len(queries),
        "right": right[queries["agrees"]].mean(),
        "right, as filed": right.mean(),
        "unlisted": len(unlisted),
        "unnamed": np.mean(annotator.predict(paths[unlisted]) == ""),
    }
