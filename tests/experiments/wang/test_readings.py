import numpy as np
import pytest

from experiments.wang import readings
from experiments.wang.database import Database, simulate
from experiments.wang.protocol import ranks


def test_ties_fall_to_the_nearer_face_or_the_first_name():
    X = np.arange(1.0, 5)[:, None]
    database = Database.of(X, [3, 1, 2, 2], np.zeros((3, 1)), [2, 3, 1])
    nearer, by_order = (readings.ranks_under(database, database.Y, 4, t) for t in readings.TIES)
    assert (nearer.tolist(), by_order.tolist()) == ([1, 2, 3], [1, 3, 2])


def test_each_person_has_one_costar(people):
    before = simulate(*people, n_names=6, swapped=0.4, strangers=0.1)
    after = readings.with_costars(before, 0)
    assert after.noise() == before.noise()
    wrong = (after.given != after.truth) & (after.truth >= 0)
    assert len(set(zip(after.truth[wrong], after.given[wrong], strict=True))) == 6


def test_our_reading_with_weighted_copies_equals_the_protocol_on_each_kind_of_query():
    database, copied = readings.gaussian_crawl(20, 20, 0.5, 0.3, seed=0)
    database, copied = database.asking(np.arange(90)), copied[:90]
    table = readings.summarise(readings.every_reading(database, copied, 3, [1.0]), [0, 0.7])
    for rows in readings.ROWS:
        ulr, ori = (
            ranks(database, how, [3], summed=rows == "summed")[3] == 1
            for how in ("ulr", database.given)
        )
        none, only = ((1.0 * ulr - ori)[kind].mean() for kind in (~copied, copied))
        found = table[(table["rows"] == rows) & (table["ties"] == "nearer face")]
        assert found["gain"].tolist() == pytest.approx([none, 0.3 * none + 0.7 * only])
