"""Check `LabelRefiner`'s constants, by halving and doubling each on validation people.

These are the people whom notebook 25 does not list: all but the 62 most photographed of LFW and
the 50 of actors60. Of the settings that leave no small set more than 5 points worse, the best has
the highest mean of the other columns, among those that lose in none of them. Half a point is a tie.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from experiments import datasets
from experiments.benchmarks import draws
from experiments.benchmarks.peers import repaired
from experiments.face_sets import FaceSet
from experiments.refiner.trials import variants, whitened
from experiments.wang.corpus import Corpus, actors60, albums
from experiments.wang.database import simulate
from facelib.refine.relabel import Settings

_WORST_ALLOWED, _TIE = -5, 0.5
_SEED = draws.VALIDATION_SEED


def unlisted(corpus: Corpus, features: str, listed: int) -> FaceSet:
    """The faces of all but the most photographed people."""
    faces = corpus.faces(features)
    taken = np.concatenate(albums(corpus.photos.names, listed, 0))
    kept = np.flatnonzero(~np.isin(faces.rows, taken))
    return FaceSet(faces.photos.take(kept), [faces.faces[row] for row in kept], faces.rows[kept])


def main() -> None:
    shipped = Settings()
    tried = {"shipped": shipped} | {
        f"{name} {value * factor:.3g}": replace(shipped, **{name: type(value)(value * factor)})
        for name, value in vars(shipped).items()
        if not isinstance(value, bool)
        for factor in (0.5, 2)
    }
    lfw = Corpus(datasets.lfw(), centred=True)
    described = {features: unlisted(lfw, features, 62) for features in ("gist", "gist-plain")}
    crawled = [(described["gist-plain"], 62), (unlisted(actors60(), "gist-plain", 50), 8)]
    crawls = [
        simulate(faces.names, faces.X, n_names=m, swapped=swapped, strangers=0.2, seed=_SEED)
        for faces, m in crawled
        for swapped in (0, 0.4, 0.6)
    ]
    results = pd.concat(variants(whitened(crawl), 5, tried) for crawl in crawls)
    table = 100 * results.groupby("variant", sort=False)[["labels right", "hit rate"]].mean()

    sharp = unlisted(lfw, "sface", 62)
    noisy = simulate(sharp.names, sharp.X, n_names=62, swapped=0.7, strangers=0.4, seed=_SEED)
    table["very noisy"] = 100 * variants(noisy, 5, tried).set_index("variant")["labels right"]

    small = list(draws.hard_sets(described, range(_SEED, _SEED + 3)))
    for name, settings in tried.items():
        gains = [100 * (d.right(repaired(d, settings=settings)) - d.right(d.given)) for d in small]
        table.loc[name, ["gain on small sets", "worst"]] = np.mean(gains), min(gains)
    print(table.round(1).to_string())

    scores = table.drop(columns="worst")
    gains = scores - scores.loc["shipped"]
    better = gains[(table["worst"] >= _WORST_ALLOWED) & (gains >= -_TIE).all(axis=1)].mean(axis=1)
    if better.empty:
        print("No setting is safe. The safest:", table["worst"].idxmax())
    else:
        print("Best:", better.idxmax() if better.max() > _TIE else "shipped")


if __name__ == "__main__":
    main()
