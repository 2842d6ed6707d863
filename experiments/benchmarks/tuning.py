"""Tune `LabelRefiner`'s constants on validation draws, by trying the values beside each.

Of the settings that leave no set more than 4.5 points worse, the one with the highest mean gain is
best, counting the small sets and the large ones alike. A quarter of a point is a tie.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from experiments import datasets
from experiments.benchmarks import draws
from experiments.benchmarks.peers import repaired
from experiments.features import FEATURES, named_faces
from facelib.refine.relabel import Settings

_WORST_ALLOWED, _TIE = -4.5, 0.25
_FACTORS = (1 / 1.5, 1.5)


def scan(small: list[draws.Draw], large: list[draws.Draw]) -> pd.DataFrame:
    """Points of right labels gained, with the shipped settings and with each constant changed."""
    shipped = Settings()
    tried = {"shipped": shipped} | {
        f"{name} {value * factor:.3g}": replace(shipped, **{name: value * factor})
        for name, value in vars(shipped).items()
        for factor in _FACTORS
    }
    rows = {}
    for label, settings in tried.items():
        few, many = (
            [100 * (d.right(repaired(d, settings=settings)) - d.right(d.given)) for d in group]
            for group in (small, large)
        )
        rows[label] = {"worst": min(few + many), "small": np.mean(few), "large": np.mean(many)}
    return pd.DataFrame(rows).T.eval("mean = (small + large) / 2")


def main() -> None:
    first = draws.VALIDATION_SEED
    described = {features: named_faces(datasets.lfw(), features) for features in FEATURES}
    large = [draws.gaussians(400, first)]
    large += [d for name, faces in described.items() for d in draws.crawls(faces, name, first)]
    table = scan(list(draws.hard_sets(described, range(first, first + 12))), large)
    print(table.round(2).to_string())
    safe = table[table["worst"] >= _WORST_ALLOWED]["mean"]
    if safe.empty:
        print("No setting is safe. The safest:", table["worst"].idxmax())
    else:
        print("Best:", "shipped" if safe.get("shipped", 0) >= safe.max() - _TIE else safe.idxmax())


if __name__ == "__main__":
    main()
