import pandas as pd

from facelib.gallery.export import choose_faces

FACES = pd.DataFrame(
    [
        ("Ada", 30, 40, 0.99, 7),
        ("Ada", 80, 90, 0.95, 7),
        ("Bob", 20, 20, 0.99, 7),
        ("Ada", 50, 50, 0.60, -1),
        ("Ada", 50, 50, 0.99, -1),
        ("", 99, 99, 0.99, -1),
    ],
    columns=["name", "w", "h", "confidence", "duplicate_group"],
)


def chosen(min_confidence=0, min_size=0, duplicates=True):
    rows = choose_faces(
        FACES, min_confidence=min_confidence, min_size=min_size, duplicates=duplicates
    )
    return rows.index.tolist()


def test_each_filter():
    assert chosen() == [0, 1, 2, 3, 4]
    assert chosen(min_confidence=0.95) == [0, 1, 2, 4]
    assert chosen(min_size=40) == [1, 3, 4]
    assert chosen(duplicates=False) == [1, 2, 3, 4]


def test_a_copy_stands_in_for_a_larger_one_that_is_filtered_out():
    assert chosen(min_confidence=0.99, duplicates=False) == [0, 2, 4]
