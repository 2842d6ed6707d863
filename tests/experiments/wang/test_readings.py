import numpy as np
import pytest

from experiments.wang import readings
from experiments.wang.database import simulate
from experiments.wang.gains import gains
from facelib.refine.labels import label_matrix


def test_ties_fall_to_the_nearer_face_or_the_first_name():
    retrieved, Y = np.array([[0, 1, 2, 3]]), label_matrix(np.array([3, 1, 2, 2]), 12)
    nearer, by_order = (readings.elect(retrieved, Y, ties)[0][0, :4] for ties in readings.TIES)
    assert (nearer.tolist(), by_order.tolist()) == ([2, 3, 1, -1], [2, 1, 3, -1])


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
    fresh, copies = (gains(database.asking(rows), [3], [{}]) for rows in (~copied, copied))
    for rows, column in {"best name": "ULR", "summed": "ULR, rows summed"}.items():
        found = table[(table["rows"] == rows) & (table["ties"] == "nearer face")]
        none, only = (part[["ORI", column, "Oracle"]].to_numpy()[0] for part in (fresh, copies))
        expected = np.array([none, 0.3 * none + 0.7 * only])
        assert found[["ORI", "ULR", "Oracle"]].to_numpy() == pytest.approx(expected)
    assert copies["Oracle"][0] > fresh["Oracle"][0] + 0.1
