"""Two collections of correctly named photos that share known people, under other names."""

import numpy as np
import pandas as pd

from experiments.datasets import LFW_ERRATA, PhotoSet
from experiments.export.crawls import for_validation

PHOTOS_A_SIDE = 3


def two_collections(
    photos: PhotoSet, seed: int, *, validation: bool = False, most_shared: int | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tables of `photo`, `name` and true `person`, from the test or the validation people.

    People with six photos are shared, with three on each side. Of the others, half of those
    with three photos are in the first table alone, and all the rest in the second.
    """
    table = pd.DataFrame({"photo": photos.paths, "person": photos.names})
    sound = ~np.isin([path.stem for path in photos.paths], LFW_ERRATA)
    table = table[sound & (for_validation(photos.names) == validation)]
    table = table.sample(frac=1, random_state=seed)
    turn, counts = table.groupby("person").cumcount(), table["person"].value_counts(sort=False)
    shared = counts.index[counts >= 2 * PHOTOS_A_SIDE][:most_shared]
    only_first = counts.index[counts >= PHOTOS_A_SIDE].drop(shared)[::2]
    is_shared, early = table["person"].isin(shared), turn < PHOTOS_A_SIDE
    in_first = is_shared | table["person"].isin(only_first)
    first = table[early & in_first]
    second = table[np.where(is_shared, ~early & (turn < 2 * PHOTOS_A_SIDE), early & ~in_first)]
    return first.assign(name=first["person"]), second.assign(name="also " + second["person"])


def score_people(people: pd.DataFrame, first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
    """How many people are shared, how many of them ``people`` has, and its false pairs."""
    right = "also " + people["name"] == people["other_name"]
    shared = len(set(first["person"]) & set(second["person"]))
    return pd.Series({"shared": shared, "found": right.sum(), "false": (~right).sum()})
